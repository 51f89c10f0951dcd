"""The results as files to hand on."""

from pathlib import PurePosixPath
from typing import IO, TYPE_CHECKING

from flask import Response

from ...records.shares import Shares, Showing
from ...repository.classifier import Classifier
from ..responder import download

if TYPE_CHECKING:
    from ...service.table.table import Table


def figures_file(
    classifier: Classifier, table: "Table", shares: Shares, showing: Showing, format: str
) -> Response:
    from ...export.shares import write_results_file

    def write(out: IO[bytes]) -> str:
        write_results_file(out, format, shares, showing.only)
        return f"{PurePosixPath(shares.name).stem[:100] or 'results'}-shares.{format}"

    return download(write)
