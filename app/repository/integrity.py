"""Checking every object of a store against its checksum, and repairing what can be repaired."""

import tempfile
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from ..errors import Damaged, NotFound, Unavailable
from ..formats.segments import is_unpaged
from ..records.settings import CLASSIFIER_ID
from ..stores.protocol import Store
from . import erasures, models, pages
from .cache import Cache
from .catalog import Catalog
from .checks import without_checks
from .classifier import Classifier, no_classifier
from .files import with_files
from .head import Head, SegmentRef
from .head_copies import keep_copy, load_copy
from .lifecycle import replace_head
from .ownership import COPIES, HEADS, is_foreign, own_copy, own_entries, possible_ids
from .rebuilding import rebuilt_head, recounted
from .sealing import get_file, get_sealed, seal
from .segment_objects import SUPERSEDED, salvage, stored_bytes, write_segment
from .segments import Segment

_FILES = ("-bytes", "/result")  # how the keys of people's own files end


class Finding(Struct):
    object: str
    remedy: str  # what a repair does about it
    repaired: bool


def verify_store(catalog: Catalog, *, repair: bool) -> list[Finding]:
    store, findings = catalog.store, []
    ids = {entry.key.split("/")[1] for entry in own_entries(store, "data/")}
    ids |= possible_ids(store, HEADS) | possible_ids(store, COPIES)
    for id in sorted(ids | catalog.declared.keys()):
        with suppress(NotFound):
            findings += verify_classifier(catalog, id, repair=repair)
    for area in ("access/", "cleanup/"):
        findings += _verify_disposable(store, area, "It is removed, and made afresh when needed.", repair)
    return findings


def verify_classifier(catalog: Catalog, id: str, *, repair: bool) -> list[Finding]:
    """Everything is read afresh from the store, not from what this process has cached."""
    if not CLASSIFIER_ID.fullmatch(id):
        raise no_classifier(id)
    store, id = catalog.store_for(id), id.lower()
    findings, rebuilt = [], False
    try:
        Classifier(store, id, Cache(1), Cache(1))
    except Damaged:
        head, from_copy = rebuilt_head(store, id)
        remedy = (
            "It is rebuilt from its copy and the segments."
            if from_copy
            else "It is rebuilt from the segments. Its settings, keys and pin are lost, and documents that "
            "were deleted lately may come back."
        )
        findings.append(Finding(HEADS + id, remedy, repair))
        if not repair:
            return findings
        replace_head(store, head)
        rebuilt = True
    except Unavailable as error:
        if "object" not in error.facts:
            raise
        return [Finding(HEADS + id, error.detail, repaired=False)]
    classifier = Classifier(store, id, Cache(catalog.objects.max_bytes), Cache(1))
    if classifier.head.deleted:
        raise no_classifier(id)
    findings += _verify_segments(classifier, repair, recount=rebuilt)
    findings += _verify_models(classifier, repair)
    findings += _verify_rules(classifier, repair)
    findings += _verify_receipts(classifier, repair)
    findings += _verify_samples(classifier, repair)
    findings += _verify_frames(classifier, repair)
    findings += _verify_files(classifier, repair)
    findings += _verify_disposable(
        store, f"tmp/{id}/", "The job or upload that needs it is given up.", repair
    )
    findings += _verify_copy(classifier, repair)
    return findings


def _verify_segments(classifier: Classifier, repair: bool, *, recount: bool) -> list[Finding]:
    findings, mended = [], dict[SegmentRef, list[SegmentRef]]()
    for ref in [ref for ref in classifier.head.segments if not _is_whole(classifier, ref)]:
        try:
            segment, lost = salvage(classifier, ref)
        except Damaged:
            remedy = "It is dropped. Its documents are lost, and those that it replaced or deleted come back."
            mended[ref], lost = [], True
        else:
            documents, _ = segment.readable_documents()
            remedy = "It is written again. No document is lost."
            if lost:
                remedy = f"Documents are lost. Those that can still be read ({len(documents):,}) are kept."
            if repair:
                mended[ref] = [write_segment(classifier, documents, segment.superseded.tolist())]
        recount |= lost
        findings.append(Finding(ref.key, remedy, repair))
        if not repair and classifier.damage.get(ref.key) != lost:
            classifier.note_damage(ref.key, lost=lost)

    def change(head: Head) -> Head:
        segments = tuple(new for ref in head.segments for new in mended.get(ref, [ref]))
        head = replace(head, segments=segments, damaged={})
        return recounted(classifier, head) if recount else head

    if repair:
        classifier.update(change)
    return findings


def _is_whole(classifier: Classifier, ref: SegmentRef) -> bool:
    stored = stored_bytes(classifier, ref)
    if not is_unpaged(ref):
        content, _ = pages.mend(ref.key, stored, ref.pages)
        listed = ref.superseded is not None or _is_readable(classifier.store, ref.key + SUPERSEDED)
        return listed and pages.paged(ref.key, content) == stored
    with suppress(Damaged):  # without checksums, only damage that breaks its structure shows
        segment = Segment(ref, lambda start, stop: stored[start:stop], Cache(1))
        documents, _ = segment.readable_documents()
        return [each.number for each in documents] == list(segment.directory().numbers)
    return False


