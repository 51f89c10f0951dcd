"""Turns what an algorithm has fitted into a finished model: its thresholds, its report and its audit."""

from dataclasses import dataclass, replace

import msgspec
import numpy as np

from ...records.reports import Report
from ..algorithms import find_algorithm
from ..algorithms.protocol import Fitted
from ..arrays import Flags, Ints
from ..decisions.out_of_scope import Clue, Scope, weigh
from ..decisions.scope_fitting import FEWEST_CHECKED, Sample, cut_by_examples, fit_odds, low_quantile
from ..decisions.thresholds import checked_threshold, give_thresholds, sure_thresholds
from ..decisions.unrecognised import is_wordless
from ..decisions.verdicts import Standing, SureRule, decide
from ..diagnostics.audit import Audit
from ..diagnostics.auditing import make_audit
from ..diagnostics.report import FEWEST_JUDGED, Judged, write_report
from ..encoders import Encode
from ..fitting.dataset import Dataset
from ..model import Findings, Model
from ..stacking.fitting import Stacked, fit_stack, needs_stack
from ..stacking.stack import vouched
from .outsiders import Clues, gather_held_out_clues
from .preparation import Prepared
from .seen_texts import judge_seen

_TARGETS = (0.5, 0.6, 0.7, 0.8, 0.85, 0.9, 0.95, 0.98, 0.99)  # of precision, for the report's coverage
_FEWEST_CHECKED_OUTSIDERS = 3  # to say where they begin
_UNFAMILIAR_WORDS = 0.1  # the share of examples whose words could not settle them, however clear
_NAMED_BELOW = 3  # examples; such a category is known mostly by its name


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
    dataset, held, opinions = prepared.dataset, fitted.held, fitted.opinions
    truth, sizes = dataset.labels.take(held), dataset.labels.column_counts()
    clues = gather_held_out_clues(prepared, fitted, encode)
    stacked = _fit_stack(dataset, algorithm, fitted)
    if stacked:
        opinions = opinions._replace(likelihoods=stacked.new)
    give_from = give_thresholds(opinions.likelihoods, truth, sizes) if dataset.multi_label else None
    everything = Standing(np.ones(len(held), bool), np.zeros(len(held), np.float32))
    unrefused = decide(opinions, everything, give_from, 1)

    targets = sorted({*_TARGETS, dataset.settings.target_precision})
    is_sampled = np.isin(held, prepared.sampled)
    is_right = truth.has(np.arange(len(held)), unrefused.ranking[:, 0])
    scope, familiar_from, checked = _fit_scope(clues, is_sampled, is_right, sizes, targets)
    seen = judge_seen(stacked, dataset, give_from) if stacked else None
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
        target_precision=dataset.settings.target_precision,
        sure_rules=[
            SureRule(
                target,
                sure_thresholds(unrefused, truth, sizes, target, checked=checked),
                familiar,
                seen.thresholds(target) if seen else None,
            )
            for target, familiar in zip(targets, familiar_from, strict=True)
        ],
        findings=Findings(
            choice="",
            language=dataset.vocabulary.tokenizer.language,
            top_terms=[prepared.top_terms[name] for name in dataset.categories],
        ),
    )
    standing = scope.standing(clues.inside)
    if stacked:
        unseen = np.zeros(len(held), bool)
        opinions, standing = vouched(fitted.opinions, standing, stacked.new, unseen, stacked.has_fields[held])
        fitted = fitted._replace(opinions=opinions._replace(likelihoods=stacked.best_known(held)))
    answers = decide(opinions, standing, give_from, 1)
    outside = decide(clues.outsider_opinions, scope.standing(clues.outsiders), give_from, 1)
    judged = Judged(answers, truth, outside, dataset.categories, sizes, dataset.labels.height)
    audit = make_audit(dataset, prepared.origins, fitted, answers)
    report = write_report(model, judged, FEWEST_JUDGED)
    if seen:
        seen.add_to(report, is_right)
    elif dataset.fields:
        report.notes.append(
            f"The algorithm “{algorithm}” reads only the text. To use the fields, choose “auto”."
        )
    return Trained(model, report, audit)


def _fit_stack(dataset: Dataset, algorithm: str, fitted: Fitted) -> Stacked | None:
    if not find_algorithm(algorithm).stacked or not needs_stack(dataset):
        return None
    return fit_stack(dataset, dataset.fields, fitted.held, fitted.opinions.likelihoods)


def _fit_scope(
    clues: Clues, is_sampled: Flags, is_right: Flags, sizes: Ints, targets: list[float]
) -> tuple[Scope, list[float], bool]:
    """Also the familiarity that each target needs, and whether spot checks set that."""
    named = clues.vectors is not None and bool(np.quantile(sizes, 0.1, method="lower") < _NAMED_BELOW)
    cuts = cut_by_examples(
        Sample(clues.inside, clues.everyday, clues.pile), encoded=clues.vectors is not None, named=named
    )
    scope_weights, in_scope_from = cuts.weights, cuts.in_scope_from
    familiarity_weights, familiar_from = cuts.weights, [cuts.familiar_from] * len(targets)

    inside, outside = clues.inside[is_sampled], clues.outsiders[clues.outsider_is_sampled]
    right = is_right[is_sampled]
    checked = len(inside) + len(outside) >= FEWEST_CHECKED and len(inside) > 1
    if checked:
        outcomes = np.append(right, np.zeros(len(outside), bool))
        both = np.vstack([inside, outside])
        familiarity_weights, offset = fit_odds(both, outcomes, cuts.weights)
        odds = weigh(both, familiarity_weights) + offset
        familiar_from = [checked_threshold(odds, outcomes, target) - offset for target in targets]
        if len(outside) >= _FEWEST_CHECKED_OUTSIDERS:
            # A text is refused if it is likelier to fit no category than to be given the right one.
            decisive = np.append(right, np.ones(len(outside), bool))
            scope_weights, offset = fit_odds(both[decisive], outcomes[decisive], cuts.weights)
            in_scope_from = -offset
        else:
            in_scope_from = min(in_scope_from, low_quantile(weigh(inside, cuts.weights), 0.02))

    words = clues.inside[:, Clue.WORDS]
    can_settle = len(words) and not (checked and len(outside) >= _FEWEST_CHECKED_OUTSIDERS)
    scope = Scope(
        keyness=clues.keyness,
        familiar_words_from=float(np.quantile(words, _UNFAMILIAR_WORDS)) if can_settle else 2.0,
        outsiders=clues.vectors,
        scope_weights=scope_weights,
        in_scope_from=in_scope_from,
        familiarity_weights=familiarity_weights,
    )
    return scope, familiar_from, checked
