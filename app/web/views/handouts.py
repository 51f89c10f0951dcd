"""The results as files to hand on, each under a name of its own."""

from collections.abc import Callable
from typing import IO, TYPE_CHECKING

from flask import Response

from ...export.names import figures_name, rows_name
from ...records.shares import Selection, Shares, Showing
from ...repository.classifier import Classifier
from ..responder import download

if TYPE_CHECKING:
    from ...service.table.rows import RowSet
    from ...service.table.table import Table


def figures_file(
    classifier: Classifier, table: "Table", shares: Shares, showing: Showing, format: str, *, examples: bool
) -> Response:
    from ...service.table.handouts import name_of_rows, write_figures

    def named(out: IO[bytes]) -> str:
        write_figures(out, classifier, table, shares, showing, format)
        return figures_name(name_of_rows(classifier, table.rows, examples=examples), shares, showing, format)

    return download(named)


def rows_file(
    classifier: Classifier,
    rows: "RowSet",
    selection: Selection,
    format: str,
    write: Callable[[IO[bytes]], None],
    *,
    examples: bool,
) -> Response:
    from ...service.table.handouts import name_of_rows

    def named(out: IO[bytes]) -> str:
        write(out)
        return rows_name(name_of_rows(classifier, rows, examples=examples), selection, format)

    return download(named)
