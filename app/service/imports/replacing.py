"""Taking back what the earlier versions of a file have added, and its new version lacks."""

from msgspec.structs import replace

from ...records.documents import label_fields
from ...repository.files import RowTexts, present_files
from ...repository.head import FileRef
from ...repository.receipts import load_receipt, numbers_in
from ...repository.segments import Stored
from .intake import Intake


def withdraw(intake: Intake, new: FileRef, *, labels: bool) -> None:
    """Their `labels` go only if it is the very same file, read with other choices. People's work stays."""
    draft, files = intake.draft, intake.draft.head.memory.files
    versions = {version: ref.stamp for version, ref in files.items() if ref.id == new.id}
    stamps, needed = set(versions.values()), {*intake.met, *intake.met_text, *intake.replaced}
    stored = draft.corpus.numbers(None if labels else lambda label: not label)
    left = [
        each
        for each in draft.corpus.fetch(set(stored.tolist()) - needed)
        if each.labelled in stamps and not each.checked
    ]
    if not left:
        return
    others = (each for each in draft.head.journal if each.kind == "import" and each.id not in versions)
    met = numbers_in(load_receipt(draft.classifier, each).met for each in others if not each.undone)
    left = [each for each in left if each.number not in met]
    rows = RowTexts(draft.classifier, present_files([*files.values(), new]))
    numbers = {each.number for each in left}
    staying = {
        each.text_key for each in draft.with_texts({it.text_key for it in left}) if each.number not in numbers
    }
    for each in left:
        has_rows = rows.has_own(each) or (rows.in_files(each) and each.text_key not in staying)
        if has_rows or (each.written not in stamps and each.text_key not in staying):
            staying.add(each.text_key)
            if each.label:
                intake.withdraw(each, _unlabelled(each, draft.stamp))
        else:
            intake.withdraw(each, None)
    _drop_their_categories(intake, left, stamps)


def _unlabelled(document: Stored, stamp: int) -> Stored:
    return replace(document, **label_fields(()), labelled=stamp)


def _drop_their_categories(intake: Intake, withdrawn: list[Stored], stamps: set[int]) -> None:
    """Those that an earlier version made, such as a misspelt one, if they are empty and undescribed."""
    draft = intake.draft
    for identity in {name for each in withdrawn for name in each.category_ids} & draft.empty_categories():
        made = any(stamp in stamps for stamp, _ in draft.head.category_history.get(identity, ()))
        if made and not draft.taxonomy.categories[identity].description:
            draft.taxonomy.remove(identity)
