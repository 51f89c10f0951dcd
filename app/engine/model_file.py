"""A model as bytes, with a record of all that its tokens and embeddings depend on."""

from collections.abc import Callable, Sequence

import Stemmer
from msgspec import Struct, defstruct

from ..errors import Damaged
from .algorithms import find_algorithm
from .algorithms.hierarchy import Hierarchy
from .encoders import ENCODERS
from .model import Model
from .packing import pack, unpack

FORMAT = 3


class Header(Struct):
    """Read first, since it decides how the rest is read."""

    algorithm: str
    stemmer: str | None  # its version
    encoder: str | None  # its checksum
    format: int
    hierarchy: bool = False  # it has a second predictor, for its groups


class Stems(Struct):
    """Words and their tokens. A model runs on any version of the stemmer that still gives these."""

    words: list[str]
    tokens: list[str]


def record_stems(model: Model, texts: Sequence[str]) -> Stems:
    tokenizer = model.vocabulary.tokenizer
    words = list(tokenizer.split(texts).distinct) if tokenizer.language else []
    return Stems(words, tokenizer.stems(words))


def dump_model(model: Model) -> bytes:
    stemmer = Stemmer.version() if model.vocabulary.tokenizer.language else None
    encoder = ENCODERS[model.encoder].checksum if model.encoder else None
    return pack_model(model, stemmer, encoder)


def pack_model(model: Model, stemmer: str | None, encoder: str | None) -> bytes:
    header = {"format": FORMAT, "algorithm": model.algorithm, "stemmer": stemmer, "encoder": encoder}
    return pack({**header, "hierarchy": isinstance(model.predictor, Hierarchy), "model": model})


def load_model(data: bytes, stems: Callable[[], Stems | None] = lambda: None) -> Model:
    """`stems` is asked only if the model was made with another version of the stemmer."""
    header = unpack(data, Header)
    if header.format > FORMAT:
        raise Damaged("The stored model is from a later version of Sortwell. Upgrade, or train again.")
    if header.encoder and all(header.encoder != row.checksum for row in ENCODERS.values()):
        raise Damaged("The stored model was made with another sentence encoder. Train again to rebuild it.")
    own = find_algorithm(header.algorithm).predictor
    predictor = Hierarchy[own] if header.hierarchy else own  # type: ignore[valid-type]
    shape = defstruct("Model", [("predictor", predictor)], bases=(Model,), kw_only=True)
    model: Model = unpack(data, defstruct("ModelFile", [("model", shape)])).model  # type: ignore[attr-defined]
    if header.stemmer not in (None, Stemmer.version()):
        then = stems()
        if then is None or model.vocabulary.tokenizer.stems(then.words) != then.tokens:
            raise Damaged(
                "The stored model was made with another version of the stemmer. Train again to rebuild it."
            )
    return model
