"""Traces a score back to the words of the text that gave rise to it."""

import numpy as np

from ..records.results import Evidence
from .algorithms import Scorer
from .arrays import Floats
from .calibration import Calibration
from .tokens import Found
from .vocabulary import Vocabulary

_WORDS_FOR = 12
_WORDS_AGAINST = 6
_OCCURRENCES = 5  # of one word
_NEGLIGIBLE = 0.02  # of the strongest word's weight


def explain_words(
    text: str, category: int, vocabulary: Vocabulary, scorer: Scorer, calibration: Calibration
) -> list[Evidence]:
    found = vocabulary.find(vocabulary.tokenizer.split([text]))
    counts = vocabulary.count(found)
    # What one occurrence of each token adds. The last place, for column -1, stays zero.
    shares = np.zeros(counts.width + 1)
    shares[counts.columns] = scorer.contributions(counts, category) / counts.values * calibration.sharpness
    weights = _word_weights(found, shares)
    starts, ends = vocabulary.tokenizer.spelling.spans(text)
    return [
        Evidence(text[starts[at] : ends[at]], int(starts[at]), int(ends[at]), float(f"{weights[at]:.4g}"))
        for at in _strongest(found, weights)
    ]


def _word_weights(found: Found, shares: Floats) -> Floats:
    """For each position, the shares of the tokens that cover it. A run's words split its share."""
    count = len(found.words.numbers)
    weights = np.zeros(count)
    for layer in found.layers:
        for step in range(min(layer.span, count)):
            weights[step:] += shares[layer.columns[: count - step]] / layer.span
    if found.letters and count:
        by_letter = shares[found.letters.columns].sum(axis=1)
        weights += np.add.reduceat(by_letter, found.letters.starts[:-1])[found.words.numbers]
    return weights


def _strongest(found: Found, weights: Floats) -> list[int]:
    """The positions of the words with the most weight in all, from the most for to the most against."""
    totals = np.bincount(found.words.numbers, weights)
    order = (-totals).argsort(kind="stable")
    order = order[np.abs(totals[order]) > _NEGLIGIBLE * np.abs(totals).max(initial=0)]
    chosen = [*order[totals[order] > 0][:_WORDS_FOR], *order[totals[order] < 0][-_WORDS_AGAINST:]]
    places = [
        at for word in chosen for at in (found.words.numbers == word).nonzero()[0][:_OCCURRENCES].tolist()
    ]
    return sorted(places, key=lambda at: -weights[at])
