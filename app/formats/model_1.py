"""Reads a model that was stored in format 1, as one that gives the same answers."""

from typing import Any, Generic, TypeVar

import numpy as np
from msgspec import Struct

from ..engine.algorithms.bar import Bar
from ..engine.algorithms.linear import Linear
from ..engine.algorithms.scorers import Calibrated, Scorer
from ..engine.algorithms.semantic.heads import LinearHead, NearestNeighbours
from ..engine.algorithms.semantic.predictor import Blend, Gibberish, Semantic
from ..engine.algorithms.semantic.space import Space
from ..engine.algorithms.sortdc import SortDC
from ..engine.arrays import Floats, Ints
from ..engine.decisions.calibration import Calibration
from ..engine.decisions.verdicts import SureRule
from ..engine.model import Findings, Model
from ..engine.packing import unpack
from ..engine.rows import Rows
from ..engine.scope.features import ScopeFeature
from ..engine.scope.fitting import ALWAYS
from ..engine.scope.model import Scope
from ..engine.text.vocabulary import Vocabulary

S = TypeVar("S", bound=Scorer)


class _Reading(Struct):
    weights: Floats
    bias: Floats
    examples: Ints
    members: Rows


class _Meaning(Struct):
    reading: _Reading
    nonsense: Floats
    blend: list[float]
    calibration: Calibration
    settled_from: float
    familiar_from: float


class _Thresholds(Struct):
    match_from: float
    give_from: Floats | None


class _Background(Struct):
    choice: str
    language: str | None
    telling_words: list[list[str]]


class _Model(Struct, Generic[S]):
    categories: list[str]
    multi_label: bool
    wordless: bool
    vocabulary: Vocabulary
    scorer: S
    calibration: Calibration
    meaning: _Meaning | None
    thresholds: _Thresholds
    target_precision: float
    targets: list[float]
    sure_from: Floats
    background: _Background


class _File(Struct, Generic[S]):
    model: _Model[S]


def read_model(data: bytes, algorithm: str) -> Model:
    shapes: dict[str, Any] = {"sortdc": _File[SortDC], "bar": _File[Bar]}
    old: _Model[Any] = unpack(data, shapes.get(algorithm, _File[Linear])).model
    words, meaning = Calibrated(old.scorer, old.calibration), old.meaning
    only = np.eye(len(ScopeFeature), dtype=np.float32)
    familiar_from = meaning.familiar_from if meaning else ALWAYS
    return Model(
        algorithm=algorithm,
        categories=old.categories,
        multi_label=old.multi_label,
        wordless=old.wordless,
        vocabulary=old.vocabulary,
        predictor=_semantic(words, meaning) if meaning else words,
        scope=Scope(
            keyness=None,
            familiar_words_from=ALWAYS,
            negatives=None,
            scope_weights=only[ScopeFeature.FIT],
            in_scope_from=old.thresholds.match_from,
            familiarity_weights=only[ScopeFeature.NEAREST],
        ),
        give_from=old.thresholds.give_from,
        target_precision=old.target_precision,
        sure_rules=[SureRule(*each, familiar_from) for each in zip(old.targets, old.sure_from, strict=True)],
        findings=Findings(
            choice=old.background.choice,
            language=old.background.language,
            top_terms=old.background.telling_words,
        ),
    )


def _semantic(words: Calibrated[Linear], meaning: _Meaning) -> Semantic:
    reading = meaning.reading
    return Semantic(
        words=words,
        space=Space("minilm", centre=None),
        heads=[LinearHead(reading.weights, reading.bias)],
        neighbours=NearestNeighbours(reading.examples, reading.members),
        blend=Blend(meaning.blend),
        calibration=meaning.calibration,
        settled_from=meaning.settled_from,
        gibberish=Gibberish(meaning.nonsense, margin=0.1, least_similarity=0.3),
        latin_only=True,
    )
