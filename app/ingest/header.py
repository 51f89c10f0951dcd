"""Finds where a grid's data starts, and the row that names its columns if there is one."""

from collections import Counter
from statistics import median

from ..records.documents import category_key
from ..records.imports import EXPORT_ID_COLUMN, ReadOptions, cell_text
from .names import is_known, meaning
from .profiles import is_code, word_count
from .tables import Row

_PREAMBLE_ROWS = 12
_COLUMNS_LOOKED_AT = 40
_ROWS_COMPARED = 100
_CLEAR = 2.0  # the evidence needed to pass over rows above a header


def find_header(top: dict[int, Row], options: ReadOptions) -> tuple[int, Row | None]:
    """The number of the first row of data, and the header. `top` holds the first rows that are not blank."""
    if not top:
        return 1, None
    numbers = list(top)
    rows = [[cell_text(cell).strip() for cell in row[:_COLUMNS_LOOKED_AT]] for row in top.values()]
    filled = [sum(map(bool, row)) for row in rows]
    asked = {
        category_key(name) for name in (*(options.text_columns or ()), *(options.category_columns or ()))
    }

    best, best_evidence = 0, _evidence(rows[0], rows[1:], asked)
    if options.header is not False and rows[0][0] != EXPORT_ID_COLUMN:
        for index in range(1, min(_PREAMBLE_ROWS, len(rows) - 1)):
            set_apart = numbers[index] > numbers[index - 1] + 1
            if set_apart or max(filled[:index]) < filled[index] or (index == best + 1 and best_evidence > 0):
                evidence = _evidence(rows[index], rows[index + 1 :], asked)
                if evidence >= _CLEAR and evidence > best_evidence:
                    best, best_evidence = index, evidence

    lone_title = len(rows) > 2 and filled[0] == 1 < min(filled[1:3]) and numbers[1] > numbers[0] + 1
    if best == 0 and lone_title and not any(map(is_known, rows[0])):
        return find_header({number: top[number] for number in numbers[1:]}, options)
    if best_evidence > 0 if options.header is None else options.header:
        return numbers[best] + 1, top[numbers[best]]
    return numbers[0], None


def _evidence(row: list[str], below: list[list[str]], asked: set[str]) -> float:
    """Above zero if the row differs from those below it as names differ from values."""
    if row[0] == EXPORT_ID_COLUMN or any(category_key(cell) in asked for cell in row):
        return 100
    if len(row) > 1 and [cell for cell in row if cell] == list(map(str, range(sum(map(bool, row))))):
        return _CLEAR if row[-1] not in ("", "0") else 0  # pandas numbers the columns that have no names
    evidence = 0.0
    for index, cell in enumerate(row):
        values = [other[index] for other in below if index < len(other) and other[index]]
        if cell:
            evidence += _cell_evidence(cell, values)
    return evidence


def _cell_evidence(cell: str, values: list[str]) -> float:
    counts = Counter(value.casefold() for value in values)
    repeats = counts[cell.casefold()]
    # Files that were joined end to end repeat their header now and then.
    if repeats and not (is_known(cell) and repeats < len(values) / 5 and len(values) > 4):
        return -3
    if is_known(cell):
        return 3
    if is_code(cell) and not (len(cell) <= 3 and cell[0].isalpha() and not any(map(is_code, values[:5]))):
        return -2
    words = word_count(cell)
    evidence = 1.0 if words <= 3 and meaning(cell).role != "unknown" else 0.0
    if not values:
        return evidence - (words > 3)
    some = values[:_ROWS_COMPARED]
    if sum(map(is_code, some)) >= 0.9 * len(some):
        return evidence + 2
    # How sure it is that one more value would be one that was seen already.
    settled = 1 - sum(count == 1 for count in counts.values()) / len(values)
    usual_words = median(map(word_count, some))
    if settled > 0.5 and usual_words <= 4:
        return evidence + 1.5 * settled * min(1, len(values) / 4)
    if words > 3 or cell.endswith((".", "!")):
        return -0.5 if cell.endswith(("?", ":")) else -2  # a survey names its columns by its questions
    if words <= 2 and usual_words > 3 and sum(word_count(value) <= words for value in some) <= len(some) / 20:
        return evidence + 1
    return evidence - 0.5
