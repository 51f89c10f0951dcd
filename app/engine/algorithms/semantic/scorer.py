"""The part of a `semantic` model that reads the encoder's vectors, and how it joins the word model."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from msgspec import Struct

from ...arrays import Flags, Floats, Ints, batches, in_parallel
from ...decisions.calibration import Calibration, blend_scores
from ...decisions.unrecognised import is_wordless
from ...decisions.verdicts import Opinions, Refusal
from ...encoders import Encode
from ...rows import Rows

# Vectors are rounded to whole numbers of this fraction. Their products are then exact in any order of
# summing, so that a result does not depend on its batch.
_STEPS = 400
_FOCUS = 35  # how far the nearest examples outweigh the next nearest
_CHUNK_SIMILARITIES = 2_000_000
_RECOGNISED_FROM = 0.3  # similarity to an example,
_ABOVE_NONSENSE = 0.1  # if it exceeds the similarity to nonsense by this
_LATIN_SHARE = 0.8


def rounded(vectors: Floats) -> Ints:
    return np.rint(vectors * _STEPS).clip(-127, 127).astype(np.int8)


def unrounded(vectors: Ints) -> Floats:
    return vectors * np.float32(1 / _STEPS)


def is_latin(text: str) -> bool:
    """Whether the encoder can read this script."""
    start = text[:400]
    return len(start.encode("latin-1", "ignore")) >= _LATIN_SHARE * len(start)


class Reading(Struct, frozen=True, dict=True):
    """Two opinions of a vector: a linear model's, and that of the examples nearest to it."""

    weights: Floats  # (dimensions, categories)
    bias: Floats  # (categories,)
    examples: Ints  # (examples, dimensions), rounded
    members: Rows  # (categories, examples)

    @cached_property
    def _examples(self) -> Floats:
        return self.examples.astype(np.float32)

    def similarities(self, vectors: Ints) -> Floats:
        """(vectors, examples) cosines."""
        products: Floats = vectors.astype(np.float32) @ self._examples.T
        products *= 1 / _STEPS**2
        return products

    def opinions(self, vectors: Ints) -> tuple[Floats, Floats]:
        """(vectors, categories) linear scores, and a soft maximum of the similarities to each category."""
        linear = (unrounded(vectors).astype(np.float64) @ self.weights + self.bias).astype(np.float32)
        chunks = batches(np.full(len(vectors), len(self.members.columns)), _CHUNK_SIMILARITIES)
        return linear, np.concatenate(in_parallel(lambda rows: self._nearness(vectors[rows]), chunks))

    def _nearness(self, vectors: Ints) -> Floats:
        votes = self.similarities(vectors).take(self.members.columns, axis=1)
        votes *= _FOCUS
        np.exp(votes, out=votes)
        totals = np.ones((len(vectors), self.members.height), np.float32)
        filled = self.members.lengths.nonzero()[0]
        totals[:, filled] += np.add.reduceat(votes, self.members.starts[filled], axis=1)
        return np.log(totals) / np.float32(_FOCUS)


class Meaning(Struct, frozen=True, kw_only=True):
    encoder: str  # its checksum
    reading: Reading
    nonsense: Floats  # (dimensions,) where the encoder puts gibberish
    blend: list[float]  # weights of the words' scores and of the reading's two opinions
    calibration: Calibration
    settled_from: float  # a text that the words make this clear is not encoded
    familiar_from: float  # a text further than this from its nearest examples is strange

    def is_open(self, by_words: Opinions) -> Flags:
        return clarity(by_words.likelihoods) < self.settled_from

    def scores(self, word_scores: Floats, vectors: Ints) -> tuple[Floats, Floats]:
        """The blended scores, and how near each vector is to the nearest examples."""
        linear, nearness = self.reading.opinions(vectors)
        return blend_scores(self.blend, (word_scores, linear, nearness)), nearness.max(axis=1)

    def join(self, by_words: Opinions, rows: Ints, scores: Floats, nearest: Floats) -> Opinions:
        """The words' opinions, with those of the open `rows` replaced by their blended scores'."""
        likelihoods, fit = by_words.likelihoods.copy(), np.full(len(by_words.fit), np.inf, np.float32)
        likelihoods[rows] = self.calibration.apply(scores)
        fit[rows] = scores.max(axis=1)
        strange = np.zeros(len(fit), bool)
        strange[rows] = nearest < self.familiar_from
        return Opinions(likelihoods, fit, strange=strange)

    def reconsider(
        self, texts: Sequence[str], word_scores: Floats, by_words: Opinions, refusals: Ints, encode: Encode
    ) -> tuple[Opinions, Ints]:
        """The opinions and refusals once the encoder has read the texts that need it."""
        is_open = (self.is_open(by_words) | (refusals > 0)) & (refusals != Refusal.EMPTY)
        rows = is_open.nonzero()[0]
        # Called even for no texts, so that a missing encoder fails every request alike.
        vectors = rounded(encode("minilm", [texts[row] for row in rows.tolist()])[:, 0])
        if not len(rows):
            return by_words._replace(fit=np.full(len(texts), np.inf)), refusals
        blended, nearest = self.scores(word_scores[rows], vectors)
        needed = np.maximum(unrounded(vectors) @ self.nonsense + _ABOVE_NONSENSE, _RECOGNISED_FROM)
        refusals = refusals.copy()
        for row in rows[(nearest >= needed) & (refusals[rows] > 0)].tolist():
            if is_latin(texts[row]) and not is_wordless(texts[row]):
                refusals[row] = Refusal.NOT_REFUSED
        return self.join(by_words, rows, blended, nearest), refusals


def clarity(likelihoods: Floats) -> Floats:
    """For each document, 0 if there is no doubt about any category, and lower the more there is."""
    doubt: Floats = np.minimum(likelihoods, 1 - likelihoods).sum(axis=1)
    doubt += 4 * np.maximum(0.5 - likelihoods.max(axis=1), 0)  # no category at all is likely
    return -doubt
