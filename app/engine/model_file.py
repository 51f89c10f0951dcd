"""A model as bytes, with a record of all that its tokens and vectors depend on."""

from collections.abc import Callable, Sequence

import Stemmer
from msgspec import Struct, defstruct

from ..errors import Damaged
from .algorithms import find_algorithm
from .encoders import ENCODERS
from .model import Model
from .packing import pack, unpack


class _Label(Struct):
    """Read first, since the algorithm decides how the rest is read."""

    algorithm: str
    stemmer: str | None  # its version
    encoder: str | None  # its checksum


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
    return pack(
        {
            "algorithm": model.algorithm,
            "stemmer": stemmer,
            "encoder": model.meaning and model.meaning.encoder,
            "model": model,
        }
    )


def load_model(data: bytes, stems: Callable[[], Stems | None] = lambda: None) -> Model:
    """`stems` is asked only if the model was made with another version of the stemmer."""
    label = unpack(data, _Label)
    if label.encoder not in (None, ENCODERS["minilm"].checksum):
        raise Damaged("The stored model was made with another sentence encoder. Train again to rebuild it.")
    scorer = find_algorithm(label.algorithm).scorer
    stored = defstruct("Model", [("scorer", scorer)], bases=(Model,), kw_only=True)
    model: Model = unpack(data, defstruct("ModelFile", [("model", stored)])).model  # type: ignore[attr-defined]
    if label.stemmer not in (None, Stemmer.version()):
        then = stems()
        if then is None or model.vocabulary.tokenizer.stems(then.words) != then.tokens:
            raise Damaged(
                "The stored model was made with another version of the stemmer. Train again to rebuild it."
            )
    return model
