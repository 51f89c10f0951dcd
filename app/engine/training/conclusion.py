"""Turns what an algorithm has fitted into a finished model: its thresholds, its report and its audit."""

from dataclasses import dataclass, replace
from functools import partial

import msgspec
import numpy as np

from ...records.reports import Report
from ..algorithms import find_algorithm
from ..algorithms.protocol import Fitted
from ..algorithms.semantic.names import mean_the_rest
from ..decisions.groups import unsure_group_rule
from ..decisions.thresholds import NEVER, give_thresholds, sparing_the_rare, sure_thresholds, whole_threshold
from ..decisions.unrecognised import is_wordless
from ..decisions.verdicts import Standing, SureRule, decide
from ..diagnostics.audit import Audit
from ..diagnostics.auditing import make_audit
from ..diagnostics.report import FEWEST_JUDGED, Judged, write_report
from ..encoders import Encode
from ..fitting.dataset import Dataset
from ..model import Findings, Model
from ..scope.fitting import ALWAYS, fit_scope
from ..scope.model import weigh
from ..stacking.fitting import Stacked, fit_stack, needs_stack
from ..stacking.stack import admit_known
from ..text.non_answers import taught_non_answers
from .groups import fit_group_rule
from .preparation import Prepared
from .representativeness import is_real_traffic, why_unrepresentative
from .scope_inputs import checked_rows, gather_held_out_features
from .seen_texts import judge_seen, report_repeats
from .settling import settle_held_out

_TARGETS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)  # of precision, for the report's coverage


@dataclass(frozen=True)
class Trained:
    model: Model
    report: Report
    audit: Audit
    final: bool = True  # false while a better one is being trained

    def explained(self, reason: str) -> "Trained":
        findings = msgspec.structs.replace(self.model.findings, choice=reason)
        model = msgspec.structs.replace(self.model, findings=findings)
        return replace(self, model=model, report=msgspec.structs.replace(self.report, choice=reason))


def conclude(prepared: Prepared, algorithm: str, fitted: Fitted, encode: Encode) -> Trained:
    dataset, held = prepared.dataset, fitted.held
    truth, sizes = dataset.labels.take(held), dataset.labels.column_counts()
    features, nones = gather_held_out_features(prepared, fitted, encode)
    fitted, nones, words_from = settle_held_out(prepared, fitted, features, nones)
    predictions = fitted.predictions
    stacked = _fit_stack(dataset, algorithm, fitted)
    if stacked:
        predictions = predictions._replace(likelihoods=stacked.new.likelihoods)
    unknowns = dataset.unknowns_of(held)
    predictions = predictions.without(unknowns)
    give_from = give_thresholds(predictions.likelihoods, truth, sizes) if dataset.multi_label else None
    everything = Standing(np.ones(len(held), bool), np.zeros(len(held), np.float32))
    unrefused = decide(predictions, everything, give_from, 1)

    targets = sorted({*_TARGETS, dataset.settings.target_precision})
    is_right = unrefused.wholly_right(truth, dataset.multi_label)
    check = checked_rows(prepared, held, is_right, features, nones)
    scope, familiar_from = fit_scope(features, check, targets, words_from)
    scope = msgspec.structs.replace(scope, rest=_rest_category(prepared))
    seen = judge_seen(stacked, dataset, give_from) if stacked else None
    never_sure = None
    if not (check.is_enough or is_real_traffic(prepared)):
        familiarities = (weigh(each, scope.familiarity_weights) for each in (features.inside, features.pile))
        never_sure = why_unrepresentative(*familiarities)

    def sure_rule(target: float, familiar: float) -> SureRule:
        thresholds = sure_thresholds(unrefused, truth, sizes, target, checked=check.is_enough)
        if not dataset.multi_label:
            thresholds = sparing_the_rare(thresholds, unrefused, truth, sizes)
        rule = SureRule(target, thresholds, ALWAYS)
        return SureRule(
            target,
            np.full_like(thresholds, NEVER) if never_sure else thresholds,
            familiar,
            seen.thresholds(target) if seen else None,
            whole_threshold(unrefused, is_right, rule) if dataset.multi_label else None,
        )

    groups = None if dataset.multi_label else unsure_group_rule(dataset.categories)
    model = Model(
        algorithm=algorithm,
        categories=dataset.categories,
        multi_label=dataset.multi_label,
        wordless=any(text and is_wordless(text) for text in dataset.texts),
        vocabulary=dataset.vocabulary,
        predictor=fitted.predictor,
        scope=scope,
        quotes=prepared.quotes,
        stack=stacked.stack if stacked else None,
        give_from=give_from,
        groups=groups,
        real_answers=taught_non_answers(dataset.texts, dataset.categories),
        target_precision=dataset.settings.target_precision,
        sure_rules=list(map(sure_rule, targets, familiar_from)),
        findings=Findings(
            choice="",
            language=dataset.vocabulary.tokenizer.language,
            top_terms=[prepared.top_terms[name] for name in dataset.categories],
            never_sure=never_sure if len(held) >= FEWEST_JUDGED else None,
        ),
    )
    standing = scope.standing(predictions, features.inside)
    if stacked:
        unseen = np.zeros(len(held), bool)
        predictions, standing = admit_known(
            fitted.predictions, standing, stacked.new.likelihoods, unseen, stacked.has_fields[held]
        )
        fitted = fitted._replace(predictions=predictions._replace(likelihoods=stacked.best_known()))
    judge = partial(decide, give_from=give_from, top=1, group_of=groups.group_of if groups else None)
    answers = judge(predictions.without(unknowns), standing)
    outside = judge(nones.predictions, scope.standing(nones.predictions, features.nones))
    judged = Judged(answers, truth, outside, dataset.categories, sizes, dataset.labels.height)
    if groups and not never_sure:
        checked = np.append(np.isin(held, prepared.sampled), nones.sampled) if check.is_enough else None
        model = msgspec.structs.replace(
            model, groups=fit_group_rule(groups, judged, model.target_precision, checked)
        )
    audit = make_audit(dataset, prepared.origins, fitted, answers)
    report = write_report(model, judged, FEWEST_JUDGED)
    if stacked:
        report_repeats(report, stacked, dataset, truth.has(np.arange(len(held)), unrefused.ranking[:, 0]))
    elif dataset.fields:
        report.notes.append(
            f"The algorithm “{algorithm}” reads only the text. To use the fields, choose “auto”."
        )
    return Trained(model, report, audit)


def _rest_category(prepared: Prepared) -> int | None:
    """A person who has examples of "none" beside `Other` means two things by them."""
    dataset = prepared.dataset
    is_rest = mean_the_rest(dataset.categories)
    return (
        is_rest.index(True)
        if sum(is_rest) == 1 and not (dataset.multi_label or prepared.nones.texts)
        else None
    )


def _fit_stack(dataset: Dataset, algorithm: str, fitted: Fitted) -> Stacked | None:
    if not find_algorithm(algorithm).stacked or not needs_stack(dataset):
        return None
    return fit_stack(dataset, dataset.fields, fitted.held, fitted.predictions.likelihoods)
