"""Storing the rows and the spot checks of an exported classifier anew, so that no key in it is trusted."""

import io

from msgspec.structs import replace

from ...errors import TooLarge
from ...records import limits
from ...records.ids import new_id
from ...repository.checks import store_part
from ...repository.draft import Draft
from ...repository.files import counted_files, new_file_key, store_rows
from ...repository.head import CheckRef, FileRef
from ...repository.sealing import put_file
from ..manifests import CarriedFile, Manifest
from .filing import check_room, new_content_key, same_rows


def imported_files(draft: Draft, carried: list[CarriedFile], first_row: int) -> dict[str, FileRef]:
    """Those that the classifier does not have already."""
    classifier, files = draft.classifier, dict[str, FileRef]()
    if sum(len(each.rows.keys) for each in carried) > limits.KEPT_ROWS:
        raise TooLarge(f"An exported classifier can have at most {limits.KEPT_ROWS:,} rows.")
    present, taken = counted_files(draft.head), {each.id for each in draft.head.memory.files.values()}
    for each in carried:
        if any(ref.id == each.id for ref in present) or same_rows(
            classifier, present, each.fingerprint, each.rows
        ):
            continue
        ref = FileRef(
            id=new_id() if each.id in taken else each.id,
            name=each.name,
            created=each.created,
            stamp=draft.stamp,
            kept=each.kept,
            key=store_rows(classifier, new_file_key(classifier), each.rows),
            rows=len(each.rows.keys),
            first_row=first_row,
            content=new_content_key(classifier) if each.content and each.rows.original else None,
            size=len(each.content),
            sender=classifier.caller.seat,
            fingerprint=each.fingerprint,
        )
        if ref.content:
            put_file(classifier.store, ref.content, io.BytesIO(each.content))
        files[new_id()], first_row = ref, first_row + ref.rows
        taken.add(ref.id)
    check_room(draft.head, list(files.values()))
    return files


def imported_checks(draft: Draft, manifest: Manifest) -> dict[str, CheckRef]:
    classifier, checks = draft.classifier, {}
    for id, ref in manifest.memory.checks.items():
        if sample := manifest.checks.get(id):
            stamped = sample.with_each_answer(lambda answer: replace(answer, stamp=draft.stamp))
            checks[id] = replace(
                ref,
                id=id,
                key=store_part(classifier, stamped),
                job=None,
                frame=store_part(classifier, manifest.frames[id]) if id in manifest.frames else None,
                first_new=classifier.head.next_number,
            )
    return checks
