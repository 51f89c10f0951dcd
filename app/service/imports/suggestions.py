"""Which of a previewed table's other columns would help as fields."""

from typing import TYPE_CHECKING

from ...ingest.dates import is_day_or_time
from ...records import limits
from ...records.imports import DOCUMENTS_FORMAT, Layout, cell_text

if TYPE_CHECKING:
    from ...ingest.reading import Batch

# These keep the trial to about a second.
_ROWS, _COLUMNS, _CHARACTERS, _CATEGORIES = 1500, 24, 600, 200


def helpful_fields(layout: Layout, batch: "Batch") -> list[str]:
    """Dates are left out: rows of one day are often alike, but that day never comes again."""
    used = {*layout.text_columns, *layout.category_columns}
    others = [(index, name) for index, name in enumerate(layout.columns) if name not in used][:_COLUMNS]
    if not others or layout.corrections or layout.format == DOCUMENTS_FORMAT:
        return []
    from ...engine.examples import Examples
    from ...engine.training.screening import helpful_columns

    labelled = [row for row, document in enumerate(batch.documents) if document.categories]
    rows = labelled[:: len(labelled) // _ROWS + 1]
    documents, cells = [batch.documents[row] for row in rows], [batch.cells[row] for row in rows]
    if len({name for each in documents for name in each.categories}) > _CATEGORIES:
        return []
    columns = {name: [cell_text(row[index]).strip() for row in cells] for index, name in others}
    usable = {
        name: values
        for name, values in columns.items()
        if 0 < max(map(len, values), default=0) <= limits.FIELD_CHARACTERS
        and 2 * sum(map(is_day_or_time, values)) <= sum(map(bool, values))
    }
    texts = [each.text[:_CHARACTERS] for each in documents]
    return helpful_columns(Examples(texts, [each.categories for each in documents]), usable)
