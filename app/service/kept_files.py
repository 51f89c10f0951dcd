"""Deleting a kept file."""

from ..repository.classifier import Classifier
from ..repository.files import RowTexts, counted_files, find_file, with_files
from ..repository.fingerprints import as_array
from ..repository.head import ChangeRef
from ..repository.receipts import Recording, write_undoably
from ..repository.segments import Stored
from ..repository.texts import stored_texts


def delete_file(classifier: Classifier, id: str) -> ChangeRef | None:
    """Its texts go with it, but for those that have a label, and those that other rows have too."""

    def edit(change: Recording) -> None:
        draft, head = change.draft, change.draft.head
        ref, texts = find_file(head, id), stored_texts(classifier)
        change.name = f"Deleted the file {ref.name}"
        draft.head = with_files(head, {key: each for key, each in head.memory.files.items() if each.id != id})
        own, others = RowTexts(classifier, [ref]), RowTexts(classifier, counted_files(draft.head))
        places = texts.follow(own.keys)
        going, spared = list[Stored](), list[Stored]()
        for each in draft.corpus.with_keys(texts.keys[places[places >= 0]].tolist()):
            stays = each.label or others.in_files(each) or others.has_own(each)
            (spared if stays else going).append(each)
        for each in going:
            change.documents += 1
            draft.put(each, None, erasing=False)  # another file may have the same texts
        change.receipt.segments = head.segments
        change.receipt.gone, change.receipt.spared = (
            as_array(each.number for each in documents).tobytes() for documents in (going, spared)
        )

    return write_undoably(classifier, "delete_file", edit)
