"""A person's answers to a spot check. Each is kept with the check, and also labels its document."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ...errors import Invalid
from ...records.documents import NONE, label_fields
from ...records.imports import EXPORT_ID_COLUMN, ReadOptions
from ...repository.checks import Answer, find_check, load_sample, store_part, with_check, without_checks
from ...repository.classifier import Classifier
from ...repository.draft import Draft, write
from ...repository.segments import Stored
from .figures import living_documents

if TYPE_CHECKING:
    from ...ingest.sources import Source


def answer_check(classifier: Classifier, id: str, given: Mapping[str, Sequence[str] | None]) -> list[str]:
    """Store answers by document: no categories for “none of these”, and None to take an answer back.

    Returns the documents that have dropped out of the check, whose answers are passed over.
    """

    def edit(draft: Draft) -> list[str]:
        ref = find_check(draft.head, id)
        sample = load_sample(classifier, ref)
        if strangers := given.keys() - {each.id for each in sample.drawn}:
            raise Invalid(
                f"The document “{min(strangers)[:200]}” is not in this spot check, and nothing was saved. "
                "Answer only the documents that it drew."
            )
        documents = living_documents(draft.corpus, [each for each in sample.drawn if each.id in given])
        answers, arrivals = dict(sample.answers), draft.head.arrivals()
        for old in documents.values():
            earlier = answers.pop(old.id, None)
            if (names := given[old.id]) is not None:
                label = draft.label(names or NONE)
                answers[old.id] = Answer(label, earlier.before if earlier else old.label, draft.stamp)
                if earlier and earlier.label == label and not earlier.is_outdated(arrivals):
                    answers[old.id] = earlier
                draft.put(old, replace(draft.labelled(old, label), sampled=True))
            elif earlier:
                draft.put(old, _taken_back(draft, old, earlier))
        draft.drop_categories_made_for(each for each in documents.values() if given[each.id] is None)
        if answers != sample.answers:
            key = store_part(classifier, replace(sample, answers=answers))
            draft.head = with_check(draft.head, replace(ref, key=key, answered=len(answers)))
        return [each for each in given if each not in documents]

    return write(classifier, edit)


def answers_in_sheet(classifier: Classifier, sources: Sequence["Source"]) -> dict[str, tuple[str, ...]]:
    """From an exported sheet of a check's documents. A row whose category is blank has not been answered."""
    from ..imports.readings import open_readings

    readings = open_readings(
        classifier, sources, ReadOptions(id_column=EXPORT_ID_COLUMN), "teach", guess=True
    )
    documents = (each for reading in readings for batch in reading.batches() for each in batch.documents)
    return {each.id: each.categories for each in documents if each.id and each.categories}


def delete_check(classifier: Classifier, id: str) -> None:
    """Its figures go. Its documents keep the categories that they were given."""
    classifier.update(lambda head: without_checks(head, [find_check(head, id).id]))


def _taken_back(draft: Draft, document: Stored, answer: Answer) -> Stored:
    """A label that someone has given it since stays."""
    if set(document.label) == set(draft.taxonomy.living(answer.label)):
        before = label_fields(draft.taxonomy.living(answer.before))
        document = replace(document, **before, checked=False, labelled=draft.stamp)
    return replace(document, sampled=False)
