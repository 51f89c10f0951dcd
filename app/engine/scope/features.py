"""Measures how like the examples a text is, and how like the negatives."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np
from msgspec import Struct

from ..arrays import Flags, Floats, Ints, batches
from ..decisions.verdicts import Predictions
from ..encoders.quantisation import cosines
from ..text.tokens import Found

_CHUNK_SIMILARITIES = 2_000_000  # bounds memory
_NEARLY = 0.05  # of similarity
_LONG_WORD = 8  # letters; a longer one counts no more
_RUN_OVERHANG = 3  # letters at the end of a word at which no long run starts


class ScopeFeature(IntEnum):
    """The columns of a (documents, features) array. Those from an encoder are 0 where there is none."""

    WORDS = 0  # how much more its words are those of the examples than everyday ones
    FIT = 1  # its best score
    ODDS = 2  # the logarithm of the odds of its likeliest category
    NEAREST = 3  # its similarity to the nearest examples,
    NAMED = 4  # to the nearest name,
    NEGATIVE = 5  # and to the nearest everyday sentence or example of "none"
    NONE_LEAD = 6  # by how much an example of "none" is nearer than any category, if it is or nearly is


class Cohort(Struct, frozen=True):
    """Categories that came after the same examples of "none", which therefore say nothing against them."""

    categories: Ints
    older_nones: Ints
    keyness: Floats  # as if those examples were not there

    def holds(self, predictions: Predictions) -> Flags:
        """For each text, whether its likeliest category is one of these."""
        return np.isin(predictions.likelihoods.argmax(axis=1), self.categories)


class Negatives(Struct, frozen=True, dict=True):
    vectors: Ints  # (texts, dimensions), quantised: examples of "none", then everyday sentences
    nones: int

    @cached_property
    def _vectors(self) -> Floats:
        return self.vectors.astype(np.float32)

    def similarities(self, vectors: Ints, are_own: bool, ignored: Sequence[tuple[Flags, Ints]]) -> Floats:
        """(2, vectors) to the nearest of all, and to the nearest example of "none".

        Each pair in `ignored` flags some vectors, and lists negatives that they are not compared with.
        """
        nearest = np.empty((2, len(vectors)), np.float32)
        for rows in batches(np.full(len(vectors), len(self.vectors)), _CHUNK_SIMILARITIES):
            similarities = cosines(vectors[rows], self._vectors)
            if are_own:
                np.fill_diagonal(similarities[:, rows], -1)
            for is_flagged, negatives in ignored:
                similarities[np.ix_(is_flagged[rows], negatives)] = -1
            nearest[:, rows] = similarities.max(axis=1), similarities[:, : self.nones].max(axis=1, initial=-1)
        return nearest


def gather_features(
    predictions: Predictions,
    word_familiarity: Floats,
    negatives: Negatives | None,
    cohorts: Sequence[Cohort],
    *,
    are_negatives: bool = False,
) -> Floats:
    """If the texts are the negatives themselves, each is compared with the others."""
    features = np.zeros((len(word_familiarity), len(ScopeFeature)), np.float32)
    best = predictions.likelihoods.max(axis=1).clip(1e-3, 1 - 1e-3)
    features[:, ScopeFeature.WORDS], features[:, ScopeFeature.FIT] = word_familiarity, predictions.fit
    features[:, ScopeFeature.ODDS] = np.log(best / (1 - best))
    if encoded := predictions.encoded:
        rows = encoded.rows
        features[rows, ScopeFeature.NEAREST], features[rows, ScopeFeature.NAMED] = (
            encoded.nearest,
            encoded.named,
        )
        if negatives and len(rows):
            ignored = [(cohort.holds(predictions)[rows], cohort.older_nones) for cohort in cohorts]
            to_any, to_nones = negatives.similarities(encoded.vectors, are_negatives, ignored)
            lead = to_nones - np.maximum(encoded.nearest, encoded.named)
            features[rows, ScopeFeature.NEGATIVE], features[rows, ScopeFeature.NONE_LEAD] = (
                to_any,
                np.maximum(lead + _NEARLY, 0),
            )
    return features


def measure_keyness(inside: Ints, examples: int, outside: Floats) -> Floats:
    """Near 1 for a token that only examples have, and 0 for one that none has.

    `inside` counts the examples that have each token, and `outside` is the share of negatives that do.
    """
    keyness = inside / (inside + 1 + outside * examples)
    return np.append(keyness, [0]).astype(np.float16)


def mean_keyness(found: Found, keyness: Floats) -> Floats:
    """For each text, from the `keyness` of each token. Long words count more, and signs not at all."""
    words, by_word = found.words, keyness[found.stem_columns].astype(np.float32)
    if found.letters and words.distinct:
        # A misspelt word is known by its parts. Squared, since some parts of any word are known.
        starts, longest = found.letters.starts, found.letters.columns[:, -1]
        runs = np.maximum(starts[1:] - starts[:-1] - _RUN_OVERHANG, 1)
        by_parts = np.add.reduceat(keyness[longest].astype(np.float32), starts[:-1]) / runs
        by_word = np.where(by_word > 0, by_word, np.minimum(by_parts, 1) ** 2)
    lengths = np.array([len(word) if word[0].isalpha() else 0 for word in words.distinct], np.float32)
    sizes = np.minimum(lengths, _LONG_WORD)
    known, totals = words.sums(np.array([sizes * by_word, sizes], np.float32))
    # A text without words gives no reason for doubt here.
    means: Floats = np.divide(known, totals, out=np.ones(len(totals), np.float32), where=totals > 0)
    return means
