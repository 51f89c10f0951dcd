"""Kept files: adding, listing, downloading and deleting them."""

from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct

from ...errors import Invalid
from ...jobs import state as jobs
from ...repository.classifier import Classifier
from ...repository.files import find_file, kept_files
from .. import inputs
from ..links import path
from ..operations import FILE, C, route, trainer
from ..paging import listed
from ..replies import Deleted, FileOut, JobOut, file_out
from ..requests import ImportFields, Indicators, Top
from ..responder import done, encoded, respond, see, wants_html
from . import imports
from .changes import undoable
from .jobs import download_today, recent_jobs, sorted_file

blueprint = Blueprint("files", __name__)

FILES = f"{C}/files"
KEPT_FILE = f"{FILES}/<file>"


class DownloadQuery(Struct):
    format: Annotated[jobs.Output, Meta(description="“same” is the file's own format.")] = "same"
    top: Top = 5
    indicators: Indicators = False


@route(blueprint, "GET", FILES, access="teach", replies={200: list[FileOut]})
def list_files(classifier: Classifier) -> Response:
    """The kept files, newest first."""
    found = [file_out(classifier, ref) for ref in reversed(kept_files(classifier.head))]
    recent = recent_jobs(classifier) if wants_html() else []
    others = [job for job in recent if job.kind == "sort" or job.state != "done"]
    return listed(respond(found, "files.html", jobs=others), len(found))


@route(
    blueprint,
    "POST",
    FILES,
    access="teach",
    body=ImportFields,
    form=ImportFields,
    replies={201: FileOut, 202: JobOut},
)
def keep_file(classifier: Classifier) -> Response:
    """Keep a file until it is deleted. The model learns from its texts, and its rows count in the results.

    The same file again takes the place of the earlier one, and has its id.
    """
    sources = inputs.files()
    content = None if sources or inputs.is_form() else inputs.content()
    if not sources and not imports.names_upload(content):
        raise Invalid("There is no file. Send one as the form field “file”, or name a staged “upload”.")
    return imports.import_files(classifier, sources, content, None, keep=True)


@route(blueprint, "GET", KEPT_FILE, access="teach", replies={200: FileOut})
def show_file(classifier: Classifier, file: str) -> Response:
    """One kept file."""
    ref = find_file(classifier.head, file)
    return (
        see(path(classifier.head, "files", file, "results"))
        if wants_html()
        else encoded(file_out(classifier, ref))
    )


@route(blueprint, "DELETE", KEPT_FILE, access="manage", replies={200: Deleted})
def delete_file(classifier: Classifier, file: str) -> Response:
    """Delete a file and its rows, which can be undone. Its labelled texts stay examples."""
    from ...service import kept_files

    change, head = kept_files.delete_file(classifier, file), classifier.head
    trainer(classifier).after_write()
    undo = path(head, "changes", change.id) if change else None
    return undoable(done(Deleted(file), "Deleted the file.", undo=undo), head, change)


@route(
    blueprint,
    "GET",
    f"{KEPT_FILE}/download",
    access="teach",
    query=DownloadQuery,
    replies={200: FILE, 202: JobOut, 303: None},
)
def download_file(classifier: Classifier, file: str, query: DownloadQuery) -> Response:
    """The file as it was sent, with today's answers. It is only for its sender and for those who manage."""
    from ...service.sorting import downloads

    task = jobs.Resort(file=file, format=query.format, top=query.top, indicators=query.indicators)
    if downloads.is_small(downloads.readable_file(classifier, file)) or not classifier.head.can_answer:
        return sorted_file(lambda out: downloads.write_kept(trainer(classifier), task, out))
    return download_today(classifier, task)
