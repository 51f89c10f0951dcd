"""Traces an answer back to the words of the text that gave rise to it."""

from collections.abc import Callable

import numpy as np

from ..records.results import Evidence
from .arrays import Floats, Ints
from .rows import Rows
from .text.tokens import Found
from .text.vocabulary import Vocabulary

# Gives the odds, as logarithms, of the category in question for each of some texts.
Probe = Callable[[list[str]], Floats]

# As much as a person can take in: distinct words for and against, and places of each.
_WORDS_FOR, _WORDS_AGAINST, _OCCURRENCES = 12, 6, 5
_NEGLIGIBLE_SHARE = 0.02  # of the strongest word's weight
_PROBED_WORDS = 40  # distinct ones; each costs a run of the encoder
_PROBED_LENGTH = 160  # words with their repeats, which make each run slower
_TRACED_CHARACTERS = 200_000  # from the start of a text; tracing takes about a hundred bytes for each


def explain(
    text: str, vocabulary: Vocabulary, contributions: Callable[[Rows], Floats], probe: Probe | None
) -> list[Evidence]:
    """A short text is probed, if the model has an encoder. Of a long one, only the word model is traced."""
    text, tokenizer = text[:_TRACED_CHARACTERS], vocabulary.tokenizer
    found, (starts, ends) = vocabulary.find(tokenizer.split([text])), tokenizer.normaliser.spans(text)
    is_short = len(found.words.distinct) <= _PROBED_WORDS and len(starts) <= _PROBED_LENGTH
    if probe and is_short:
        weights = _probed_weights(text, found, starts, ends, probe)
    elif probe and not vocabulary.tokens:  # with no examples there is no word model
        return explain(text[: ends[_PROBED_WORDS - 1]], vocabulary, contributions, probe)
    else:
        counts = vocabulary.count(found)
        # What one occurrence of each token adds. The last place, for column -1, stays zero.
        shares = np.zeros(counts.width + 1)
        shares[counts.columns] = contributions(counts) / counts.values
        weights = _word_weights(found, shares)
    return [
        Evidence(text[starts[at] : ends[at]], int(starts[at]), int(ends[at]), float(f"{weights[at]:.4g}"))
        for at in _strongest(found, weights)
    ]


def _probed_weights(text: str, found: Found, starts: Ints, ends: Ints, probe: Probe) -> Floats:
    """For each word of a short text, how far the odds fall when it is left out wherever it stands."""
    numbers, variants = found.words.numbers, [text]
    for word in range(len(found.words.distinct)):
        kept = zip([0, *ends[numbers == word]], [*starts[numbers == word], len(text)], strict=True)
        variants.append("".join(text[start:end] for start, end in kept))
    odds = probe(variants)
    weights: Floats = ((odds[0] - odds[1:]) / np.bincount(numbers))[numbers]
    return weights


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
    order = order[np.abs(totals[order]) > _NEGLIGIBLE_SHARE * np.abs(totals).max(initial=0)]
    chosen = [*order[totals[order] > 0][:_WORDS_FOR], *order[totals[order] < 0][-_WORDS_AGAINST:]]
    places = [
        at for word in chosen for at in (found.words.numbers == word).nonzero()[0][:_OCCURRENCES].tolist()
    ]
    return sorted(places, key=lambda at: -weights[at])
