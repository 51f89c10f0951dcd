"""The pile: the stored texts that nobody has labelled, in one file or in all."""

import numpy as np

from ..repository.classifier import Classifier
from ..repository.corpus import Corpus
from ..repository.files import find_file, load_rows
from ..repository.segments import Numbers, Stored

_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def unlabelled_numbers(classifier: Classifier, file: str | None = None) -> Numbers:
    numbers = Corpus(classifier).numbers(lambda label: not label)
    if file is None:
        return numbers
    from ..repository.texts import stored_texts

    texts = stored_texts(classifier)
    places = texts.follow(load_rows(classifier, find_file(classifier.head, file).key).keys)
    in_file = np.zeros(len(texts.keys) + 1, bool)
    in_file[places] = True
    return numbers[np.isin(numbers, texts.numbers[in_file[:-1]])]


def draw(classifier: Classifier, size: int, start: int = 0, file: str | None = None) -> list[Stored]:
    """A sample in a scrambled order. It stays the same as the pile changes, but for what comes and goes."""
    corpus, numbers = Corpus(classifier), unlabelled_numbers(classifier, file)
    drawn = np.roll(numbers[np.argsort(_scrambled(numbers))], -start)[:size]
    documents = {each.number: each for each in corpus.fetch(drawn)}
    return [documents[number] for number in drawn.tolist() if number in documents]


def _scrambled(numbers: Numbers) -> Numbers:
    """Multiplying alone would keep the rhythm of a file whose rows take turns."""
    spread = numbers * _SCRAMBLE
    scrambled: Numbers = (spread ^ (spread >> np.uint64(32))) * _SCRAMBLE
    return scrambled
