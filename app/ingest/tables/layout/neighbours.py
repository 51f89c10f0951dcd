"""Tells a table's own columns from a note or a lookup list that stands beside it."""

from itertools import groupby

from ..table import Table
from .columns import choose_text
from .profiles import Profile

_SAME_ROWS = 0.9


def own_columns(
    table: Table, columns: list[Profile], text: list[Profile] | None, taken: list[Profile]
) -> list[Profile]:
    """Those of the table that holds the texts."""
    blocks = _blocks(table, columns) if table.header else []
    if len(blocks) < 2:
        return columns
    guesses = (choose_text([c for c in block if c not in taken] or block, block, []) for block in blocks)
    main = text[-1] if text else max((guess.columns[-1] for guess in guesses), key=_likeness_to_texts)
    rows = _filled_rows(next((block for block in blocks if main in block), columns))
    own = [block for block in blocks if _belongs(block, rows) or any(c in block for c in text or ())]
    return columns if len(own) in (0, len(blocks)) else [column for block in own for column in block]


def _blocks(table: Table, columns: list[Profile]) -> list[list[Profile]]:
    """The runs of columns between empty ones, and between the edges of Excel's tables."""

    def block(column: Profile) -> int | None:
        starts = (each.columns.start for each in table.excel_tables if column.index in each.columns)
        return min(starts, default=-1 if column.named or column.values else None)

    return [list(run) for key, run in groupby(columns, block) if key is not None]


def _likeness_to_texts(column: Profile) -> tuple[bool, bool, float]:
    return column.meaning == ("text", 3), column.meaning.role == "text" or column.words >= 3, column.length


def _belongs(block: list[Profile], rows: set[int]) -> bool:
    """Some people leave an empty column within a table. A lookup list names each key once, with no gaps."""
    filled, first = _filled_rows(block), block[0]
    if len(filled & rows) >= _SAME_ROWS * len(filled | rows):
        return True
    is_list = not first.repetition and sum(is_filled for is_filled, _ in groupby(first.texts, bool)) <= 1
    return first.named and not is_list and filled <= rows


def _filled_rows(block: list[Profile]) -> set[int]:
    return {row for column in block for row, text in enumerate(column.texts) if text}
