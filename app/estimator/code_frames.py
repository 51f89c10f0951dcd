"""`sortwell.read_code_frame`."""

import os
from pathlib import Path

from ..ingest.sources import bytes_source
from ..records.imports import ReadOptions
from ..service.imports.code_frames import code_frame_of
from .workspace import as_value_errors


@as_value_errors()
def read_code_frame(path: str | os.PathLike[str], sheet: str | None = None) -> dict[str, str]:
    """The names and definitions in a CSV file or a workbook, as `Classifier(categories=…)` takes them."""
    file = Path(path).expanduser()
    return code_frame_of([bytes_source(file.name, file.read_bytes())], ReadOptions(sheet=sheet))
