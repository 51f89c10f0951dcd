"""Recognises the columns that Sortwell added to a sorted file, and the rows that a person has corrected."""

import re
from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, get_args

from ...records.documents import category_key, tidy
from ...records.groups import split_name
from ...records.imports import ReadOptions, cell_text
from ...records.results import Correction
from ...records.sorted_files import (
    NAME_JOINT,
    VERDICTS,
    Added,
    GroupRole,
    Naming,
    Role,
    Signature,
    ToneRole,
    column_name,
    indicator_in,
)
from ...records.tones import TONES
from .table import Row, Table, is_blank

AddedColumns = dict[Added, int]  # the position of each added column

_ATTEMPTS = 5  # at a name for the added columns
_LIKELIHOOD = re.compile(r"[01]([.,]\d+)?|\d+ ?%|")
_NAMED_CATEGORY = re.compile(r"category \((.+)\)", re.IGNORECASE)


@dataclass(frozen=True)
class Sorting:
    """The columns that one classifier has added to a table."""

    answers: AddedColumns
    naming: Naming
    classifier: str  # its id, or blank if the file does not say
    guessed: frozenset[str]  # the keys of the categories that it gave

    def fits(self, categories: Iterable[str]) -> bool:
        """Whether a classifier with these categories could have given most of the guesses."""
        return 2 * len(self.guessed & set(map(category_key, categories))) >= len(self.guessed)


def sortings_of(table: Table) -> list[Sorting]:
    """Empty unless the table has been sorted. People may have moved the columns, or deleted some."""
    found = _by_name(table) if table.named else ((answers, 0) for answers in _by_content(table))
    return [_sorting(table, answers, naming) for answers, naming in found]


def own_sorting(sortings: list[Sorting], remembered: ReadOptions) -> Sorting | None:
    """The one that names this classifier, or else one that names none and has this one's categories."""
    signed = (
        each for each in sortings if each.classifier and each.classifier == remembered.classifier.lower()
    )
    unsigned = (each for each in sortings if not each.classifier and each.fits(remembered.known_categories))
    return next(signed, None) or next(unsigned, None)


def signature_of(sortings: list[Sorting], remembered: ReadOptions) -> Signature:
    """That of the columns which this classifier writes when it sorts the table."""
    if own := own_sorting(sortings, remembered):
        return Signature(remembered.classifier, own.naming)
    name = tidy(remembered.classifier_name) or remembered.classifier
    return Signature(remembered.classifier, name if sortings and name else 0)


def is_corrected(row: Row, answers: AddedColumns) -> bool:
    """Whether the row's category is a person's word. That holds too for a row added after the sorting."""
    cells = {role: row[index] for role, index in answers.items()}
    verdict = category_key(cell_text(cells.get("verdict")))
    if corrected_tones(row, answers):
        return True
    if "guess" not in cells:  # then there is no telling a corrected guess from one that was left
        return verdict in ("", "yours") or (verdict == "none" and not is_blank(cells["category"]))
    return _keys(cells["category"]) != _keys(cells["guess"]) or not (verdict or _keys(cells["guess"]))


def correction_of(row: Row, answers: AddedColumns) -> Correction | None:
    """None unless a person has typed a category into the row."""
    typed = _names(row[answers["category"]])
    if not typed or not is_corrected(row, answers):
        return None
    guess = _names(row[answers["guess"]]) if "guess" in answers else []
    return Correction(typed, guess, corrected_tones(row, answers))


def corrected_tones(row: Row, answers: AddedColumns) -> tuple[str, str] | None:
    """The cell in which a person has changed a tone, and the guess that stood there."""
    if (column := answers.get("tones", answers.get("tone"))) is None:
        return None
    typed, guess = cell_text(row[column]), cell_text(row[answers["tone_guess"]])
    return (typed, guess) if typed.strip() and _keys(typed) != _keys(guess) else None


def lists_several(cells: Iterable[Any]) -> bool:
    return any(NAME_JOINT in cell_text(cell) for cell in cells)


def _sorting(table: Table, answers: AddedColumns, naming: Naming) -> Sorting:
    ids = Counter(_values(table, answers["classifier"]) if "classifier" in answers else ())
    guesses = _values(table, answers.get("guess", answers["category"]))
    guessed = frozenset(key for cell in set(guesses) for key in map(category_key, _names(cell)))
    return Sorting(answers, naming, category_key(max(ids, key=ids.__getitem__, default="")), guessed)


