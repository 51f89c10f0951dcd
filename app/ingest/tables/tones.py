"""Reads the tones that people have given in a table: in an export, a JSON record or a sorted file."""

from collections.abc import Sequence
from typing import Any

from ...errors import Invalid
from ...records.documents import Document, category_key
from ...records.tones import changed_tones
from .answers import corrected_tones
from .layout.plans import Plan
from .table import Chunk


def add_tones(documents: Sequence[Document], chunk: Chunk, plan: Plan) -> dict[int, str]:
    """Returns the faults by row. What a cell says of anything but the row's categories is passed over."""
    faults = {}
    for document, cells, number in zip(documents, _cells(chunk, plan), chunk.numbers, strict=False):
        if cells and document.categories:
            (cell, guess), own = cells, set(map(category_key, document.categories))
            if isinstance(cell, dict):  # another tool's record may have such a key, with other values
                cell = {name: tone for name, tone in cell.items() if category_key(name) in own}
            try:
                tones = changed_tones(cell, guess, document.categories)
            except Invalid as error:
                faults[number] = error.detail
            else:
                document.tones = {name: it for name, it in tones.items() if category_key(name) in own} or None
    return faults


def _cells(chunk: Chunk, plan: Plan) -> Sequence[tuple[Any, Any] | None]:
    """Each row's tones, and Sortwell's own guesses among them."""
    if plan.corrections:
        return [corrected_tones(row, plan.answers) for row in chunk.rows]
    if plan.tones:
        return [(cell, None) for cell in chunk.column(plan.tones.index)]
    return [(cell, None) if isinstance(cell, dict) else None for cell in chunk.field("tones")]
