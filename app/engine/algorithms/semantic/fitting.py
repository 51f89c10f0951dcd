"""Fits the parts of a `semantic` model, cross-validates them on the same folds, and blends them."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from ... import tuned
from ...arrays import Floats, Ints, unit_rows
from ...decisions.calibration import (
    Calibration,
    SoftmaxCalibration,
    blend_weights,
    calibrate,
    with_rare_categories,
)
from ...decisions.unrecognised import is_only_emoji
from ...encoders import ENCODERS, Encode
from ...encoders.quantisation import dequantise
from ...fitting.dataset import Dataset
from ...fitting.folds import all_rows
from ...parallel import in_parallel
from ...text.background import BACKGROUND
from ..protocol import Fitted
from ..scorers import Calibrated
from .names import mean_the_rest, name_phrases
from .parts import BlendPart, PartFitter, Parts
from .passage_fitting import fit_passages
from .predictor import Blend, Gibberish, Semantic, clarity
from .prototypes import INVERSE_TEMPERATURE
from .space import Space

_FEWEST_TO_BLEND = 10  # held-out examples; weights from fewer did worse than the discriminant alone

_GIBBERISH = (
    "qzxv",
    "wkjhgf plmnb",
    "xcvbrt yuiok ghdsa",
    "zrtpq vnmwe",
    "jfkdls",
    "oqiwue bzmxnc lkaj hgtr",
)
# Random letters lay 0.2 to 0.5 nearer to those than to any name, and rare words less.
_GIBBERISH_MARGIN = -0.2

_AFFORDABLE_LOSS = 0.0008  # of accuracy, from letting the words settle clear cases
_MOST_SETTLED = 0.76  # at about 0.8, held-out bank queries and intents began to lose 0.2 points
_LEAST_CLARITY = -0.2  # a likelihood of 0.9


def fit(dataset: Dataset, encode: Encode) -> Fitted:
    assert dataset.encoder is not None
    space = replace(Space.of(dataset.encoder, encode), salience=dataset.salience)
    fitter = PartFitter(dataset, space, encode)

    def fit_and_score(held: Ints) -> tuple[Parts | None, list[Floats]]:
        parts = fitter.fit_without(held)
        return None if len(held) else parts, fitter.score(parts, held)

    folds = fitter.folds()
    (whole, *_), fold_scores = zip(*in_parallel(fit_and_score, [all_rows([]), *folds]), strict=True)
    held, scores = all_rows(folds), [np.concatenate(each) for each in zip(*fold_scores, strict=True)]
    truth, sizes = dataset.labels.take(held), dataset.labels.column_counts()

    blend, calibration = _fit_blend(fitter, scores, held)
    unconsidered = dataset.unconsidered and dataset.unconsidered.take(held)
    calibration = with_rare_categories(calibration, blend.apply(scores), truth, unconsidered)
    unknowns = dataset.unknowns_of(held)
    words = Calibrated(whole.words, calibrate(scores[0], truth, sizes, dataset.multi_label, unknowns))
    by_words = words.predictions_of(scores[0], np.zeros(len(held), np.int8))
    by_both = calibration.apply(blend.apply(scores))
    gibberish = dequantise(space.embed(_GIBBERISH, encode)[:, 0]).mean(axis=0, dtype=np.float64)
    is_multilingual = ENCODERS[space.encoder].multilingual
    predictor = Semantic(
        words=words,
        space=space,
        heads=whole.heads,
        neighbours=whole.neighbours,
        names=fitter.names.vectors,
        blend=blend,
        calibration=calibration,
        settled_from=_settling_threshold(by_words.likelihoods, by_both) if sizes.all() else None,
        gibberish=Gibberish(unit_rows(gibberish), _GIBBERISH_MARGIN),
        latin_only=not is_multilingual,
        english_only=dataset.english and not is_multilingual,
        knows_emoji=any(map(is_only_emoji, dataset.texts)),
    )
    predictions = predictor.join(by_words, np.arange(len(held)), scores, fitter.embeddings_of(held))
    judged = not isinstance(calibration, SoftmaxCalibration)
    if read := fit_passages(
        dataset, fitter.names, folds, predictions.likelihoods, space, encode, judged=judged
    ):
        predictor = replace(predictor, passages=read.model, settled_from=None)
        predictions = read.held_out.applied_to(predictions)
    return Fitted(predictor, held, predictions, fitter.encoded)


def supporting_texts(descriptions: Mapping[str, str]) -> list[str]:
    """All that `fit` encodes beside documents, for categories of these names and descriptions."""
    phrases = name_phrases(descriptions, descriptions.values())
    return [*BACKGROUND, *_GIBBERISH, *(text for _, text, _ in phrases)]


def _fit_blend(fitter: PartFitter, scores: list[Floats], held: Ints) -> tuple[Blend, Calibration]:
    dataset = fitter.dataset
    truth, sizes = dataset.labels.take(held), dataset.labels.column_counts()
    prior = [INVERSE_TEMPERATURE * (part == BlendPart.DISCRIMINANT) for part in range(len(scores))]
    is_unknown = (
        (sizes == 0) & ~fitter.names.vectors.any(axis=1) & ~np.array(mean_the_rest(dataset.categories))
    )
    barred = is_unknown if is_unknown.any() else None
    if len(held) < _FEWEST_TO_BLEND or np.count_nonzero(truth.column_counts()) < 2:
        return Blend(prior, barred=barred), SoftmaxCalibration(1.0, np.zeros(len(sizes), np.float32))

    expected = fitter.expected_weights()
    # The categories without examples would only teach that they are never right.
    has_examples = sizes > 0
    known = truth.keep_columns(has_examples), sizes[has_examples], dataset.multi_label
    unknowns = dataset.unknowns_of(held)
    left_open = unknowns and unknowns.keep_columns(has_examples)
    weights = blend_weights([each[:, has_examples] for each in scores], *known, expected, left_open)
    if sizes.min() >= tuned.BLEND_TRUSTED_FROM or (dataset.multi_label and sizes.all()):
        blend = Blend(weights)
    else:
        blend = Blend(
            weights, prior, np.minimum(sizes / tuned.BLEND_TRUSTED_FROM, 1).astype(np.float32), barred
        )
    return blend, calibrate(blend.apply(scores), truth, sizes, dataset.multi_label, unknowns)


def _settling_threshold(by_words: Floats, by_both: Floats) -> float | None:
    """The least clarity from which the words alone are expected to be about as often right as the blend."""
    clear = clarity(by_words)
    order = (-clear).argsort(kind="stable")[: int(len(clear) * _MOST_SETTLED)]
    regret = by_both.max(axis=1) - by_both[np.arange(len(clear)), by_words.argmax(axis=1)]
    # Counting one more loss than was seen keeps a small sample from settling anything.
    affordable = order[regret[order].cumsum() + 0.3 <= _AFFORDABLE_LOSS * len(clear)]
    return max(float(clear[affordable[-1]]), _LEAST_CLARITY) if len(affordable) else None
