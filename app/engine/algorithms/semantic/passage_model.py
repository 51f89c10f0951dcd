"""Gives a text the categories of its passages, each of which is read in the light of the whole text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from ...arrays import Floats, Ints, logit, sigmoid, starts_of
from ...decisions.verdicts import Predictions
from ...encoders import Encode
from ...encoders.quantisation import dequantise
from ...fitting.multiple_instance import pool
from ...text.passages import Passages, passage_batches
from .heads import LinearHead
from .space import Space

CONTEXT = 0.5  # the weight of a text's own embedding beside that of each of its passages
_BLURRED_FROM = 6  # passages, of a text whose own embedding may show little of any one of them


class Embedded(NamedTuple):
    """Some texts and their passages, in the view that the model reads."""

    texts: Ints  # (texts, 1, dimensions)
    passages: Ints  # (passages, 1, dimensions)
    lengths: Ints  # (texts,) how many passages each has

    @classmethod
    def of(cls, texts: Sequence[str], passages: Passages, space: Space, encode: Encode) -> "Embedded":
        return cls(
            space.embed(texts, encode)[:, :1], space.embed(passages.texts, encode)[:, :1], passages.lengths
        )

    def in_context(self, centre: Floats) -> Floats:
        """(passages, dimensions) each with a share of its text."""
        own, context = (dequantise(each[:, 0]) - centre for each in (self.passages, self.texts))
        return own + CONTEXT * context.repeat(self.lengths, axis=0)


class ByPassages(NamedTuple):
    likelihoods: Floats  # (texts, categories)
    named: Floats  # (texts,)

    def applied_to(self, predictions: Predictions) -> Predictions:
        """To the rows that were encoded. A text is in scope by its best passage, whatever else it says."""
        encoded, likelihoods, fit = (
            predictions.encoded,
            predictions.likelihoods.copy(),
            predictions.fit.copy(),
        )
        assert encoded is not None
        likelihoods[encoded.rows], fit[encoded.rows] = self.likelihoods, logit(self.likelihoods.max(axis=1))
        encoded = encoded._replace(named=np.maximum(encoded.named, self.named))
        return predictions._replace(likelihoods=likelihoods, fit=fit, encoded=encoded)


class PassageModel(Struct, frozen=True):
    space: Space
    names: Floats  # (categories, dimensions)
    head: LinearHead  # how much more an embedding favours each category than that of the average passage
    offsets: Floats  # (categories,)
    # (2, 3) for a text of one passage and for one of several: the weights of `blend_features`.
    blend: Floats

    def read(self, texts: Sequence[str], embeddings: Ints, of_whole: Floats, encode: Encode) -> ByPassages:
        """From the texts, their embeddings, and the likelihoods of them read whole."""
        read = ByPassages(np.empty_like(of_whole), np.empty(len(texts), np.float32))
        for rows in passage_batches(texts):
            passages = Passages.of(texts[rows])
            own, lengths = self.space.embed(passages.texts, encode), passages.lengths
            context = CONTEXT * self.head.scores(embeddings[rows]) + self.offsets
            pooled, _ = pool(self.head.scores(own) + context.repeat(lengths, axis=0), lengths)
            read.likelihoods[rows] = self.blended(pooled, of_whole[rows], lengths)
            read.named[rows] = self.named(own, lengths)
        return read

    def named(self, passages: Ints, lengths: Ints) -> Floats:
        """For each text, how near any of its passages comes to any name. A short text speaks for itself."""
        nearest = (dequantise(passages[:, 0]).astype(np.float64) @ self.names.T).max(axis=1)
        named = np.maximum.reduceat(nearest, starts_of(lengths)[:-1])
        return np.where(lengths >= _BLURRED_FROM, named, -1).astype(np.float32)

    def blended(self, pooled: Floats, of_whole: Floats, lengths: Ints) -> Floats:
        weights = self.blend[(lengths > 1).astype(int), None]
        return sigmoid((blend_features(pooled, of_whole) * weights).sum(axis=-1))


def blend_features(pooled: Floats, of_whole: Floats) -> Floats:
    """(texts, categories, 3) the log odds by the passages, those of the text read whole, and 1."""
    return np.stack([pooled, logit(of_whole), np.ones_like(pooled)], axis=-1)
