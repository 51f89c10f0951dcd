"""Finds where a grid's data starts, and the row that names its columns if there is one."""

from collections import Counter
from itertools import takewhile
from statistics import median
from typing import NamedTuple

from ....records.documents import category_key
from ....records.imports import EXPORT_ID_COLUMN, ReadOptions, cell_text
from ..table import Row
from .categories import FLAGS
from .frame_names import is_frame_header
from .names import is_known, meaning
from .profiles import is_code, is_number, word_count
from .surveys import survey_header

_PREAMBLE_ROWS = 12
_COLUMNS_LOOKED_AT = 40
_ROWS_COMPARED = 100
_MANY_VALUES = 30
_CLEAR = 2.0  # the evidence needed to pass over rows above a header


class Start(NamedTuple):
    data: int  # the number of the first row of data
    header: int | None = None  # of the row that names the columns


def find_header(top: dict[int, Row], options: ReadOptions) -> Start:
    """`top` has no blank rows."""
    if not top:
        return Start(1)
    numbers = list(top)
    rows = [[cell_text(cell).strip() for cell in row[:_COLUMNS_LOOKED_AT]] for row in top.values()]
    filled = [sum(map(bool, row)) for row in rows]
    # A lone cell that starts as a comment does is a note on a wider table.
    notes = sum(1 for _ in takewhile(lambda row: row[0].startswith("# ") and not any(row[1:]), rows))
    if 0 < notes < len(rows) and filled[notes] > 1:
        return find_header({number: top[number] for number in numbers[notes:]}, options)
    if options.header is not False and (survey := survey_header(rows[:_ROWS_COMPARED], _PREAMBLE_ROWS)):
        return Start(numbers[survey[-1]] + 1, numbers[survey[0]])
    if options.header is not False and is_frame_header(rows[0], options.code_frame):
        return Start(numbers[0] + 1, numbers[0])
    named = (options.text_columns, options.category_columns, options.field_columns, options.other_columns)
    asked = {category_key(name) for names in named for name in names or ()}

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
        return Start(numbers[best] + 1, numbers[best])
    return Start(numbers[0])


def _evidence(row: list[str], below: list[list[str]], asked: set[str]) -> float:
    """Above zero if the row differs from those below it as names differ from values."""
    if row[0] == EXPORT_ID_COLUMN or any(category_key(cell) in asked for cell in row):
        return 100
    if len(row) > 1 and [cell for cell in row if cell] == list(map(str, range(sum(map(bool, row))))):
        return _CLEAR if row[-1] not in ("", "0") else 0  # pandas numbers the columns that have no names
    found = [
        (cell, _cell_evidence(cell, [other[index] for other in below if index < len(other) and other[index]]))
        for index, cell in enumerate(row)
        if cell
    ]
    # Beside clear names, years or question numbers are names too, however many there are.
    clear = sum(is_known(cell) and evidence > 0 for cell, evidence in found) > 1
    return sum(evidence for cell, evidence in found if not (clear and is_code(cell)))


def _cell_evidence(cell: str, values: list[str]) -> float:
    counts = Counter(value.casefold() for value in values)
    repeats, known, words = counts[cell.casefold()], is_known(cell), word_count(cell)
    # Files that were joined end to end repeat their header now and then.
    if repeats and not (known and repeats < len(values) / 5):
        return -3
    some = values[:_ROWS_COMPARED]
    codes = sum(map(is_code, some))
    if cell[0].isalpha() and is_code(cell) and some and all(map(is_number, some)):
        return 1  # such as Q1 above ratings
    if is_code(cell) and not known and (codes or not cell[0].isalpha()):
        return -2
    by_name = 2 if known else int(words <= 3 and meaning(cell).role != "unknown")
    if not values:
        return by_name - (words > 3)
    if codes >= 0.9 * len(some) or (counts.keys() <= FLAGS.keys() and cell.casefold() not in FLAGS):
        return by_name + 2
    # How sure it is that one more value would be one that was seen already.
    settled = 1 - sum(count == 1 for count in counts.values()) / len(values)
    usual_words = median(map(word_count, some))
    if settled == 1 and usual_words <= 4 and len(values) >= max(_MANY_VALUES, 5 * len(counts)):
        return by_name + 3  # outweighs a long question as the name of the text
    if settled > 0.5 and usual_words <= 4:
        return by_name + 1.5 * settled * min(1, len(values) / 4)
    if words > 3 or cell.endswith((".", "!")):
        asks = cell.endswith(("?", ":")) and sum(value.endswith("?") for value in some) < len(some) / 5
        return -0.5 if asks else -2.5  # a survey names its columns by its questions
    as_short = sum(word_count(value) <= words for value in some)
    return by_name + (1 if words <= 2 and usual_words > 3 and as_short <= len(some) / 20 else -0.5)
