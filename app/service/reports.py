"""How good a classifier is: its model's own report, and the report on a test file."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import filterfalse
from typing import TYPE_CHECKING, Literal

from msgspec.structs import replace

from ..errors import Invalid
from ..records.documents import NONE_NAME, Document, category_key, ready_tokens
from ..records.imports import Problem
from ..records.reports import Report
from ..repository.classifier import Classifier
from ..repository.corpus import Corpus
from ..repository.fingerprints import document_keys
from ..repository.head import Head
from ..repository.models import ModelLost, discard, load_model, load_report, stamped
from .advice import advise, several_advice
from .answering import Answerer
from .checks.figures import estimate
from .checks.offers import offer_for
from .checks.reading import latest_check
from .classifying import Sorter, open_sorter
from .rules.editing import open_rulebook
from .training.trainer import Trainer

if TYPE_CHECKING:
    from ..engine.diagnostics.evaluation import Ruling


def current_report(trainer: Trainer, *, wait: bool = True) -> Report:
    classifier, report = trainer.classifier, None
    if pinned := classifier.head.pinned_model:
        with suppress(ModelLost):  # one that was carried in has a report, though it has no audit
            report = load_report(classifier, pinned)
    report = report or trainer.with_findings(lambda ref: load_report(classifier, ref), wait=wait)
    if pinned and report.model != pinned.number:
        note = f"Model {pinned.number} answers, but its report is lost. This one is of model {report.model}."
        report.notes = [note, *report.notes]
    return _completed(report, classifier)


def needed_for_sure(classifier: Classifier) -> Literal["evidence", "examples"] | None:
    """What the model in use lacks, if it was sure of no example that it had not seen."""
    with suppress(ModelLost):
        if (ref := classifier.head.in_use) and not load_report(classifier, ref).sure_share:
            is_untried = ref.accuracy is None or load_model(classifier, ref).findings.never_sure
            return "evidence" if is_untried else "examples"
    return None


def asks_about_several(classifier: Classifier) -> bool:
    """Whether to ask if a text can be about several things."""
    with suppress(ModelLost):
        if ref := classifier.head.in_use:
            return bool(several_advice(load_report(classifier, ref), classifier.head))
    return False


def final_report(trainer: Trainer) -> Report | None:
    """The report once the final model covers every change so far, or None while that is being trained."""
    classifier = trainer.classifier
    while ref := trainer.train_now():
        try:
            report = load_report(classifier, ref)
        except ModelLost as lost:
            discard(classifier, lost)
        else:
            return _completed(report, classifier)
    return None


def evaluate(trainer: Trainer, tests: Sequence[Document], skipped: Sequence[Problem] = ()) -> Report:
    """The report on test documents, none of which is stored. One without a category fits none."""
    from ..engine.diagnostics import evaluation
    from ..engine.examples import Examples

    classifier, sorter = trainer.classifier, open_sorter(trainer)
    means_none = classifier.head.taxonomy.means_none
    tests = [replace(test, categories=tuple(filterfalse(means_none, test.categories))) for test in tests]
    if not any(test.categories for test in tests):
        raise Invalid("No test document has a category to compare with. Name the column that holds it.")
    tokens = ready_tokens(tests)
    names, fields = _in_its_words(sorter, classifier.head, tests), [test.fields for test in tests]
    examples = Examples([test.text for test in tests], names, tokens, fields=fields)
    rulings = _rulings(sorter, classifier, tests)
    report = stamped(
        evaluation.evaluate(sorter.model, examples, trainer.encoders.encode, rulings),
        classifier.head,
        sorter.ref,
    )
    if rulings:
        report.notes.append(f"Test texts that your rules answered: {len(rulings):,}.")
    keys = document_keys(tests)
    learnt = {each.text_key for each in Corpus(classifier).with_keys(keys) if each.label}
    report.measured_on, report.answered_right_interval = "test_file", _interval(report)
    report.also_examples = sum(key in learnt for key in keys)
    if seen := report.also_examples:
        report.notes.append(
            f"{seen:,} of the test texts are also among the examples, which flatters the figures."
        )
    if skipped:
        first = skipped[0]
        report.notes.append(f"Rows left out: {len(skipped):,}. The first is row {first.row}: {first.reason}")
    return report


def _completed(report: Report, classifier: Classifier) -> Report:
    """With what depends on the classifier as it is now."""
    check, offer = latest_check(classifier), offer_for(classifier)
    report.check = check.figures if check and not check.figures.outdated else None
    report.check_due = offer.due if offer else None
    report.answered_right_interval = _interval(report)
    report.advice = advise(report, classifier.head)
    return report


def _interval(report: Report) -> tuple[float, float] | None:
    if report.answered_right is None:
        return None
    total = report.judged + report.out_of_scope
    found = estimate(round(report.answered_right * total), total)
    return found.low, found.high


def _rulings(sorter: Sorter, classifier: Classifier, tests: Sequence[Document]) -> dict[int, "Ruling"]:
    """By row, the answers that rules give, as far as the model has learnt their categories."""
    from ..engine.diagnostics.evaluation import Ruling

    head, model, rulebook = classifier.head, sorter.model, open_rulebook(classifier)
    ruled = {
        row: test
        for row, test in enumerate(tests)
        if rulebook.rules and rulebook.matching(test.text, test.fields)
    }
    answerer = Answerer(model, sorter.encode, head.renamed(sorter.ref, model.categories), None, rulebook)
    results = answerer.answer(list(ruled.values()), None)
    answered = [
        replace(test, categories=tuple(each.categories))
        for test, each in zip(ruled.values(), results, strict=True)
    ]
    learnt = set(model.categories)
    return {
        row: Ruling(names, result.verdict == "sure")
        for row, names, result in zip(ruled, _in_its_words(sorter, head, answered), results, strict=True)
        if learnt.issuperset(names)
    }


def _in_its_words(sorter: Sorter, head: Head, tests: Sequence[Document]) -> list[tuple[str, ...]]:
    """Each test's categories by the model's names for them, through renames and merges on either side."""
    model, taxonomy = sorter.model, head.taxonomy
    known: dict[str | None, list[str]] = {}
    for name in model.categories:
        known.setdefault(taxonomy.follow(sorter.ref.identities.get(name, name)), []).append(name)
    meanings: dict[str, list[str]] = {}  # by the key of a typed name
    for name in dict.fromkeys(name for test in tests for name in test.categories):
        identity = taxonomy.find(name)
        unlearnt = taxonomy.categories[identity].name if identity else name
        if identity and unlearnt in model.categories:
            unlearnt += " (new)"  # the model knows another category by this name
        meanings.setdefault(category_key(name), (identity and known.get(identity)) or [unlearnt])

    rest = (NONE_NAME,) if NONE_NAME in model.categories and taxonomy.means_none(NONE_NAME) else ()

    def chosen(test: Document, names: list[str]) -> str:
        """Of categories that have been merged since the model learnt them, any is a right answer."""
        if len(names) == 1:
            return names[0]
        [result] = model.classify([test.text], sorter.encode, tokens=ready_tokens([test]), top=0)
        return next((each.id for each in result.ranking if each.id in names), names[0])

    return [
        tuple(dict.fromkeys(chosen(test, meanings[category_key(name)]) for name in test.categories)) or rest
        for test in tests
    ]
