"""Which results are a classifier's home, and which file a page is about."""

from flask import request

from ..repository.files import counted_files, kept_files
from ..repository.head import Head
from .links import path


def has_rows(head: Head) -> bool:
    return bool(head.uncategorised or counted_files(head))


def results_page(head: Head, file: str | None = None) -> str:
    """The results of this file. If it is not kept, those of the newest that is, or else of all rows."""
    kept = [each.id for each in kept_files(head)]
    return (
        path(head, "files", file if file in kept else kept[-1], "results") if kept else path(head, "results")
    )


def results_of(head: Head, file: str | None) -> str:
    """Where work on one file's rows ends, or with None, work on all rows."""
    return results_page(head, file) if file or len(counted_files(head)) == 1 else path(head, "results")


def search_page(head: Head, category: str, file: str | None = None) -> str:
    return path(head, "review", "uncategorised", find=category, file=file)


def file_in_view(head: Head) -> str | None:
    file = (request.view_args or {}).get("file") or request.args.get("file")
    return file if any(each.id == file for each in kept_files(head)) else None
