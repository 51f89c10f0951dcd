"""Sets held-out examples beside negatives: everyday sentences, and a person's examples of "none"."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...records.pile import FEWEST_TEXTS
from ..algorithms.protocol import Batch, Fitted, Predictor
from ..arrays import Flags, Floats, Ints
from ..decisions.verdicts import Predictions
from ..encoders import Encode
from ..fitting.folds import FOLDS
from ..rows import Rows
from ..scope.features import Cohort, Negatives, gather_features, mean_keyness, measure_keyness
from ..scope.fitting import CheckedRows, ScopeInputs
from ..text.background import BACKGROUND
from ..text.tokens import Found
from ..text.vocabulary import Vocabulary
from .preparation import Prepared
from .representativeness import is_real_traffic

_IMAGINED_NONES = 3  # so that the first example does not condemn each of its words


class Nones(NamedTuple):
    """The examples of "none" that can judge the model.

    One cannot if its likeliest category came after it: that answer may well be right.
    """

    texts: list[str]
    predictions: Predictions
    sampled: Flags


def gather_held_out_features(prepared: Prepared, fitted: Fitted, encode: Encode) -> tuple[ScopeInputs, Nones]:
    dataset, vocabulary = prepared.dataset, prepared.dataset.vocabulary
    nones = prepared.nones
    texts, own = [*prepared.quotes.readable(nones.texts), *BACKGROUND], slice(0, len(nones.texts))
    found, counts, predictions = _read(texts, vocabulary, fitted.predictor, encode)

    encoded = predictions.encoded
    negatives = Negatives(encoded.vectors, int((encoded.rows < own.stop).sum())) if encoded else None
    is_none = np.arange(len(texts)) < own.stop
    held_words, outside_words, keyness = _word_familiarity(
        prepared, fitted.held, found, counts, is_none, ~is_none
    )
    cohorts, can_judge = [], is_none.copy()
    for categories, older in _newer_categories(nones.unknowns(dataset.categories)):
        is_later = is_none & np.isin(np.arange(len(texts)), older, invert=True)
        of_held, of_outside, own_keyness = _word_familiarity(
            prepared, fitted.held, found, counts, is_later, ~is_none
        )
        cohorts.append(cohort := Cohort(categories, older, own_keyness))
        held_words = np.where(cohort.holds(fitted.predictions), of_held, held_words)
        outside_words = np.where(cohort.holds(predictions), of_outside, outside_words)
        can_judge &= is_later | ~cohort.holds(predictions)

    judges = np.flatnonzero(can_judge)
    outside = gather_features(predictions, outside_words, negatives, cohorts, are_negatives=True)
    of_pile = outside[:0]
    if len(prepared.pile_sample) >= FEWEST_TEXTS and not is_real_traffic(prepared):
        in_pile, _, on_pile = _read(prepared.pile_sample, vocabulary, fitted.predictor, encode)
        of_pile = gather_features(on_pile, mean_keyness(in_pile, keyness), negatives, cohorts)
    features = ScopeInputs(
        inside=gather_features(fitted.predictions, held_words, negatives, cohorts),
        everyday=outside[own.stop :],
        nones=outside[judges],
        pile=of_pile,
        keyness=keyness,
        negatives=negatives,
        cohorts=cohorts,
        has_subjects=dataset.shipped is None,
    )
    sampled = np.isin(judges, np.flatnonzero(nones.sampled or []))
    return features, Nones([texts[row] for row in judges.tolist()], predictions.part(judges), sampled)


def checked_rows(
    prepared: Prepared, held: Ints, is_right: Flags, features: ScopeInputs, nones: Nones
) -> CheckedRows:
    is_sampled = np.isin(held, prepared.sampled)
    return CheckedRows(features.inside[is_sampled], is_right[is_sampled], features.nones[nones.sampled])


def _newer_categories(unknowns: Rows | None) -> Iterator[tuple[Ints, Ints]]:
    """Each set of categories that came after the same examples of "none", with those examples."""
    if unknowns:
        patterns, places = np.unique(unknowns.to_dense().T > 0, axis=0, return_inverse=True)
        for place in np.flatnonzero(patterns.any(axis=1)):
            yield np.flatnonzero(places == place), np.flatnonzero(patterns[place])


def _word_familiarity(
    prepared: Prepared, held: Ints, found: Found, counts: Rows, is_none: Flags, is_everyday: Flags
) -> tuple[Floats, Floats, Floats]:
    """Those of the held rows and of the negatives, each without its own fold, and the keyness from all."""
    dataset = prepared.dataset
    examples, inside = dataset.labels.height, dataset.counts.column_counts()
    # A person's few examples of "none" count as much as all the everyday sentences together.
    shares = is_none / (is_none.sum() + _IMAGINED_NONES) + is_everyday / len(BACKGROUND)

    def rates(rows: Ints) -> Floats:
        part = counts.take(rows)
        return np.bincount(part.columns, shares[rows].repeat(part.lengths), counts.width).astype(np.float64)

    outside, held_folds = rates(np.arange(counts.height)), dataset.folds[held]
    of_held, of_negatives = np.zeros(len(held), np.float32), np.zeros(counts.height, np.float32)
    for fold in np.unique(held_folds):
        rows, places = np.flatnonzero(dataset.folds == fold), np.flatnonzero(held_folds == fold)
        others = inside - dataset.counts.take(rows).column_counts()
        keyness = measure_keyness(others, examples - len(rows), outside)
        of_held[places] = mean_keyness(prepared.found.take(held[places]), keyness)
    for rows in (np.arange(fold, counts.height, FOLDS) for fold in range(FOLDS)):
        keyness = measure_keyness(inside, examples, outside - rates(rows))
        of_negatives[rows] = mean_keyness(found.take(rows), keyness)
    return of_held, of_negatives, measure_keyness(inside, examples, outside)


def _read(
    texts: Sequence[str], vocabulary: Vocabulary, predictor: Predictor, encode: Encode
) -> tuple[Found, Rows, Predictions]:
    """With no text settled by its words."""
    found = vocabulary.find(vocabulary.tokenizer.split(texts))
    counts = vocabulary.count(found)
    batch = Batch(texts, counts, np.zeros(len(texts), np.int8), np.zeros(len(texts), bool))
    return found, counts, predictor.predict(batch, encode)
