"""What a spot check says: the model's answers beside the person's, and the shares that follow from them."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...errors import Damaged
from ...records.checks import FEWEST_ANSWERS, CheckFigures, Estimate
from ...records.documents import NONE
from ...records.results import Verdict
from ...records.taxonomy import Taxonomy
from ...repository.checks import Drawn, load_sample
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.head import CheckRef, Head
from ...repository.segments import Stored

_LEAST_WORTH = 1e-12


class Check(NamedTuple):
    """A spot check as it stands, without the documents that have been deleted or rewritten since."""

    ref: CheckRef
    documents: list[Stored]  # in the order in which to ask
    answers: dict[str, tuple[str, ...]]  # by a document's id, with today's names. No categories means none
    outdated: set[str]  # the ids of those that were answered before the categories changed
    answered: list[Drawn]
    elapsed: float  # the time of the draw up to which it has been answered
    figures: CheckFigures

    def worths(self) -> list[float]:
        """What each row of an answered text says of the texts that were not drawn, in draws.

        A text with many rows was all but certain to be drawn, and so says little of them.
        """
        return [
            max(
                _draws(each, self.elapsed) / each.rows * math.exp((1 - each.rows) * self.elapsed),
                _LEAST_WORTH,
            )
            for each in self.answered
        ]


class _Pair(NamedTuple):
    """The model's answer and the person's, to one text."""

    verdict: Verdict
    right: bool  # an answer whose category has been deleted since stays as wrong as it was
    fits_none: bool
    draws: float


def checks_of(head: Head) -> list[CheckRef]:
    """Newest first."""
    return sorted(head.memory.checks.values(), key=lambda ref: -ref.created)


def open_check(classifier: Classifier, ref: CheckRef) -> Check:
    return classifier.objects.get(
        (classifier.head.incarnation, "opened check", ref.id),
        (classifier.head.revision, ref.key),
        lambda: classifier.reading(lambda: _read(classifier, ref)),
        lambda check: sum(each.size + 500 for each in check.documents) + 500,
    )


def latest_check(classifier: Classifier) -> Check | None:
    """The newest that has enough answers to be reported. A damaged one must not hide the rest of a page."""
    for ref in checks_of(classifier.head):
        with suppress(Damaged):
            check = open_check(classifier, ref) if ref.answered >= FEWEST_ANSWERS else None
            if check and len({*check.answers, *check.outdated}) >= FEWEST_ANSWERS:
                return check
    return None


def living_documents(corpus: Corpus, drawn: Sequence[Drawn]) -> dict[str, Stored]:
    """By id and in the order drawn, those that still have the text that the model answered."""
    found = {each.id: each for each in corpus.with_ids(each.id for each in drawn)}
    return {
        each.id: document
        for each in drawn
        if (document := found.get(each.id))
        and (document.text_key == each.text_key or document.bare_key == (each.bare_key or each.text_key))
    }


def estimate(hits: float, total: float) -> Estimate:
    """A share, with its 95% interval."""
    import numpy as np

    from ...engine.diagnostics.prevalence import wilson_interval

    low, high = (round(float(each), 4) for each in wilson_interval(np.array(hits), np.array(total)))
    return Estimate(round(hits / total, 4) if total else None, low, high)


def _read(classifier: Classifier, ref: CheckRef) -> Check:
    sample, head = load_sample(classifier, ref), classifier.head
    taxonomy, arrivals = head.taxonomy, head.arrivals()
    documents = living_documents(Corpus(classifier), sample.drawn)
    given = {id: each for id, each in sample.answers.items() if id in documents}
    labels = {id: taxonomy.living(each.label) for id, each in given.items()}
    answers = {id: () if label == NONE else taxonomy.names(label) for id, label in labels.items() if label}
    outdated = {id for id, each in given.items() if not labels[id] or each.is_outdated(arrivals)}
    drawn = [each for each in sample.drawn if each.id in documents]
    answered = [each for each in drawn if each.id in answers]
    elapsed = drawn[len(answered) - 1].time if answered else 0
    pairs = [
        _pair(taxonomy, each, each.verdict, answers[each.id], elapsed) for each in answered if each.verdict
    ]
    sure = [pair for pair in pairs if pair.verdict == "sure"]
    figures = CheckFigures(
        id=ref.id,
        created=ref.created,
        file=ref.file,
        file_id=ref.file_id,
        population=ref.population,
        model=ref.model,
        size=len(drawn),
        answered=len(answered),
        outdated=len(outdated),
        accuracy=_share(pairs, lambda pair: pair.right),
        sure_right=_share(sure, lambda pair: pair.right),
        sure_share=_share(pairs, lambda pair: pair.verdict == "sure"),
        none_share=_share(pairs, lambda pair: pair.fits_none),
    )
    return Check(ref, list(documents.values()), answers, outdated, answered, elapsed, figures)


def _pair(
    taxonomy: Taxonomy, drawn: Drawn, verdict: Verdict, actual: tuple[str, ...], elapsed: float
) -> _Pair:
    predicted = taxonomy.names(taxonomy.living(drawn.category_ids))
    right = set(predicted) == set(actual) and all(map(taxonomy.follow, drawn.category_ids))
    return _Pair(verdict, right, not actual, _draws(drawn, elapsed))


def _draws(drawn: Drawn, elapsed: float) -> float:
    """How many of a drawn text's rows have come up by then, on average."""
    if drawn.rows == 1 or not elapsed:
        return 1
    return drawn.rows * math.expm1(-elapsed) / math.expm1(-drawn.rows * elapsed)


def _share(pairs: Sequence[_Pair], test: Callable[[_Pair], bool]) -> Estimate:
    return estimate(sum(pair.draws for pair in pairs if test(pair)), sum(pair.draws for pair in pairs))
