"""Imports: many documents at once, all or nothing."""

import dataclasses
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING

from msgspec import UNSET, Struct
from msgspec.structs import replace

from ...errors import Conflict, Forbidden, SortwellError, Unreadable
from ...jobs.leases import Lease
from ...jobs.state import Import
from ...records.documents import NONE_NAME, Document, category_key
from ...records.fields import distinct_fields
from ...records.ids import new_id
from ...records.imports import ImportSummary, ReadOptions, footer_note, garbled_note
from ...repository.classifier import Classifier
from ...repository.draft import Draft
from ...repository.files import RESERVED_NUMBERS, is_untidy, tidy_files
from ...repository.fingerprints import as_array
from ...repository.head import FileRef, Head
from ...repository.receipts import Receipt, find_change, load_receipt, outline_of, store_receipt, with_change
from ..manifests import read_manifest
from .adoption import Adoption, adopt
from .carrying import imported_files
from .code_frames import define, definitions_in, frames_apart
from .filing import Filing, check_room, checksum_of
from .intake import Intake
from .naming import Merges, merges_for
from .readings import open_original, open_readings
from .uploads import staged_sources

if TYPE_CHECKING:
    from ...ingest.reading import Reading
    from ...ingest.sources import Source

_ATTEMPTS = 10
_EXTRACTION_SHARE = 0.9  # of the progress


class _Overtaken(Exception):
    """Another writer changed something that the import's decisions rest on."""


class _Extras(Struct):
    """What files bring beside their rows."""

    adoption: Adoption | None = None
    columns: ReadOptions | None = None
    merges: dict[str, str | None] = {}  # to remember
    withdrawn: frozenset[str] = frozenset()  # the keys of remembered merges that no longer hold
    fields: tuple[str, ...] | None = None  # None leaves the earlier choice as it is
    files: dict[str, FileRef] = {}
    copied: bool = False

    def applied_to(self, head: Head) -> Head:
        files = head.memory.files | self.files
        head = self.adoption.applied_to(head) if self.adoption else head
        merges = {
            key: to for key, to in head.memory.merges.items() if key not in self.withdrawn
        } | self.merges
        columns, earlier = self.columns or head.memory.columns, head.memory.columns or ReadOptions()
        if (fields := earlier.field_columns if self.fields is None else self.fields) is not None:
            columns = replace(columns or earlier, field_columns=fields)
        return replace(head, memory=replace(head.memory, columns=columns, merges=merges, files=files))


def import_documents(classifier: Classifier, documents: Sequence[Document]) -> ImportSummary:
    name = "A list of documents"

    def feed(intake: Intake) -> _Extras:
        filing = Filing(intake)
        filing.take_documents(documents)
        return _Extras(files=filing.finish(name))

    return _import(classifier, new_id(), name, feed)


def import_texts(classifier: Classifier, documents: Sequence[Document], name: str) -> ImportSummary:
    """Texts that a person is to label. They are rows of a file that is not kept, and count only there."""

    def feed(intake: Intake) -> _Extras:
        texts = [Document(each.text, tokens=each.tokens, fields=each.fields) for each in documents]
        intake.take(texts, range(1, len(texts) + 1))
        return _Extras(copied=True)

    return _import(classifier, new_id(), name, feed)


