"""Finds where a table ends, and its totals or the notes under it begin."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ...records.imports import cell_text
from ...records.numbers import decimal_mark_of, read_number
from ..date_words import plain
from ..workbooks.excel_tables import ExcelTable
from .table import Chunk, Row, Table, is_blank

Footer = list[tuple[int, Row]]  # rows, with their numbers

_FOOTER_ROWS = 8
_LABEL_CHARACTERS = 40
_FEWEST_TERMS = 3  # different ones, since a few small numbers may add up to the next by chance
_TOTAL = re.compile(
    plain(
        "(?:sub|zwischen|gesamt|end|eind|sous )?"
        "(?:totals?|totale?|totaal|totalt|totaux|totales|sum|summe|summa|suma|soma|somme|ergebnis|gesamt)"
        "|insgesamt|gesamtbetrag|razem|celkem|yhteensä|i alt|összesen|toplam|jumlah|итого?|всего|разом|σύνολο"
        "|合計|合计|总计|總計|総計|小計|小计|集計|합계|총계|المجموع|الإجمالي"
        "|(?:closing|ending) balance|endsaldo|kontostand"
    )
)
# These may stand below a total. On its own, "Average" may be an answer to a survey.
_OTHER_FIGURE = re.compile(r"average|mean|median|min|max|durchschnitt|mittelwert|anzahl|moyenne|promedio|")
# Words that such a label may have besides. "Total mess" is a text.
_QUALIFIER = re.compile(
    r"\b(?:grand|sub|net|gross|general|generale|geral|genel|overall|of|all|for|the|month|year|period|amount"
    r"|count|rows|items|debits?|credits?|spent|due|eur|usd|gbp|chf|ht|ttc|netto|brutto)\b|[\W\d_]"
)


def with_footers(
    chunks: Iterable[Chunk], own: Sequence[int], stated: ExcelTable | None, *, has_neighbours: bool
) -> Iterator[tuple[Chunk, Footer]]:
    """`own` are the positions of the table's columns, and `stated` is the Excel table that has its texts."""
    has_ended = False
    for count, chunk in enumerate(chunks):
        end = 0 if has_ended else _stated_end(chunk, own, stated)
        if end is None and chunk.last:
            end = _apparent_end(chunk, own, is_whole=count == 0, has_neighbours=has_neighbours)
        if end is None:
            yield chunk, []
            continue
        has_ended = True
        footer = list(zip(chunk.numbers[end:], chunk.rows[end:], strict=True))
        yield replace(chunk, numbers=chunk.numbers[:end], rows=chunk.rows[:end]), footer


def stated_table(table: Table, text: int) -> ExcelTable | None:
    """The Excel table in which the texts end. They may go on further down, in one with the same columns."""
    tables = [each for each in table.excel_tables if text in each.columns]
    names = [each.names for each in tables if each.rows.start == table.placement.header]
    return max((each for each in tables if each.names in names), key=lambda it: it.rows.stop, default=None)


def filled_cells(row: Row, own: Sequence[int]) -> dict[int, str]:
    return {index: cell_text(row[index]).strip() for index in own if not is_blank(row[index])}


def _stated_end(chunk: Chunk, own: Sequence[int], stated: ExcelTable | None) -> int | None:
    """A program that adds rows right under an Excel table may not have made it longer."""
    if stated is None or stated.rows.stop not in chunk.numbers:
        return None
    end = chunk.numbers.index(stated.rows.stop)
    return end if stated.has_totals or not filled_cells(chunk.rows[end], own) else None


def _apparent_end(chunk: Chunk, own: Sequence[int], *, is_whole: bool, has_neighbours: bool) -> int | None:
    """At the first of the last rows that are totals, with only notes of a single cell among them."""
    rows = chunk.rows
    upwards = ((at, cells) for at in reversed(range(len(rows))) if (cells := filled_cells(rows[at], own)))
    last_rows = list(islice(upwards, _FOOTER_ROWS))
    end = None
    for at, cells in last_rows if len(own) > 1 else ():
        if (at, is_whole) == (0, True):  # a table has at least one row
            break
        label = _label(cells)
        if label is not None and (_TOTAL.fullmatch(label) or (is_whole and _adds_up(cells, rows, at))):
            end = at
        elif len(cells) > 1 and (label is None or not _OTHER_FIGURE.fullmatch(label)):
            break
    if end is None and not has_neighbours:  # a list beside the table may be the longer of the two
        return None
    return next((at + 1 for at, _ in last_rows if end is None or at < end), end)


def _label(cells: dict[int, str]) -> str | None:
    """The main words of a row that has only numbers besides. None for any other row."""
    words = [text for text in cells.values() if read_number(text) is None]
    if len(words) > 1 or len(label := "".join(words)) > _LABEL_CHARACTERS:
        return None
    return " ".join(_QUALIFIER.sub(" ", plain(label)).split())


def _adds_up(cells: dict[int, str], rows: Sequence[Row], at: int) -> bool:
    """Whether it has numbers, and each is the sum of those above it."""
    numbers = [index for index, text in cells.items() if read_number(text) is not None]
    return bool(numbers) and all(
        _is_sum([cell_text(row[index]) for row in rows[: at + 1]]) for index in numbers
    )


def _is_sum(column: list[str]) -> bool:
    mark = decimal_mark_of(column)
    *terms, total = (read_number(text.strip(), mark) or 0.0 for text in column)
    return len(set(terms) - {0}) >= _FEWEST_TERMS and math.isclose(sum(terms), total, abs_tol=0.005)
