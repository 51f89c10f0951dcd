"""Gives a text the categories of its passages, each of which is read in the light of the whole text."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from ...arrays import Floats, Ints, logit, sigmoid
from ...encoders import Encode
from ...encoders.quantisation import dequantise
from ...fitting.multiple_instance import pool
from ...text.passages import Passages, passage_batches
from .heads import LinearHead
from .space import Space

CONTEXT = 0.5  # the weight of a text's own embedding beside that of each of its passages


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


class PassageModel(Struct, frozen=True):
    space: Space
    head: LinearHead  # how much more an embedding favours each category than that of the average passage
    offsets: Floats  # (categories,)
    # (2, 3) for a text of one passage and for one of several: the weights of `blend_features`.
    blend: Floats

    def likelihoods(self, texts: Sequence[str], embeddings: Ints, of_whole: Floats, encode: Encode) -> Floats:
        """(texts, categories) from the texts, their embeddings, and the likelihoods of them read whole."""
        likelihoods = np.empty_like(of_whole)
        for rows in passage_batches(texts):
            passages = Passages.of(texts[rows])
            own, lengths = self.head.scores(self.space.embed(passages.texts, encode)), passages.lengths
            context = CONTEXT * self.head.scores(embeddings[rows]) + self.offsets
            pooled, _ = pool(own + context.repeat(lengths, axis=0), lengths)
            likelihoods[rows] = self.blended(pooled, of_whole[rows], lengths)
        return likelihoods

    def blended(self, pooled: Floats, of_whole: Floats, lengths: Ints) -> Floats:
        weights = self.blend[(lengths > 1).astype(int), None]
        return sigmoid((blend_features(pooled, of_whole) * weights).sum(axis=-1))


def blend_features(pooled: Floats, of_whole: Floats) -> Floats:
    """(texts, categories, 3) the log odds by the passages, those of the text read whole, and 1."""
    return np.stack([pooled, logit(of_whole), np.ones_like(pooled)], axis=-1)


def fit_of(likelihoods: Floats) -> Floats:
    """A text is in scope by its best passage, whatever else it says."""
    return logit(likelihoods.max(axis=1))