def import_files(
    classifier: Classifier,
    sources: Sequence["Source"],
    options: ReadOptions,
    merges: Merges | None = None,
    *,
    previewed: bool = False,
    may_configure: bool = True,
    keep: bool = False,
    lease: Lease | None = None,
    on_progress: Callable[[float], None] = lambda progress: None,
) -> ImportSummary:
    """Without `may_configure`, an exported classifier that would change the settings is refused.

    With `keep`, the files are kept whole, and every row counts. An exported classifier is never such a file.
    """
    readings, original = open_original(
        classifier, sources, replace(options, every_row=keep), "teach", guess=previewed
    )
    if keep and any(reading.manifest is not None for reading in readings):
        keep, readings = False, open_readings(classifier, sources, options, "teach", guess=previewed)
    frames, readings = frames_apart(readings, asked=bool(options.code_frame))
    if frames and not may_configure:
        raise Forbidden(
            f"{frames[0].name} is a code frame, and only those who manage may change the categories."
        )
    definitions = definitions_in(frames)
    name = sources[0].name[-100:] if len(sources) == 1 else f"{len(sources):,} files"

    def feed_frames(intake: Intake) -> _Extras:
        intake.summary.defined = define(intake.draft, definitions)
        return _Extras()

    if not readings:
        return _import(classifier, lease.job.id if lease else new_id(), name, feed_frames, lease)
    is_export = any(reading.manifest is not None for reading in readings)
    checksum = 0 if is_export else checksum_of(sources, readings)
    if keep and all(each.checksum != checksum for each in classifier.head.memory.files.values()):
        size = sum(each.size for each in sources)
        check_room(classifier.head, [FileRef(id="", name=name, created=0, stamp=0, kept=True, size=size)])
    if lease:
        from .extraction import extract_ahead

        extract_ahead(classifier, readings, lease, _EXTRACTION_SHARE)
    advance = lease.advance if lease else on_progress

    def feed(intake: Intake) -> _Extras:
        feed_frames(intake)
        adoption, carried = None, []
        filing = Filing(intake, checksum, original if keep else None)
        for done, reading in enumerate(readings):
            file = reading.title if len(readings) > 1 else UNSET
            intake.is_export = reading.manifest is not None
            if reading.manifest is not None:
                manifest = read_manifest(reading.manifest)
                adoption = adopt(intake.draft, manifest, may_configure=may_configure)
                carried += manifest.files
                if not adoption:
                    intake.summary.notes.append(
                        "The file's settings and rules were not taken, as this classifier has documents."
                    )
            # The categories of an export are its own, whatever other files have called theirs.
            intake.merges = merges_for(intake.draft.head, merges, remembered=reading.manifest is None)
            garbled, left_out = list[int](), list[int]()
            for batch in reading.batches():
                filing.take_batch(readings, dataclasses.replace(batch, table=done), file)
                garbled += batch.garbled
                left_out += batch.left_out
                advance((done + batch.progress) / len(readings))
            for note in filter(None, [garbled_note(garbled), footer_note(left_out)]):
                intake.summary.notes.append(f"{file}: {note}" if file else note)
        intake.summary.notes += dict.fromkeys(filter(None, (it.layout.corrections_note for it in readings)))
        intake.summary.text_columns = readings[0].layout.text_columns
        intake.summary.category_columns = readings[0].layout.category_columns
        intake.summary.field_columns = readings[0].layout.field_columns
        tables = [reading.layout for reading in readings if reading.manifest is None]
        intake.summary.notes += dict.fromkeys(filter(None, (layout.notice for layout in tables)))
        fields = distinct_fields(
            name for each in tables for name in (*each.field_names, *each.missing_fields)
        )
        given, chosen = (
            frozenset(map(category_key, merges or ())),
            bool(fields) or options.field_columns is not None,
        )
        to_remember = _to_remember(intake, given)
        files = filing.finish(name, sources)
        first_row = intake.next_number + sum(each.rows for each in files.values())
        files |= imported_files(intake.draft, carried, first_row)
        return _Extras(adoption, _columns(readings[0]), to_remember, given, fields if chosen else None, files)

    return _import(classifier, lease.job.id if lease else new_id(), name, feed, lease)


def run_import(classifier: Classifier, task: Import, lease: Lease) -> ImportSummary:
    def committed() -> bool:
        """By a runner that died or stalled just then, or by this one if the store's reply was lost."""
        return any(ref.id == lease.job.id for ref in classifier.refresh().journal)

    try:
        if not committed():
            with staged_sources(classifier, task.upload) as sources:
                import_files(
                    classifier,
                    sources,
                    task.options,
                    task.merges,
                    previewed=task.previewed,
                    may_configure=task.may_configure,
                    keep=task.keep,
                    lease=lease,
                )
    except SortwellError:
        if not committed():
            raise
    return import_summary(classifier, lease.job.id)


def import_summary(classifier: Classifier, id: str) -> ImportSummary:
    summary = load_receipt(classifier, find_change(classifier.head, id, "import")).summary
    assert summary is not None
    return summary


