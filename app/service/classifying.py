"""Classifying documents with a classifier's model, and judging that model."""

from collections.abc import Sequence
from contextlib import suppress

from ..errors import Invalid
from ..records.documents import Document, category_key, ready_tokens
from ..records.imports import Problem
from ..records.reports import Report
from ..records.results import Ranked, Result, Similar
from . import encoders
from .advice import advise
from .classifier import Classifier
from .corpus import Corpus
from .documents import check_length
from .fingerprints import document_keys
from .head import ModelRef
from .models import ModelLost, discard, load_model, load_report, load_study, stamped
from .training import train_now, with_findings, with_model
from .vectors import encoder_of

_SIMILAR = 3
_SIMILAR_CHARACTERS = 600


class Sorter:
    """One model, for as long as a request or a batch needs it."""

    def __init__(self, classifier: Classifier, ref: ModelRef) -> None:
        self.classifier = classifier
        self.ref = ref
        self.model = load_model(classifier, ref)
        self.encode = encoder_of(classifier.installation)
        if self.model.encoder:
            # Fail for every text alike, not only for those that the words leave open.
            encoders.load_encoder(classifier.installation.config.encoder)

    def classify(self, documents: Sequence[Document], top: int | None) -> list[Result]:
        texts = [document.text for document in documents]
        tokens = ready_tokens(documents)
        results = self.model.classify(texts, self.encode, tokens=tokens, top=top)
        number, pending = self.ref.number, self.classifier.head.changes - self.ref.changes
        for document, result in zip(documents, results, strict=True):
            result.model, result.pending = number, pending
            if document.id is not None:
                result.id = document.id
        return results

    def follow_renames(self, results: Sequence[Result]) -> None:
        """An older model must not answer with a category that has been renamed, merged or deleted since."""
        head = self.classifier.head
        if self.ref.changes == head.changes or all(name in head.categories for name in self.model.categories):
            return
        spellings = {category_key(name): name for name in head.categories}
        now = {
            name: spellings.get(category_key(name)) or head.merges.get(category_key(name))
            for name in self.model.categories
        }
        for result in results:
            likelihoods: dict[str, float] = {}
            for ranked in result.ranking:
                if name := now[ranked.id]:
                    likelihoods[name] = min(likelihoods.get(name, 0) + ranked.likelihood, 1)
            result.ranking = sorted(
                map(Ranked, likelihoods, likelihoods.values()), key=lambda it: -it.likelihood
            )
            result.categories = list(dict.fromkeys(filter(None, map(now.get, result.categories))))
            if result.verdict != "none" and not result.categories:
                result.verdict, result.reason = "none", "no_match"

    def explain(self, text: str, result: Result, *, examples: bool) -> None:
        answer = result.categories[0] if result.categories else None
        result.evidence = self.model.explain(text, answer, self.encode) if answer else []
        if examples:
            result.similar = self._similar(text) if result.reason in (None, "no_match") else []

    def _similar(self, text: str) -> list[Similar]:
        """Looked up among the documents as they are now, so that a deleted one is never shown."""

        def nearest(ref: ModelRef) -> dict[int, float]:
            study, rows = load_study(self.classifier, ref)
            found = study.similar(load_model(self.classifier, ref), text, self.encode, 3 * _SIMILAR)
            return {int(rows[row, 0]): score for row, score in found}

        similarity = with_findings(self.classifier, nearest, wait=False)
        documents = self.classifier.reading(lambda: list(Corpus(self.classifier).fetch(similarity)))
        documents.sort(key=lambda document: -similarity[document.number])
        return [
            Similar(each.id, each.text[:_SIMILAR_CHARACTERS], list(each.categories), similarity[each.number])
            for each in documents[:_SIMILAR]
        ]


def open_sorter(classifier: Classifier, *, wait: bool = True) -> Sorter:
    return with_model(classifier, lambda ref: Sorter(classifier, ref), wait=wait)


def classify(
    classifier: Classifier,
    documents: Sequence[Document],
    *,
    top: int = 5,
    wait: bool = True,
    explain: bool = False,
    examples: bool = True,
) -> list[Result]:
    """With `examples` off, an explanation holds nothing of the stored documents."""
    for document in documents:
        check_length(document.text)

    def answer(ref: ModelRef) -> list[Result]:
        sorter = Sorter(classifier, ref)
        results = sorter.classify(documents, top)
        for document, result in zip(documents, results, strict=True) if explain else ():
            sorter.explain(document.text, result, examples=examples)
        sorter.follow_renames(results)
        return results

    return with_model(classifier, answer, wait=wait)


def defer_to_people(classifier: Classifier, documents: Sequence[Document], results: Sequence[Result]) -> None:
    """Give each text that a person has categorised their answer, unless they gave it two different ones."""
    keys = document_keys(documents)
    answers: dict[int, tuple[str, ...] | None] = {}
    for stored in classifier.reading(lambda: list(Corpus(classifier).with_keys(keys))):
        if stored.categories:
            earlier = answers.setdefault(stored.text_key, stored.categories)
            if earlier and set(earlier) != set(stored.categories):
                answers[stored.text_key] = None
    for key, result in zip(keys, results, strict=True) if answers else ():
        if names := answers.get(key):
            result.verdict, result.reason, result.source = "sure", None, "person"
            result.categories, result.ranking = list(names), [Ranked(name, 1.0) for name in names]


def current_report(classifier: Classifier, *, wait: bool = True) -> Report:
    report = None
    if pinned := classifier.head.pinned_model:
        with suppress(ModelLost):  # one that was carried in has a report, though it has no study
            report = load_report(classifier, pinned)
    report = report or with_findings(classifier, lambda ref: load_report(classifier, ref), wait=wait)
    if pinned and report.model != pinned.number:
        note = f"Model {pinned.number} answers, but its report is lost. This one is of model {report.model}."
        report.notes = [note, *report.notes]
    report.advice = advise(report, classifier.head)
    return report


def final_report(classifier: Classifier) -> Report | None:
    """The report once the final model covers every change so far, or None while that is being trained."""
    while ref := train_now(classifier):
        try:
            report = load_report(classifier, ref)
        except ModelLost as lost:
            discard(classifier, lost)
        else:
            report.advice = advise(report, classifier.head)
            return report
    return None


def evaluate(classifier: Classifier, tests: Sequence[Document], skipped: Sequence[Problem] = ()) -> Report:
    """The report on test documents, none of which is stored."""
    from ..engine.diagnostics import evaluation
    from ..engine.examples import Examples

    sorter = open_sorter(classifier)
    spellings = {category_key(name): name for name in sorter.model.categories}

    def spelled(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(spellings.setdefault(category_key(name), name) for name in names))

    if not any(test.categories for test in tests):
        raise Invalid("No test document has a category to compare with. Name the column that holds it.")
    tokens = ready_tokens(tests)
    examples = Examples([test.text for test in tests], [spelled(test.categories) for test in tests], tokens)
    report = stamped(evaluation.evaluate(sorter.model, examples, sorter.encode), classifier.head, sorter.ref)
    keys = document_keys(tests)
    learnt = {each.text_key for each in Corpus(classifier).with_keys(keys) if each.categories}
    if seen := sum(key in learnt for key in keys):
        report.notes.append(
            f"{seen:,} of the test texts are also among the examples, which flatters the figures."
        )
    if skipped:
        first = skipped[0]
        report.notes.append(f"Rows left out: {len(skipped):,}. The first is row {first.row}: {first.reason}")
    return report
