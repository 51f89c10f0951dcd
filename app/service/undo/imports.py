"""Undoing an import. A document stays if a person has worked on it, or a later import has the same row."""

from functools import cache

from msgspec.structs import replace

from ...formats.documents import with_stamps
from ...records.documents import label_fields
from ...repository.draft import Draft
from ...repository.fingerprints import content_key
from ...repository.head import ChangeRef
from ...repository.receipts import Receipt, load_receipt, numbers_in
from ...repository.segments import Stored
from .documents import Reversal


def take_back_import(draft: Draft, ref: ChangeRef, receipt: Receipt) -> int:
    """Returns how many of its documents stay. Those that stayed only for this import's sake go too."""
    imports = [each for each in draft.head.journal if each.kind == "import"]
    load = cache(
        lambda key: load_receipt(draft.classifier, next(each for each in imports if each.key == key))
    )

    def reversal(of: ChangeRef) -> _ImportReversal:
        later = [each for each in imports[imports.index(of) + 1 :] if not each.undone and each != ref]
        return _ImportReversal(draft, load(of.key), [load(each.key) for each in later])

    own, met = reversal(ref), numbers_in([receipt.met, receipt.met_text])
    undone = [reversal(each) for each in reversed(imports[: imports.index(ref)]) if each.undone and met]
    numbers = {*range(receipt.first, receipt.stop), *receipt.earlier, *(met if undone else ())}
    kept = 0
    for document in draft.corpus.fetch(numbers):
        left = own.taken_back(document)
        kept += bool(left and receipt.touches(left.number) and own.keeps_later_work(left))
        for each in undone if document.number in met else ():
            left = left and each.taken_back(left)
        draft.put(document, left, erasing=not receipt.copied)
    own.restore_all()  # what went when it took the place of an earlier import
    own.wording_back()
    for each in (own, *undone):
        each.drop_unused_categories()
    return kept


class _ImportReversal(Reversal):
    def __init__(self, draft: Draft, receipt: Receipt, later: list[Receipt]) -> None:
        super().__init__(draft, receipt)
        self._needed = numbers_in(each.met for each in later)
        self._text_needed = numbers_in(each.met_text for each in later)
        self._predecessors = cache(draft.taxonomy.predecessors)

    def taken_back(self, document: Stored) -> Stored | None:
        number, stamp = document.number, self.receipt.stamp
        if number in self._needed or not self.receipt.touches(number):
            return document
        stamped = with_stamps(document, stamp, self.receipt.earlier.get(number), self._predecessors)
        if number in self.receipt.earlier:
            return self.reverted(stamped, text=number not in self._text_needed)
        if (stamped.written, stamped.labelled) != (stamp, stamp):
            return document
        if number in self._text_needed:
            origin = content_key(document.text_key, ())
            return replace(
                document, **label_fields(()), origin=origin, origins=(), posted=document.posted or 0
            )
        return None
