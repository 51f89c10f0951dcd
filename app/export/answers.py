"""The columns that sorting adds to a person's table: their names, and their cells for one result."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, count
from typing import Any, get_args

from ..records.documents import category_key
from ..records.imports import Layout
from ..records.results import Result
from ..records.sorted_files import (
    NAME_JOINT,
    Added,
    GroupRole,
    Indicator,
    Naming,
    Placement,
    Role,
    Signature,
    ToneRole,
    column_name,
    indicator_in,
)
from ..records.tones import spell_tones

UNSURE_COLOUR = "FFE9A8"
_WIDTHS: dict[Added, int] = {
    "group": 22,
    "group_verdict": 15,
    "category": 22,
    "likelihood": 13,
    "verdict": 12,
    "to_check": 22,
    "guess": 22,
    "classifier": 22,
    "tone": 12,
    "tones": 40,
    "tone_guess": 12,
}
_INDICATOR_WIDTH = 16

SortedRow = tuple[int, Sequence[Any], Result]  # its number as the spreadsheet counts, its cells, its result


@dataclass(frozen=True)
class SortedTable:
    layout: Layout
    placement: Placement
    earlier: Mapping[Added, int]  # the columns that an earlier sorting added, which are now replaced
    rows: Iterable[SortedRow]
    signature: Signature = field(default_factory=Signature)
    footer: Sequence[Sequence[Any]] = ()  # the rows under its end, known once `rows` have been read
    categories: Mapping[str, str] = field(default_factory=dict)  # by its key, each one's group or ""

    def added_names(self, roles: Sequence[Added], columns: Iterable[str]) -> list[str]:
        return added_names(roles, columns, self.signature.naming)

    def answer_cells(self, roles: Sequence[Added], result: Result) -> list[Any]:
        cells = _answer_cells(result)
        cells["classifier"] = self.signature.classifier
        if "tone_guess" in roles:
            cells |= _tone_cells(result, "tones" if "tones" in roles else "tone")
        given = [*map(category_key, (result.correction or result).categories)]
        if "group_verdict" in roles:
            cells["group"] = NAME_JOINT.join(dict.fromkeys(filter(None, map(self.categories.get, given))))
            cells["group_verdict"] = _group_verdict(result, cells["verdict"]) if cells["group"] else "none"
        return [
            self._mark(role, given, result) if isinstance(role, Indicator) else cells[role] for role in roles
        ]

    def _mark(self, indicator: Indicator, given: list[str], result: Result) -> int | None:
        """Blank for a row that Results do not count, and for a category that has gone."""
        is_counted = result.correction or result.reason not in ("empty", "unreadable", "left_out")
        return int(indicator.key in given) if is_counted and indicator.key in self.categories else None

    def own(self, cells: Sequence[Any]) -> Sequence[Any]:
        """The cells that are the person's."""
        if not self.earlier:
            return cells
        return [cell for index, cell in enumerate(cells) if index not in self.earlier.values()]


def added_roles(
    multi_label: bool, tone: bool = False, groups: bool = False, indicated: Iterable[str] = ()
) -> list[Added]:
    unused = {*(() if multi_label else ("to_check", "tones")), *(() if tone else get_args(ToneRole))}
    unused.update(() if groups else get_args(GroupRole))
    indicators = map(Indicator.of, sorted(indicated, key=str.casefold))
    return [*(role for role in get_args(Role) if role not in unused), *indicators]


def width_of(role: Added) -> int:
    return _WIDTHS.get(role, _INDICATOR_WIDTH)


def added_names(roles: Sequence[Added], columns: Iterable[str], first: Naming = 0) -> list[str]:
    """All get the same prefix or number if a column of the person's could be taken for one of them."""
    columns = list(columns)
    taken = set(map(category_key, columns))
    namings = count(first) if isinstance(first, int) else chain([first], (f"{first} {n}" for n in count(2)))
    free = (naming for naming in namings if not any(indicator_in(column, naming) for column in columns))
    attempts = ([column_name(role, naming) for role in roles] for naming in free)
    return next(names for names in attempts if taken.isdisjoint(map(category_key, names)))


def _answer_cells(result: Result) -> dict[Role, Any]:
    if kept := result.correction:  # with the guess that it replaced, so that it can still be taught
        typed, guess = NAME_JOINT.join(kept.categories), NAME_JOINT.join(kept.guess)
        return {"category": typed, "likelihood": None, "verdict": "yours", "to_check": "", "guess": guess}
    names = NAME_JOINT.join(result.categories)
    return {
        "category": names,
        "likelihood": None if result.source else _likelihood(result),
        "verdict": _verdict(result),
        "to_check": NAME_JOINT.join(result.unsure or ()),
        "guess": names,
    }


def _tone_cells(result: Result, correctable: Role) -> dict[Role, Any]:
    cells: dict[Role, Any] = {"tone": result.tone or "", "tones": spell_tones(result.tones or {})}
    typed, guess = (result.correction and result.correction.tones) or [cells[correctable]] * 2
    return cells | {correctable: typed, "tone_guess": guess}


def _verdict(result: Result) -> str:
    if result.reason in ("unreadable", "left_out"):
        return result.reason.replace("_", " ")
    if result.source == "person":
        return "yours"
    return "rule" if result.source and result.verdict != "unsure" else result.verdict


def _group_verdict(result: Result, verdict: str) -> str:
    return result.group.verdict if verdict == "unsure" and result.group else verdict


def _likelihood(result: Result) -> float | None:
    """Several categories are as likely as the least likely of them."""
    given = (ranked.likelihood for ranked in reversed(result.ranking) if ranked.id in result.categories)
    return next((round(likelihood, 4) for likelihood in given), None)
