"""Fits a stack's weights, on counts from which each row's own text, or its own record, is left out.

A record is a text with its fields. People's votes answer a known record, so no weights are fitted for that.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from ...records.fields import FieldRows
from ..arrays import Flags, Floats, Ints, Keys
from ..decisions.calibration import fit_logistic, fit_softmax
from ..fitting.dataset import Dataset
from ..rows import Rows
from .counts import Counts
from .joint import JointFitter
from .keys import TEXT_VIEWS, find_fields, has_fields, paired, record_keys, row_keys
from .stack import Stack, VoteCounts

# Without fields, a stack pays if this share of the rows are repeats, or one row comes this often.
_LEAST_REPEATED, _OFTEN = 0.05, 10
FEWEST_SEEN = 10  # rows whose text has other records, for such rows to get weights of their own
_PULL = 20.0  # towards the expected weights
# Of the algorithm, the shares and the text's views.
_EXPECTED_NEW, _EXPECTED_SEEN = (1, 0, 0, 0.1, 0.1), (0, 1, 0.6, 0.2, 0.2)
_EXPECTED_OF_FIELD = 0.1  # for each of its views
_MOST_FEATURES = 8_000_000  # features times rows times categories, which bounds time and memory
_MOST_SCORES = 4_000_000  # rows that stand for a text coming again, times categories


class HeldOut(NamedTuple):
    rows: Ints
    likelihoods: Floats  # (rows, categories)


class Stacked(NamedTuple):
    stack: Stack
    new: HeldOut  # each without any row of its text
    seen: HeldOut  # rows whose text has other records, each without its own record
    repeated: HeldOut  # rows whose text has other votes, each answered as one more vote would be
    emphasis: Floats  # of the new rows, so that each text counts once
    has_fields: Flags  # for each row of the dataset
    seen_share: float  # of all the votes, those whose text has another

    def best_known(self) -> Floats:
        """The likelihoods of the new rows, with the other votes on their text where it has any."""
        likelihoods = self.new.likelihoods.copy()
        _, here, there = np.intersect1d(self.new.rows, self.repeated.rows, return_indices=True)
        likelihoods[here] = self.repeated.likelihoods[there]
        return likelihoods


def needs_stack(dataset: Dataset) -> bool:
    repeats = np.ones(len(dataset.texts)) if dataset.repeats is None else dataset.repeats
    if not len(repeats):
        return False
    repeated = 1 - len(set(dataset.texts)) / repeats.sum()
    return bool(any(dataset.fields or ()) or repeated >= _LEAST_REPEATED or repeats.max() >= _OFTEN)


def fit_stack(
    dataset: Dataset, rows: FieldRows | None, held: Ints, by_text: Floats, *, trial: bool = False
) -> Stacked:
    """`by_text` are an algorithm's likelihoods for the `held` rows, and `rows` the fields of all.

    A `trial` has no joint model, and takes each row as a record, so that trials of other fields compare.
    """
    labels, fields = dataset.labels, find_fields(rows or [])
    repeats = np.ones(labels.height, np.float32) if dataset.repeats is None else dataset.repeats
    keys = row_keys(dataset.texts, rows, fields)
    counts = [Counts.of(view, labels, repeats) for view in keys]
    of_fields = [_EXPECTED_OF_FIELD] * (len(keys) - TEXT_VIEWS)
    stack = Stack(
        fields=fields,
        counts=counts,
        shares=_shares(labels, repeats),
        multi_label=dataset.multi_label,
        new=np.array([*_EXPECTED_NEW, *of_fields], np.float32),
        seen=np.array([*_EXPECTED_SEEN, *of_fields], np.float32),
        joint=None,
    )
    records = np.arange(1, labels.height + 1, dtype=np.uint64) if trial else record_keys(dataset.texts, rows)
    by_record = Counts.of(records, labels, repeats)
    text_votes = counts[0].totals[counts[0].places(keys[0])].clip(min=1)
    record_votes = by_record.totals[by_record.places(records)]
    repeated = np.flatnonzero(text_votes > 1)[: _MOST_SCORES // labels.width]
    varied = repeated[text_votes[repeated] > record_votes[repeated]]

    def counted_without(groups: Keys, chosen: Ints) -> Iterator[VoteCounts]:
        for every, view in zip(counts, keys, strict=True):
            own_keys = paired(view, groups)
            votes, totals = every.under(view[chosen])
            own_votes, own_totals = Counts.of(own_keys, labels, repeats).under(own_keys[chosen])
            yield (votes - own_votes).clip(min=0), (totals - own_totals).clip(min=0)

    def fit(
        chosen: Ints, groups: Keys, priors: Floats, emphasis: Floats, expected: Floats
    ) -> tuple[Floats, Floats]:
        sample = slice(None, None, priors.size * len(expected) // _MOST_FEATURES + 1)
        features = np.stack(list(stack.features(priors[sample], counted_without(groups, chosen[sample]))))
        truth = labels.take(chosen[sample]).to_dense()
        weights = _fit_weights(features, truth, emphasis[chosen[sample]], expected, dataset.multi_label)
        every_row = stack.features(priors, counted_without(groups, chosen))
        return weights, stack.likelihoods(every_row, weights[:, None])

    # Every text is new just once, and so is every record. But the records of one text are not independent.
    new_weights, new = fit(held, keys[0], by_text, repeats / text_votes, stack.new)
    # The algorithm has learnt a seen text by heart, so it gets no say there.
    no_say = np.full((len(varied), labels.width), 0.5, np.float32)
    emphasis = repeats / record_votes / np.sqrt(text_votes)
    seen_weights, seen = fit(varied, records, no_say, emphasis, stack.seen)
    if fields and not trial and JointFitter.suits(dataset, keys):
        joint = JointFitter(dataset, keys, repeats)
        new = joint.revise(held, new, dataset.folds)
        seen = joint.revise(varied, seen, by_record.places(records))
        stack = replace(stack, joint=joint.fit(repeats))

    votes, totals = by_record.under(records[repeated])
    again = (votes - labels.take(repeated).to_dense() + stack.shares) / totals[:, None]
    is_single = record_votes[varied] == 1
    again[repeated.searchsorted(varied[is_single])] = seen[is_single]
    return Stacked(
        # Weights that could not be measured do not answer.
        replace(stack, new=new_weights, seen=seen_weights if len(varied) >= FEWEST_SEEN else new_weights),
        HeldOut(held, new),
        HeldOut(varied, seen),
        HeldOut(repeated, again),
        (repeats / text_votes)[held],
        has_fields(keys),
        float(repeats[text_votes > 1].sum() / repeats.sum()),
    )


def _shares(labels: Rows, repeats: Floats) -> Floats:
    """A category that has no examples counts as one of the usual size."""
    votes = np.bincount(labels.columns, repeats[labels.owners], labels.width)
    votes = np.where(votes > 0, votes, np.median(votes[votes > 0]))
    shares: Floats = ((votes + 0.5) / (repeats.sum() + 1 + 0.5 * labels.width)).astype(np.float32)
    return shares


def _fit_weights(
    features: Floats, truth: Floats, emphasis: Floats, expected: Floats, multi_label: bool
) -> Floats:
    """From (features, rows, categories). A negative one would read a row's label off the gap it left."""
    weights, free = expected.copy(), np.ones(len(expected), bool)
    while len(truth) and free.any():
        penalty, start = _PULL * np.eye(free.sum()), expected[free].astype(float)
        if multi_label:
            inputs = features[free].reshape(free.sum(), -1).T
            weights[free] = fit_logistic(inputs, truth.ravel() > 0, penalty, start)
        else:
            targets = truth * (emphasis / emphasis.mean())[:, None].astype(np.float32)
            weights[free] = fit_softmax(features[free], targets, penalty, start)
        if (weights >= 0).all():
            break
        free &= weights >= 0
        weights[~free] = 0
    return weights
