"""The pile: the documents that nobody has categorised."""

import numpy as np

from ..repository.classifier import Classifier
from ..repository.corpus import Corpus
from ..repository.segments import Numbers, Stored

_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def draw(classifier: Classifier, size: int, start: int = 0) -> list[Stored]:
    """A sample in a scrambled order. It stays the same as the pile changes, but for what comes and goes."""
    corpus = Corpus(classifier)
    numbers = corpus.numbers(lambda label: not label)
    drawn = np.roll(numbers[np.argsort(_scrambled(numbers))], -start)[:size]
    documents = {each.number: each for each in corpus.fetch(drawn)}
    return [documents[number] for number in drawn.tolist() if number in documents]


def _scrambled(numbers: Numbers) -> Numbers:
    """Multiplying alone would keep the rhythm of a file whose rows take turns."""
    spread = numbers * _SCRAMBLE
    scrambled: Numbers = (spread ^ (spread >> np.uint64(32))) * _SCRAMBLE
    return scrambled
