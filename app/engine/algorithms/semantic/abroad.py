"""Answers texts in other languages for a model that has seen only English names, and no text at all."""

from functools import cached_property

from msgspec import Struct

from ...arrays import Floats, softmax
from ...encoders import Encode
from .heads import LinearHead
from .names import embed_names
from .prototypes import INVERSE_TEMPERATURE, Moments, Names, fit_discriminant
from .space import Space


class Abroad(Struct, frozen=True, dict=True):
    """It is fitted at the first such text, so that nobody else waits for the large encoder."""

    encoder: str
    names: list[str]
    descriptions: list[str]

    @cached_property
    def _fitted(self) -> list[tuple[Space, LinearHead]]:
        return []

    def likelihoods(self, texts: list[str], encode: Encode) -> Floats:
        if not self._fitted:
            space = Space.of(self.encoder, encode)
            names = Names.of(embed_names(self.names, self.descriptions, space, encode))
            self._fitted.append((space, fit_discriminant(Moments.empty(*names.vectors.shape), names)))
        space, head = self._fitted[0]
        return softmax(INVERSE_TEMPERATURE * head.scores(space.embed(texts, encode)))