def _verify_models(classifier: Classifier, repair: bool) -> Iterator[Finding]:
    for ref in classifier.head.models:
        try:
            models.load_model(classifier, ref)
            if not ref.partial:
                models.load_report(classifier, ref)
                models.load_audit(classifier, ref)
        except models.ModelLost as lost:
            key = f"{ref.key}-{lost.part}"
            if ref.number == classifier.head.pinned and lost.part == "model":
                yield Finding(key, "This model is pinned. Unpin it, or pin another.", repaired=False)
                continue
            if repair:
                models.discard(classifier, lost)
            yield Finding(key, "It is dropped. Models are learnt again from the documents.", repair)


def _verify_rules(classifier: Classifier, repair: bool) -> list[Finding]:
    key_of, bundles = classifier.head.rules_key, classifier.head.memory.rules
    lost = {id: size for id, size in bundles.items() if not _is_readable(classifier.store, key_of(id))}

    def change(head: Head) -> Head:
        whole = {id: size for id, size in head.memory.rules.items() if id not in lost}
        return replace(head, memory=replace(head.memory, rules=whole))

    if repair:
        classifier.update(change)
    return [
        Finding(key_of(id), f"It is dropped, and rules are lost ({size:,}).", repair)
        for id, size in lost.items()
    ]


def _verify_receipts(classifier: Classifier, repair: bool) -> list[Finding]:
    lost = [ref.key for ref in classifier.head.journal if not _is_readable(classifier.store, ref.key)]
    if repair:
        classifier.update(
            lambda head: replace(head, journal=tuple(ref for ref in head.journal if ref.key not in lost))
        )
    return [Finding(key, "It is dropped, and that change can no longer be undone.", repair) for key in lost]


def _verify_samples(classifier: Classifier, repair: bool) -> list[Finding]:
    lost = [
        ref for ref in classifier.head.memory.checks.values() if not _is_readable(classifier.store, ref.key)
    ]
    if repair:
        classifier.update(lambda head: without_checks(head, (ref.id for ref in lost)))
    remedy = "This spot check's figures are lost. Its documents keep their categories."
    return [Finding(ref.key, remedy, repair) for ref in lost]


def _verify_frames(classifier: Classifier, repair: bool) -> list[Finding]:
    frames = (ref.frame for ref in classifier.head.memory.checks.values())
    faulty = [key for key in frames if key and not _is_readable(classifier.store, key)]

    def change(head: Head) -> Head:
        checks = {
            id: replace(ref, frame=None) if ref.frame in faulty else ref
            for id, ref in head.memory.checks.items()
        }
        return replace(head, memory=replace(head.memory, checks=checks))

    if repair:
        classifier.update(change)
    return [Finding(key, "It is dropped, and its spot check corrects no shares.", repair) for key in faulty]


def _verify_files(classifier: Classifier, repair: bool) -> list[Finding]:
    remedies = {}
    for ref in classifier.head.memory.files.values():
        if ref.key and not _is_readable(classifier.store, ref.key):
            remedies[ref.key] = (
                f"The rows of “{ref.name}” leave the figures, and its texts stay. Add it again."
            )
        elif ref.content and not _is_readable(classifier.store, ref.content):
            remedies[ref.content] = f"“{ref.name}” is still counted, but cannot be downloaded. Add it again."

    def change(head: Head) -> Head:
        whole = {version: ref for version, ref in head.memory.files.items() if ref.key not in remedies}
        lost = {
            version: replace(ref, content=None) for version, ref in whole.items() if ref.content in remedies
        }
        return with_files(head, whole | lost)

    if repair:
        classifier.update(change)
    return [Finding(key, remedy, repair) for key, remedy in remedies.items()]


def _verify_copy(classifier: Classifier, repair: bool) -> list[Finding]:
    store, id = classifier.store, classifier.head.id.lower()
    if is_foreign(store, COPIES + id):
        remedy = "It may be another program's, so it is left alone. Move it away, and repair again."
        return [Finding(COPIES + id, remedy, repaired=False)]
    faulty = load_copy(store, id) is None and own_copy(store, id)
    if repair:
        keep_copy(store, classifier.head)
    return [Finding(COPIES + id, "It is copied from the head again.", repair)] if faulty else []


def _verify_disposable(store: Store, prefix: str, remedy: str, repair: bool) -> list[Finding]:
    faulty = [entry.key for entry in own_entries(store, prefix) if not _is_readable(store, entry.key)]
    if repair:
        notes = [key for key in faulty if f"/{erasures.FOLDER}" in key]
        store.delete(set(faulty).difference(notes))
        for key in notes:  # without it, an upload could show a deleted text
            store.put(key, seal(erasures.EVERY_TEXT))
    return [Finding(key, remedy, repair) for key in faulty]


def _is_readable(store: Store, key: str) -> bool:
    try:
        if key.endswith(_FILES):
            with tempfile.TemporaryFile() as file:
                get_file(store, key, file)
        else:
            get_sealed(store, key, Any)
    except (Damaged, NotFound):
        return False
    return True