def _import(
    classifier: Classifier, id: str, name: str, feed: Callable[[Intake], _Extras], lease: Lease | None = None
) -> ImportSummary:
    if is_untidy(classifier.head):
        tidy_files(classifier)
    for _ in range(_ATTEMPTS):
        first_number, stamp = _reserve(classifier)
        base = classifier.head
        intake = Intake(Draft(classifier, stamp), id, first_number)
        extras = feed(intake)
        summary = intake.finish()
        if not summary.added and not summary.duplicates and not summary.defined and not extras.adoption:
            first = next(iter(summary.problems), None)
            cause = (
                f"Row {first.row}: {first.reason}"
                if first
                else " ".join(summary.notes) or "There are no rows."
            )
            raise Unreadable(f"Nothing could be imported. {cause}", problems=summary.problems[:100])
        if lease:
            lease.confirm()
        with suppress(_Overtaken):
            _commit(intake, base, name, extras)
            return summary
    raise Conflict("Others keep changing the same documents, and nothing was imported. Try again.")


def _reserve(classifier: Classifier) -> tuple[int, int]:
    """An import numbers and stamps its documents before it commits, so it takes a range and a revision."""
    first = stamp = 0

    def reserve(head: Head) -> Head:
        nonlocal first, stamp
        first, stamp = head.next_number, head.revision + 1
        return replace(head, next_number=first + RESERVED_NUMBERS)

    classifier.update(reserve)
    return first, stamp


def _commit(intake: Intake, base: Head, name: str, extras: _Extras) -> None:
    draft, summary = intake.draft, intake.summary
    classifier = draft.classifier
    receipt = Receipt(
        stamp=draft.stamp,
        before=outline_of(base, base.taxonomy),
        after=outline_of(extras.applied_to(base), draft.taxonomy),
        replaced=list(intake.replaced.values()),
        removed=list(intake.removed.values()),
        copied=extras.copied,
        summary=summary,
        first=intake.first_number,
        stop=intake.next_number,
        met=as_array({*intake.met, *intake.replaced}).tobytes(),
        met_text=as_array(intake.met_text).tobytes(),
    )
    ref = store_receipt(classifier, receipt, summary.id, "import", name, summary.added)
    contested = False

    def change(head: Head) -> Head:
        nonlocal contested
        if any(each.id == ref.id for each in head.journal):
            raise Conflict("Another runner has finished this import.")
        taxonomy = draft.taxonomy.rebased(base.taxonomy, head.taxonomy)
        same_settings = len({(each.settings.locked, each.settings.multi_label) for each in (head, base)}) == 1
        rules_hold = not extras.adoption or head.memory.rules == base.memory.rules
        # The same file may have been added meanwhile.
        newer = [each for version, each in head.memory.files.items() if version not in base.memory.files]
        if {each.fingerprint for each in newer} & {each.fingerprint for each in extras.files.values()}:
            raise _Overtaken
        if taxonomy is None or not same_settings or not rules_hold or not intake.still_holds(head):
            raise _Overtaken
        if contested:
            draft.flush()  # so that later attempts are as quick as other writers'
        contested = True
        after = extras.applied_to(draft.applied_to(head, taxonomy))
        return with_change(after, replace(ref, changes=(head.changes, after.changes)))

    classifier.update(change)


def _to_remember(intake: Intake, given: frozenset[str]) -> dict[str, str | None]:
    """The merges that were asked for, by identity, less those that change nothing."""
    taxonomy, merges = intake.draft.taxonomy, dict[str, str | None]()
    for key in given:
        target = intake.merges[key]
        identity = target and (NONE_NAME if taxonomy.means_none(target) else taxonomy.find(target))
        if target is None or identity not in (None, taxonomy.find(key)):
            merges[key] = identity
    return merges


def _columns(reading: "Reading") -> ReadOptions | None:
    layout = reading.layout
    if not layout.header or not layout.category_columns or layout.corrections or reading.manifest is not None:
        return None
    return ReadOptions(
        text_columns=tuple(layout.text_columns),
        category_columns=tuple(layout.category_columns),
        multi_label=layout.multi_label,
        grouped=layout.grouped or None,
        other_columns=tuple(
            sorted({*layout.columns} - {*layout.text_columns, *layout.category_columns})[:200]
        ),
    )
