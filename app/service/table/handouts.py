"""The figures of a table as a file to hand on."""

from contextlib import suppress
from pathlib import PurePosixPath
from typing import IO

from ...errors import Invalid, Unreadable
from ...export import charts, wording
from ...export.pictures import write_picture
from ...export.shares import write_shares
from ...records.shares import Division, Shares, Showing
from ...repository.classifier import Classifier
from ...repository.files import kept_files
from .figures import shares_of
from .quotes import typical_quotes
from .rows import RowSet
from .table import Table


def write_figures(
    out: IO[bytes], classifier: Classifier, table: Table, shares: Shares, showing: Showing, format: str
) -> None:
    """As "csv", "xlsx" or "svg"."""
    if showing.only and shares.breakdown and format != "csv" and not charts.chosen(shares, showing.only):
        raise Invalid(f"The breakdown has no figures for “{showing.only[:200]}”. Name one of its categories.")
    if showing.groups and not shares.groups:
        raise Invalid("No category is in a group. To put one there, name it like “Billing > Refund”.")
    if showing.groups and showing.by:
        raise Invalid("A breakdown is of categories, and not of groups. Ask for one or the other.")
    if format == "svg":
        write_picture(out, charts.chart_of(shares, showing), wording.subtitle(shares))
    elif format == "xlsx":
        from ...export.figures_book import write_figures_book

        write_figures_book(out, _with_breakdown(classifier, table, shares), showing, typical_quotes(table))
    else:
        write_shares(out, shares.of_groups if showing.groups else shares)


def name_of_rows(classifier: Classifier, rows: RowSet, *, examples: bool) -> str:
    """The front of a download's name."""
    if rows.is_stored and not rows.file:
        return f"{classifier.head.id}-all{'-with-examples' if examples else ''}"
    stem = _stem(rows.name)
    has_namesake = any(ref.id != rows.file and _stem(ref.name) == stem for ref in kept_files(classifier.head))
    return f"{stem}-{rows.file}" if rows.file and has_namesake else stem


def _stem(name: str) -> str:
    return PurePosixPath(name.removesuffix(".gz")).stem[:100] or "results"


def _with_breakdown(classifier: Classifier, table: Table, shares: Shares) -> Shares:
    """If none was asked for, the one that the page shows first, unless its column raises a question."""
    if shares.breakdown is None and (columns := table.rows.columns):
        with suppress(Invalid, Unreadable):
            return shares_of(classifier, table, Division(by=min(columns, key=lambda it: it.remoteness).name))
    return shares
