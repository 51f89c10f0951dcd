"""A person's correction of one text, which can be undone."""

from msgspec.structs import replace

from ..errors import NotFound
from ..records.documents import Document
from ..repository.classifier import Classifier
from ..repository.draft import Draft, write
from ..repository.files import RowTexts
from ..repository.head import ChangeRef, Head
from ..repository.receipts import Recording, load_receipt, write_undoably
from ..repository.segments import Stored
from .documents import check_document, put_document
from .undo.documents import Reversal


def correct_text(classifier: Classifier, document: Document) -> tuple[Stored, ChangeRef]:
    """Every stored copy of the text takes the document's label. A new text becomes an example."""
    check_document(document)
    saved: list[Stored] = []

    def edit(change: Recording) -> None:
        def note(old: Stored | None, new: Stored | None) -> None:
            if old:
                change.receipt.replaced.append(old)
            elif new:
                change.receipt.first, change.receipt.stop = new.number, new.number + 1

        change.name, change.documents, change.draft.on_put = "Corrected a text", 1, note
        saved.append(put_document(change.draft, replace(document, id=None))[0])

    ref = write_undoably(classifier, "correct", edit)
    assert ref is not None
    return saved[-1], ref


def undo_correction(classifier: Classifier, id: str) -> bool:
    """False if the text has been worked on since, and keeps that. A category that was made for it goes."""
    receipt = load_receipt(classifier, _find(classifier.head, id))

    def edit(draft: Draft) -> bool:
        ref, reversal = _find(draft.head, id), Reversal(draft, receipt)
        kept = reversal.revert_all()
        newer = [each for each in draft.head.memory.files.values() if each.key and each.stamp > receipt.stamp]
        newer_rows = RowTexts(classifier, newer)
        for added in draft.corpus.fetch(range(receipt.first, receipt.stop)):
            if not added.written == added.labelled == receipt.stamp:
                kept += 1
            elif newer_rows.in_files(added):  # a file that came since needs the text
                draft.put(added, replace(draft.labelled(added, ()), checked=False))
            else:
                draft.put(added, None, erasing=False)  # a sorted file may go on showing it
        reversal.drop_unused_categories()
        draft.head = replace(draft.head, journal=tuple(each for each in draft.head.journal if each != ref))
        return not kept

    return write(classifier, edit)


def _find(head: Head, id: str) -> ChangeRef:
    for ref in head.journal:
        if ref.id == id and ref.kind == "correct":
            return ref
    raise NotFound("This correction has been undone already, or is too old. Correct the text again instead.")
