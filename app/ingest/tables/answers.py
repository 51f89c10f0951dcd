"""Recognises the columns that Sortwell added to a sorted file, and the rows that a person has corrected."""

import re
from collections.abc import Iterable
from typing import Any, get_args

from ...records.documents import category_key
from ...records.imports import cell_text
from ...records.sorted_files import NAME_JOINT, VERDICTS, Role, column_name
from .table import Row, Table, is_blank

Answers = dict[Role, int]  # the position of each added column

_ATTEMPTS = 5  # at a name for the added columns. Each sorting by release 0.1 took another
_LIKELIHOOD = re.compile(r"[01]([.,]\d+)?|\d+ ?%|")


def answer_columns(table: Table) -> Answers:
    """Empty unless the table has been sorted. People may have moved the columns, or deleted some."""
    if not table.named:
        return _by_content(table)
    positions = {category_key(name): index for index, name in enumerate(table.columns)}
    for attempt in reversed(range(_ATTEMPTS)):
        names = {role: column_name(role, attempt) for role in get_args(Role)}
        found: Answers = {role: positions[name] for role, name in names.items() if name in positions}
        judged = {"likelihood", "verdict"} <= found.keys() and _holds_verdicts(table, found["verdict"])
        if "category" in found and ("guess" in found or judged):
            return found
    return {}


def is_corrected(row: Row, answers: Answers) -> bool:
    """Whether the row's category is a person's word. That holds too for a row added after the sorting."""
    cells = {role: row[index] for role, index in answers.items()}
    verdict = category_key(cell_text(cells.get("verdict")))
    if "guess" not in cells:  # then there is no telling a corrected guess from one that was left
        return verdict in ("", "yours") or (verdict == "none" and not is_blank(cells["category"]))
    return _keys(cells["category"]) != _keys(cells["guess"]) or not (verdict or _keys(cells["guess"]))


def lists_several(cells: Iterable[Any]) -> bool:
    return any(NAME_JOINT in cell_text(cell) for cell in cells)


def _by_content(table: Table) -> Answers:
    """A sheet with no header gets none. Its added columns are told by the verdicts between them."""
    width = len(table.columns)
    for verdict in range(max(3, width - 3), width - 1):
        likelihoods = (cell_text(row[verdict - 1]) for row in table.sample.rows)
        if _holds_verdicts(table, verdict) and all(map(_LIKELIHOOD.fullmatch, likelihoods)):
            found: Answers = {"category": verdict - 2, "likelihood": verdict - 1, "verdict": verdict}
            if verdict + 1 < width - 1:
                found["to_check"] = verdict + 1
            return {**found, "guess": width - 1}
    return {}


def _holds_verdicts(table: Table, index: int) -> bool:
    """Most cells will do, as people type their own notes over some."""
    values = [cell_text(row[index]) for row in table.sample.rows if not is_blank(row[index])]
    return sum(value in VERDICTS for value in values) > len(values) / 2


def _keys(cell: Any) -> set[str]:
    return set(map(category_key, cell_text(cell).split(NAME_JOINT.strip()))) - {""}