def _by_name(table: Table) -> Iterator[tuple[AddedColumns, Naming]]:
    free = {category_key(name): index for index, name in enumerate(table.columns)}
    named = [found[1] for found in map(_NAMED_CATEGORY.fullmatch, table.columns) if found]
    namings: list[Naming] = [*reversed(range(_ATTEMPTS)), *named]
    for naming in namings:
        names = {role: category_key(column_name(role, naming)) for role in get_args(Role)}
        found: AddedColumns = {role: free[name] for role, name in names.items() if name in free}
        for mark, roles in (("tone_guess", ToneRole), ("group_verdict", GroupRole)):
            if mark not in found:  # then a column such as “tone” or “group” is the person's own
                found = {role: index for role, index in found.items() if role not in get_args(roles)}
        judged = {"likelihood", "verdict"} <= found.keys() and _mostly_holds(
            table, found["verdict"], VERDICTS
        )
        if "category" in found and ("guess" in found or judged):
            for index in free.values():
                if indicator := indicator_in(table.columns[index], naming):
                    found[indicator] = index
            free = {name: index for name, index in free.items() if index not in found.values()}
            yield found, naming


def _by_content(table: Table) -> Iterator[AddedColumns]:
    """A sheet with no header gets none. Its added columns come last, and are told by their verdicts."""
    end = len(table.columns)
    for verdict in reversed(range(3, end - 1)):
        likelihoods, tones = _values(table, verdict - 1), _tones_before(table, end)
        if (
            1 < end - len(tones) - verdict <= 4
            and _mostly_holds(table, verdict, VERDICTS)
            and all(map(_LIKELIHOOD.fullmatch, likelihoods))
        ):
            groups = _groups_before(table, verdict - 2)
            yield groups | _around_verdict(table, verdict, end - len(tones)) | tones
            end = verdict - 2 - len(groups)


def _groups_before(table: Table, category: int) -> AddedColumns:
    """The columns of groups, if they stand before this one."""
    if category < 3 or not _mostly_holds(table, category - 1, VERDICTS):
        return {}
    fronts = {split_name(name)[0] for name in _values(table, category)}
    has_groups = not fronts.isdisjoint(_values(table, category - 2))
    return {"group": category - 2, "group_verdict": category - 1} if has_groups else {}


def _tones_before(table: Table, end: int) -> AddedColumns:
    """The columns of tones, if the added columns that end here have them."""
    layouts: list[list[Role]] = [["tone", "tones", "tone_guess"], ["tone", "tone_guess"]]
    for roles in layouts:
        if _mostly_holds(table, end - len(roles), TONES):
            return dict(zip(roles, range(end - len(roles), end), strict=True))
    return {}


def _around_verdict(table: Table, verdict: int, end: int) -> AddedColumns:
    """Of the columns between the verdict and `end`, the guess is the one that most often has the category."""
    category = verdict - 2
    guess = max(
        range(verdict + 1, min(verdict + 3, end)),
        key=lambda index: (sum(row[index] == row[category] for row in table.sample.rows), index),
    )
    found: AddedColumns = {
        "category": category,
        "likelihood": verdict - 1,
        "verdict": verdict,
        "guess": guess,
    }
    if guess > verdict + 1:
        found["to_check"] = verdict + 1
    if guess + 1 < end:
        found["classifier"] = guess + 1
    return found


def _mostly_holds(table: Table, index: int, words: Container[str]) -> bool:
    """Most cells will do, as people type their own notes over some."""
    values = _values(table, index)
    return sum(value in words for value in values) > len(values) / 2


def _values(table: Table, index: int) -> list[str]:
    return [cell_text(row[index]) for row in table.sample.rows if not is_blank(row[index])]


def _names(cell: Any) -> list[str]:
    """Joined again, they give the cell as it was typed."""
    parts = map(cell_text, cell) if isinstance(cell, list) else cell_text(cell).split(NAME_JOINT)
    return [part for part in parts if part.strip()]


def _keys(cell: Any) -> set[str]:
    return set(map(category_key, cell_text(cell).split(NAME_JOINT.strip()))) - {""}
