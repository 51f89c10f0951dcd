"""What a spot check says: the model's answers beside the person's, and the shares that follow from them."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from ...errors import Damaged
from ...records.checks import FEWEST_ANSWERS, CheckFigures, Estimate
from ...records.documents import NONE
from ...records.results import Verdict
from ...repository.checks import Drawn, load_sample
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.head import CheckRef, Head
from ...repository.segments import Stored


class Pair(NamedTuple):
    """Two answers to one text, by the names that categories have now. No categories means none."""

    id: str
    row: int | None  # its position among the file's rows, from 0
    verdict: Verdict
    predicted: tuple[str, ...]
    actual: tuple[str, ...]
    right: bool  # an answer whose category has been deleted since stays as wrong as it was


class Check(NamedTuple):
    """A spot check as it stands, without the documents that have been deleted or rewritten since."""

    ref: CheckRef
    documents: list[Stored]  # in the order in which to ask
    answers: dict[str, tuple[str, ...]]  # by a document's id
    pairs: list[Pair]
    figures: CheckFigures


def checks_of(head: Head) -> list[CheckRef]:
    """Newest first."""
    return sorted(head.memory.checks.values(), key=lambda ref: -ref.created)


def open_check(classifier: Classifier, ref: CheckRef) -> Check:
    def read() -> Check:
        sample, taxonomy = load_sample(classifier, ref), classifier.head.taxonomy
        documents = living_documents(Corpus(classifier), sample.drawn)
        drawn = [each for each in sample.drawn if each.id in documents]
        labels = {id: taxonomy.living(each.label) for id, each in sample.answers.items() if id in documents}
        answers = {
            id: () if label == NONE else taxonomy.names(label) for id, label in labels.items() if label
        }
        pairs = list(_pairs(classifier.head, drawn, answers))
        return Check(ref, list(documents.values()), answers, pairs, _figures(ref, len(drawn), pairs))

    return classifier.objects.get(
        (classifier.head.incarnation, "opened check", ref.id),
        (classifier.head.revision, ref.key),
        lambda: classifier.reading(read),
        lambda check: sum(each.size + 500 for each in check.documents) + 500,
    )


def latest_check(classifier: Classifier) -> Check | None:
    """The newest that has enough answers to be reported. A damaged one must not hide the rest of a page."""
    for ref in checks_of(classifier.head):
        with suppress(Damaged):
            check = open_check(classifier, ref) if ref.answered >= FEWEST_ANSWERS else None
            if check and check.figures.answered >= FEWEST_ANSWERS:
                return check
    return None


def living_documents(corpus: Corpus, drawn: Sequence[Drawn]) -> dict[str, Stored]:
    """By id and in the order drawn, those that still have the text that the model answered."""
    found = {(each.id, each.text_key): each for each in corpus.with_ids(each.id for each in drawn)}
    return {each.id: found[key] for each in drawn if (key := (each.id, each.text_key)) in found}


def estimate(hits: int, total: int) -> Estimate:
    """A share, with Wilson's interval.

    The continuity correction of half a text keeps its coverage at 95% for shares near 0 and 1 too.
    """
    import numpy as np

    from ...engine.decisions.thresholds import wilson_bound

    low = float(wilson_bound(np.array(hits - 0.5), np.array(total), -1.96)) if hits else 0.0
    high = float(wilson_bound(np.array(hits + 0.5), np.array(total), 1.96)) if hits < total else 1.0
    return Estimate(round(hits / total, 4) if total else None, round(low, 4), round(high, 4))


def _pairs(head: Head, drawn: Sequence[Drawn], answers: dict[str, tuple[str, ...]]) -> Iterator[Pair]:
    """A file's repeated text is asked once. Its later rows count only as the person reaches them.

    Otherwise stopping early would favour the texts that repeat.
    """
    taxonomy, seen, reached = head.taxonomy, set(), True
    for each in drawn:
        reached = reached and each.id in answers
        if each.id in answers and (reached or each.id not in seen):
            predicted, actual = taxonomy.names(taxonomy.living(each.category_ids)), answers[each.id]
            right = set(predicted) == set(actual) and all(map(taxonomy.follow, each.category_ids))
            yield Pair(each.id, each.row, each.verdict, predicted, actual, right)
        seen.add(each.id)


def _figures(ref: CheckRef, size: int, pairs: Sequence[Pair]) -> CheckFigures:
    sure = [pair for pair in pairs if pair.verdict == "sure"]
    return CheckFigures(
        id=ref.id,
        created=ref.created,
        file=ref.file,
        population=ref.population,
        model=ref.model,
        size=size,
        answered=len(pairs),
        accuracy=estimate(sum(pair.right for pair in pairs), len(pairs)),
        sure_right=estimate(sum(pair.right for pair in sure), len(sure)),
        sure_share=estimate(len(sure), len(pairs)),
        none_share=estimate(sum(not pair.actual for pair in pairs), len(pairs)),
    )
