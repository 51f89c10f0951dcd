"""Each coder's answers side by side: to settle where they differ, and as a sheet for other programs."""

from typing import IO, TYPE_CHECKING

from ...errors import Forbidden
from ...records.checks import CoderAnswer, Disagreement
from ...records.documents import NONE
from ...records.imports import EXPORT_ID_COLUMN, EXPORT_LABELLER_COLUMN, EXPORT_TONES_COLUMN
from ...records.tones import spell_tones
from ...repository.checks import Answer
from ...repository.classifier import Classifier
from .reading import Check, checks_of, open_check

if TYPE_CHECKING:
    from ...export.sheets import Format


def disagreements(classifier: Classifier, check: Check) -> list[Disagreement]:
    """In the order of the draw, the texts that need settling and those that have been settled."""
    panel, names = check.panel, check.panel.names()
    panel.require_sight(classifier.caller)
    found = []
    for document in check.documents:
        id, answer = document.id, panel.sample.answers.get(document.id)
        is_open = panel.is_disputed(id) or panel.needs_look(id) or id in check.untoned
        if panel.counted[id] and (is_open or (answer and answer.settled)):
            found.append(
                Disagreement(
                    id=id,
                    text=document.text,
                    fields=document.fields or {},
                    answers=[
                        CoderAnswer(names[coder], panel.spelled(each), panel.spelled_tones(each))
                        for coder, each in panel.counted[id].items()
                    ],
                    categories=panel.spelled(answer),
                    by=answer.by if answer else None,
                    outdated=panel.needs_look(id),
                    tones=check.tones[id] if answer else {},
                    untoned=id in check.untoned,
                )
            )
    return found


def write_answers(classifier: Classifier, check: Check, out: IO[bytes], format: "Format") -> None:
    """A row for each text that waits for no coder. The model's answer comes once the text is settled."""
    from ...export.documents import categories_cell
    from ...export.sheets import write_sheet

    head, panel, names = classifier.head, check.panel, check.panel.names()
    panel.require_sight(classifier.caller)

    def cell(answer: Answer | None) -> str:
        label = panel.label(answer) if answer else ()
        return categories_cell(head.taxonomy.spelled(label), head.multi_label)

    texts, rows = {each.id: each.text for each in check.documents}, []
    for drawn in check.complete:
        answer = panel.sample.answers.get(drawn.id)
        own = [cell(panel.counted[drawn.id].get(coder)) for coder in names]
        model = Answer(drawn.category_ids or NONE, ()) if answer and drawn.verdict else None
        rows.append([drawn.id, texts[drawn.id], cell(answer), answer.by if answer else "", *own, cell(model)])
        if head.settings.tone:
            tones = (panel.spelled_tones(panel.counted[drawn.id].get(coder)) for coder in names)
            rows[-1] += map(spell_tones, [check.tones[drawn.id], *tones])
    columns = [EXPORT_ID_COLUMN, "text", "categories" if head.multi_label else "category"]
    columns += [EXPORT_LABELLER_COLUMN, *(f"coder:{name}" for name in names.values()), "model"]
    if head.settings.tone:
        columns += [EXPORT_TONES_COLUMN, *(f"tones:{name}" for name in names.values())]
    write_sheet(out, format, columns, rows)


def refuse_hidden_answers(classifier: Classifier) -> None:
    """An exported classifier has every coder's answers, and to leave some out would lose them."""
    refs = (ref for ref in checks_of(classifier.head) if ref.coders > 1 and not ref.closed)
    if classifier.caller.key and any(open_check(classifier, ref).figures.withheld for ref in refs):
        raise Forbidden(
            "The export would show other coders' answers to a spot check that this key can still answer. "
            "Answer it first, or ask the owner for the export."
        )
