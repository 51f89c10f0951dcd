"""The table of a file that is read here and now, and stored nowhere."""

from collections.abc import Callable

from ...records.documents import Document
from ...repository.answers import joined
from ..classifying import Sorter
from ..recording import RowRecorder, row_keys
from ..table.guessing import guess
from ..table.rows import passing_rows
from ..table.table import Table, answered_table
from .unsorted import Unsorted


def table_of_file(
    sorter: Sorter, unsorted: Unsorted, on_progress: Callable[[float], None], *, with_texts: bool
) -> Table:
    """Without `with_texts` it can only be counted, and takes little memory."""
    recorder, parts, documents = RowRecorder(with_columns=True), [], list[Document]()
    for batch in unsorted.batches():
        recorder.add_batch(unsorted.readings, batch, row_keys(batch.documents))
        parts.append(guess(sorter, batch.documents))
        documents += batch.documents if with_texts else ()
        on_progress(batch.progress)
    rows = passing_rows(
        unsorted.readings[0].name, recorder.rows(), lambda positions: [documents[at] for at in positions]
    )
    return answered_table(sorter, rows, joined(sorter.version, parts))
