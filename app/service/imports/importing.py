"""Imports: many documents at once, all or nothing."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import UNSET
from msgspec.structs import asdict, replace

from ...errors import Conflict, Invalid, SortwellError, Unreadable
from ...jobs import state as jobs
from ...jobs.leases import Lease
from ...records import limits
from ...records.documents import Document, category_key
from ...records.ids import new_id
from ...records.imports import ImportSummary, ReadOptions
from ...repository.classifier import Classifier
from ...repository.draft import Draft
from ...repository.head import Head
from ...repository.pins import carry_in, with_pinned
from ..classifiers import merged_settings, with_settings
from ..exporting import Manifest
from .intake import Intake, Merges
from .readings import merges_for, open_readings
from .receipts import KEPT_IMPORTS, Receipt, import_summary, memory_of, store_receipt
from .uploads import staged_sources

if TYPE_CHECKING:
    from ...ingest.reading import Reading
    from ...ingest.sources import Source

_ATTEMPTS = 10
_EXTRACTION_SHARE = 0.9  # of the progress


class _Overtaken(Exception):
    """Another writer changed something that the import's decisions rest on."""


def import_documents(classifier: Classifier, documents: Sequence[Document], name: str = "") -> ImportSummary:
    def feed(intake: Intake) -> None:
        intake.take(documents, range(1, len(documents) + 1))

    return _import(classifier, new_id(), name or "A list of documents", {}, feed)


def import_files(
    classifier: Classifier,
    sources: Sequence["Source"],
    options: ReadOptions,
    merges: Merges | None = None,
    *,
    previewed: bool = False,
    lease: Lease | None = None,
    on_progress: Callable[[float], None] = lambda progress: None,
) -> ImportSummary:
    readings = open_readings(classifier, sources, options, "teach", guess=previewed)
    given = {category_key(name): target for name, target in (merges or {}).items()}
    if lease:
        from .extraction import extract_ahead

        extract_ahead(classifier, readings, lease, _EXTRACTION_SHARE)
    advance = lease.advance if lease else on_progress

    def feed(intake: Intake) -> None:
        for done, reading in enumerate(readings):
            file = reading.name if len(readings) > 1 else UNSET
            _adopt(intake, reading.manifest)
            for batch in reading.batches():
                intake.skip([replace(each, file=each.file or file) for each in batch.problems])
                intake.take(batch.documents, batch.rows, file)
                advance((done + batch.progress) / len(readings))
        intake.summary.text_columns = readings[0].layout.text_columns
        intake.summary.category_columns = readings[0].layout.category_columns

    def remember(head: Head) -> Head:
        kept = {key: to for key, to in (head.merges | given).items() if to is None or category_key(to) != key}
        return replace(head, remembered=_columns(readings[0]) or head.remembered, merges=kept)

    name = sources[0].name if len(sources) == 1 else f"{len(sources):,} files"
    id = lease.job.id if lease else new_id()
    return _import(classifier, id, name, merges_for(classifier.head) | given, feed, remember, lease)


def run_import(classifier: Classifier, task: jobs.Import, lease: Lease) -> ImportSummary:
    def committed() -> bool:
        """By a runner that died or stalled just then, or by this one if the store's reply was lost."""
        return any(ref.id == lease.job.id for ref in classifier.refresh().imports)

    try:
        if not committed():
            with staged_sources(classifier, task.upload) as sources:
                import_files(
                    classifier, sources, task.options, task.merges, previewed=task.previewed, lease=lease
                )
    except SortwellError:
        if not committed():
            raise
    return import_summary(classifier, lease.job.id)


def _import(
    classifier: Classifier,
    id: str,
    name: str,
    merges: Merges,
    feed: Callable[[Intake], None],
    finish: Callable[[Head], Head] = lambda head: head,
    lease: Lease | None = None,
) -> ImportSummary:
    for _ in range(_ATTEMPTS):
        first_number = _reserve_numbers(classifier)
        intake = Intake(Draft(classifier), id, first_number, merges)
        feed(intake)
        summary = intake.finish()
        if not summary.added and not summary.duplicates and not intake.adopted:
            first = next(iter(summary.problems), None)
            cause = f"Row {first.row}: {first.reason}" if first else "There are no rows."
            raise Unreadable(f"Nothing could be imported. {cause}", problems=summary.problems[:100])
        if lease:
            lease.confirm()
        with suppress(_Overtaken):
            _commit(intake, name, finish)
            return summary
    raise Conflict("Others keep changing the same documents, and nothing was imported. Try again.")


def _reserve_numbers(classifier: Classifier) -> int:
    """An import numbers its documents before it commits, so it takes a range for itself."""
    first = 0

    def reserve(head: Head) -> Head:
        nonlocal first
        first = head.next_number
        return replace(head, next_number=first + limits.ROWS)

    classifier.update(reserve)
    return first


def _commit(intake: Intake, name: str, finish: Callable[[Head], Head]) -> None:
    draft, summary = intake.draft, intake.summary
    classifier = draft.classifier
    receipt = Receipt(
        summary=summary,
        first=intake.first_number,
        stop=intake.next_number,
        replaced=list(intake.replaced.values()),
        met=intake.met(),
        new_categories=draft.new_categories,
        before=memory_of(draft.head),
        after=memory_of(finish(draft.head)),
    )
    ref = store_receipt(classifier, receipt, name)
    contested = False

    def change(head: Head) -> Head:
        nonlocal contested
        if any(each.id == ref.id for each in head.imports):
            raise Conflict("Another runner has finished this import.")
        if not intake.still_holds(head):
            raise _Overtaken
        if contested:
            draft.flush()  # so that later attempts are as quick as other writers'
        contested = True
        if intake.adopted:
            head = with_settings(head, draft.head.settings)
        head = finish(replace(draft.applied_to(head), imports=(*head.imports, ref)[-KEPT_IMPORTS:]))
        return with_pinned(head, intake.pinned) if intake.pinned else head

    classifier.update(change)


def _adopt(intake: Intake, content: dict[str, Any] | None) -> None:
    """An exported classifier brings its settings, unless this one has documents of its own."""
    if content is None:
        return
    try:
        manifest = msgspec.convert(content, Manifest)
    except msgspec.ValidationError as error:
        raise Invalid(f"The first line of the exported classifier cannot be read: {error}.") from None
    draft, head = intake.draft, intake.draft.head
    if head.documents:
        intake.summary.notes.append("The file's settings were not taken, as this classifier has documents.")
        return
    fixed = {name: value for name, value in asdict(head.settings).items() if name in head.declared}
    draft.head = replace(head, settings=merged_settings(head.settings, manifest.settings | fixed))
    for name in manifest.categories:
        draft.category(name, despite_lock=True)
    intake.adopted = True
    if manifest.model and manifest.model.pinned:
        intake.pinned = carry_in(draft.classifier, manifest.model)


def _columns(reading: "Reading") -> ReadOptions | None:
    layout = reading.layout
    if not layout.header or not layout.category_columns:
        return None
    return ReadOptions(
        text_columns=tuple(layout.text_columns),
        category_columns=tuple(layout.category_columns),
        multi_label=layout.multi_label,
        other_columns=tuple(
            sorted({*layout.columns} - {*layout.text_columns, *layout.category_columns})[:200]
        ),
    )
