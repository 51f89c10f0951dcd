"""Files in and out: staged uploads and their previews, imports and their undoing, and exports."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import IO, TYPE_CHECKING, Any, TypeVar

import msgspec
from flask import Blueprint, Response, request, url_for
from msgspec.structs import replace

from ...errors import Invalid
from ...jobs import state as jobs
from ...records.imports import ImportSummary, ReadOptions, garbled_note
from ...records.limits import MB
from ...repository.classifier import Classifier
from ...repository.files import Part
from ...repository.receipts import find_change
from ...service.exporting import export_as
from ...service.imports import readings
from ...service.sorting.unsorted import own_format
from ...service.undo.stakes import Stakes
from .. import inputs
from ..guard import may
from ..links import href, path
from ..operations import FILE, C, route, trainer
from ..paging import listed
from ..replies import Deleted, FileOut, ImportOut, UploadOut, import_out, imported_out
from ..requests import DirectUpload, ExportQuery, FileFields, ImportFields, PreviewQuery
from ..responder import done, download, respond
from .changes import undoable, undone
from .jobs import page_after, started

if TYPE_CHECKING:
    from ...ingest.sources import Source
    from ...service.imports.uploads import Upload

F = TypeVar("F", bound=FileFields)

blueprint = Blueprint("imports", __name__)

# Files up to this size are dealt with inside the request. Larger ones become a job.
_SMALL_BYTES = 4 * MB
_SMALL_ENCODED_BYTES = MB // 4
_SMALL_FILES = 200


@route(
    blueprint,
    "POST",
    f"{C}/uploads",
    access="classify",
    body=DirectUpload,
    form=PreviewQuery,
    replies={201: UploadOut},
)
def upload(classifier: Classifier) -> Response:
    """Stage files, to preview them and then to import or sort them by the upload's id.

    With JSON that only announces the files, the reply says where in the bucket to send them.
    """
    from ...service.imports import uploads

    head = classifier.head
    if not inputs.is_form() and not inputs.files():
        announced: DirectUpload = inputs.body(DirectUpload)
        id, link = uploads.invite(classifier, [Part(each.name, each.size) for each in announced.files])
        out = UploadOut(id, href(head, "uploads", id), link.url, link.fields)
        return done(out, "Ready.", 201, location=out.href)
    fields = fields_of(PreviewQuery, None)
    id = fields.upload or stage_readable(classifier, inputs.files(), fields.read_to)
    out = UploadOut(id, href(head, "uploads", id))
    page = path(
        head,
        "uploads",
        id,
        purpose=fields.purpose,
        category=fields.category,
        code_frame="true" if fields.code_frame else None,
    )
    return done(out, "Uploaded.", 201, location=out.href, go=page)


@route(
    blueprint,
    "GET",
    f"{C}/uploads/<upload>",
    access="classify",
    query=PreviewQuery,
    replies={200: readings.Preview},
)
def preview(classifier: Classifier, upload: str, query: PreviewQuery) -> Response:
    """How a staged upload would be read. Nothing is stored."""
    from ...service.imports.uploads import staged_sources

    job = showable(classifier, upload).job
    with staged_sources(classifier, upload) as sources:
        found = readings.preview(classifier, sources, query.options(), query.read_to)
    added = next((ref for ref in classifier.head.journal if ref.id == job and not ref.undone), None)
    return respond(
        found,
        "preview.html",
        own_format=own_format,
        garbled=garbled_note(found.garbled),
        upload=upload,
        query=query,
        added=added,
    )


@route(
    blueprint,
    "DELETE",
    f"{C}/uploads/<upload>",
    access="classify",
    query=PreviewQuery,
    replies={200: Deleted},
)
def discard_upload(classifier: Classifier, upload: str, query: PreviewQuery) -> Response:
    """Drop a staged upload. What was imported or sorted from it stays."""
    from ...service.imports.uploads import discard

    discard(classifier, upload)
    head = classifier.head
    page = path(head, *["report"] if query.purpose == "test" else [] if may("teach") else ["share"])
    return done(
        Deleted(upload), "Dropped.", go=url_for("site.home") if head.deleted or head.provisional else page
    )


@route(blueprint, "GET", f"{C}/imports", access="teach", replies={200: list[ImportOut]})
def list_imports(classifier: Classifier) -> Response:
    """The recent imports, newest first."""
    head, stakes = classifier.head, Stakes(classifier)
    found = [import_out(head, ref, stakes) for ref in reversed(head.journal) if ref.kind == "import"]
    return listed(respond(found, "changes.html"), len(found))


@route(blueprint, "GET", f"{C}/imports/<id>", access="teach", replies={200: ImportSummary})
def show_import(classifier: Classifier, id: str) -> Response:
    """What an import did."""
    from ...service.imports.importing import import_summary

    return respond(import_summary(classifier, id), "import.html", ref=find_change(classifier.head, id))


@route(blueprint, "DELETE", f"{C}/imports/<id>", access="manage", replies={200: ImportOut})
def undo_import(classifier: Classifier, id: str) -> Response:
    """Undo an import. Texts that have been worked on since, or that a later import also has, stay."""
    return undone(classifier, find_change(classifier.head, id, "import").id, import_out)


@route(blueprint, "GET", f"{C}/export", access="teach", query=ExportQuery, replies={200: FILE})
def export(classifier: Classifier, query: ExportQuery) -> Response:
    """The documents as a sheet or, with format=sortwell, the whole classifier as one file."""

    def write(out: IO[bytes]) -> str:
        export_as(classifier, out, query.format, files=query.files)
        holds = "-documents" if query.format != "sortwell" else "-with-files" if query.files else ""
        return f"{classifier.head.id}{holds}{'-incomplete' if classifier.loss else ''}.{query.format}"

    return download(write)


def import_files(
    classifier: Classifier,
    sources: list["Source"],
    content: Any,
    category: str | None,
    *,
    keep: bool = False,
    code_frame: bool = False,
) -> Response:
    from ...service.imports import importing

    fields = fields_of(ImportFields, content)
    options = fields.options() if category is None else replace(fields.options(), category=category)
    options = replace(options, code_frame=True) if code_frame else options
    if is_small(sources):
        summary = importing.import_files(
            classifier,
            sources,
            options,
            fields.merges(),
            previewed=fields.guess,
            may_configure=may("manage"),
            keep=keep,
        )
        return imported(classifier, summary)
    task = jobs.Import(
        staged(classifier, sources, fields), options, fields.merges(), fields.guess, may("manage"), keep
    )
    return started(
        classifier, task, lambda job: imported(classifier, msgspec.convert(job.result, ImportSummary))
    )


def imported(classifier: Classifier, summary: ImportSummary) -> Response:
    trainer(classifier).after_write()
    head, out = classifier.head, imported_out(classifier, summary)
    location = out.href if isinstance(out, FileOut) else href(head, "imports", summary.id)
    response = done(out, "Added.", 201, location=location, go=page_after(head, summary))
    return undoable(response, head, next((each for each in head.journal if each.id == summary.id), None))


def names_upload(content: Any) -> bool:
    """Whether the request, a form if `content` is None, points to a staged upload."""
    if content is not None:
        return isinstance(content, dict) and "upload" in content
    if not request.form.keys() & {"text", "html", "upload"}:
        raise Invalid(
            "There is no file and no text. Send a file as the form field “file”, "
            "or a text with Content-Type: text/plain."
        )
    return bool(request.form.get("upload"))


def fields_of(shape: type[F], content: Any) -> F:
    if content is not None:
        fields: F = inputs.converted(content, shape)
        return fields
    return inputs.fields(shape, request.values)


def is_small(sources: Sequence["Source"], *, encoded: bool = False) -> bool:
    most = _SMALL_ENCODED_BYTES if encoded else _SMALL_BYTES
    return 0 < len(sources) <= _SMALL_FILES and sum(source.size for source in sources) <= most


def staged(classifier: Classifier, sources: list["Source"], fields: FileFields) -> str:
    from ...service.imports import uploads

    if sources:
        return uploads.stage(classifier, sources)
    uploads.find_upload(classifier, fields.upload or "")
    return fields.upload or ""


def sources_for(
    classifier: Classifier, sources: list["Source"], fields: FileFields
) -> AbstractContextManager[list["Source"]]:
    from ...service.imports.uploads import staged_sources

    if sources or not fields.upload:
        return nullcontext(sources)
    showable(classifier, fields.upload)
    return staged_sources(classifier, fields.upload)


def showable(classifier: Classifier, upload: str) -> "Upload":
    from ...service.imports.withholding import showable_upload

    return showable_upload(classifier, upload)


def stage_readable(classifier: Classifier, sources: list["Source"], purpose: readings.Purpose) -> str:
    """A file that cannot be read is refused here, beside the place where it was dropped."""
    from ...service.imports.uploads import stage

    [reading, *others] = readings.open_readings(classifier, sources, ReadOptions(), purpose, guess=True)
    if not others and len(sources) == 1:
        next(reading.batches(), None)
    return stage(classifier, sources)
