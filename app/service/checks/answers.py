"""People's answers to a spot check. Each is kept with the check. Their common word labels the document."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ...errors import Conflict
from ...records.checks import Said
from ...records.imports import EXPORT_ID_COLUMN, ReadOptions
from ...repository.checks import find_check, without_checks
from ...repository.classifier import Classifier
from ...repository.draft import Draft, write
from ..labelling import Refusal
from .sitting import Given, Sitting

if TYPE_CHECKING:
    from ...ingest.sources import Source


def answer_check(classifier: Classifier, id: str, given: Given) -> list[Refusal]:
    """Store the caller's own answers. Returns those that were passed over."""

    def edit(draft: Draft) -> list[Refusal]:
        sitting = Sitting(draft, id)
        answers = sitting.read(given)
        if sitting.ref.coders > 1:
            sitting.code(answers)
        else:
            for document, answer in answers.items():
                sitting.label(document, answer)
        return sitting.store()

    return write(classifier, edit)


def settle_check(classifier: Classifier, id: str, given: Given) -> list[Refusal]:
    """Say what texts are, in sight of their coders' answers. Those stay as they were given."""

    def edit(draft: Draft) -> list[Refusal]:
        sitting = Sitting(draft, id)
        panel, reopened = sitting.panel(), []
        panel.require_sight(classifier.caller)
        for document, answer in sitting.read(given).items():
            if not panel.is_complete(document):
                sitting.refused.append(Refusal(document, "Not all its coders have answered it yet."))
            elif answer is None:
                reopened.append(document)
            elif not sitting.repeats(sitting.sample.answers.get(document), answer):
                sitting.label(document, replace(answer, settled=True))
        sitting.follow_coders(reopened)
        return sitting.store()

    return write(classifier, edit)


def close_check(classifier: Classifier, id: str) -> None:
    """Wait for no more coders. Each text that has an answer is complete with those that it has."""

    def edit(draft: Draft) -> None:
        sitting = Sitting(draft, id)
        if sitting.ref.coders == 1:
            raise Conflict("This spot check has one coder, so it waits for nobody and needs no closing.")
        sitting.ref = replace(sitting.ref, closed=True)
        sitting.follow_coders(sitting.documents.keys() - sitting.sample.answers.keys())
        sitting.store()

    write(classifier, edit)


def answers_in_sheet(classifier: Classifier, sources: Sequence["Source"], column: str | None = None) -> Given:
    """From an exported sheet of a check's documents. A row whose category is blank has not been answered."""
    from ..imports.readings import open_readings

    options = ReadOptions(id_column=EXPORT_ID_COLUMN, category_columns=(column,) if column else None)
    readings = open_readings(classifier, sources, options, "teach", guess=True)
    documents = (each for reading in readings for batch in reading.batches() for each in batch.documents)
    return {each.id: Said(each.categories, each.tones) for each in documents if each.id and each.categories}


def delete_check(classifier: Classifier, id: str) -> None:
    """Its figures go. Its documents keep the categories that they were given."""
    classifier.update(lambda head: without_checks(head, [find_check(head, id).id]))
