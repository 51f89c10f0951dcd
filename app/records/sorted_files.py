"""What the reader and the writer of a sorted file agree on: its added columns, or its folders."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from msgspec import Struct

from .documents import NONE_NAME, category_key

# `to_check` is only for a multi-label classifier. `guess` repeats `category`, so that a correction shows.
# `classifier` holds the id of the classifier that the columns belong to.
# `tone` is that of the whole text, and `tones` those of several categories. `tone_guess` repeats the last.
ToneRole = Literal["tone", "tones", "tone_guess"]
GroupRole = Literal["group", "group_verdict"]
Role = Literal[GroupRole, "category", "likelihood", "verdict", "to_check", "guess", "classifier", ToneRole]
HIDDEN_ROLES: frozenset[Role] = frozenset({"guess", "classifier", "tone_guess"})
# A verdict cell holds the verdict of a model's answer, or else says where the answer came from.
VERDICTS = frozenset({"sure", "unsure", "none", "yours", "rule", "unreadable", "left out"})
NAME_JOINT = " | "

# How a set of added columns is named. 0 gives the plain names, and a higher number is for a file that
# uses those already. A classifier's name is for a file that has another classifier's columns too.
Naming = int | str

UNSURE_FOLDER = "_unsure"
NONE_FOLDER = "_no category"
UNREADABLE_FOLDER = "_unreadable"
CAUSES_FILE = "_causes.txt"
LISTING_FILE = "_sortwell.json"
ORIGINS_FILE = "_sortwell-list.csv"  # for people: where each document came from


@dataclass(frozen=True)
class Indicator:
    """A column that holds 1 where a row has this category, and otherwise 0."""

    key: str
    name: str = field(compare=False)

    @classmethod
    def of(cls, name: str) -> "Indicator":
        return cls(category_key(name), name)


Added = Role | Indicator


def indicator_in(column: str, naming: Naming) -> Indicator | None:
    """The one that a column of this name would be."""
    front = column_name(Indicator.of(""), naming)
    return Indicator.of(column[len(front) :]) if column.casefold().startswith(front.casefold()) else None


def column_name(role: Added, naming: Naming) -> str:
    if isinstance(role, Indicator):
        return f"{column_name('category', naming)}: {role.name}"
    if isinstance(naming, str):
        return f"{column_name(role, 0)} ({naming})"
    if naming == 0 and role not in HIDDEN_ROLES:
        return role
    return f"sortwell_{role}" + (f"_{naming}" if naming > 1 else "")


def same_categories(some: Iterable[str], others: Iterable[str]) -> bool:
    """No names at all say the same as “(none)”."""
    ours, theirs = ({*map(category_key, names)} - {"", NONE_NAME} for names in (some, others))
    return ours == theirs


class Signature(Struct, frozen=True):
    """Whose columns are added to a table, and how they are named if those names are free."""

    classifier: str = ""
    naming: Naming = 0


class Placement(Struct, frozen=True):
    """Where a table lies on its sheet or in its CSV file. Rows count from 1, and columns from 0."""

    above: dict[int, Sequence[Any]] = {}  # the titles and headers, by their rows
    header: int | None = None
    left: int = 0
    bottom: int | None = None  # its last row in a workbook, above any totals
    # These count from `left`.
    text: int = 0
    own: range | None = None  # its columns, if a note or another list stands beside them


class ListedCopy(Struct, omit_defaults=True):
    """One copy of a document in the sorted folders."""

    path: str
    digest: str  # the SHA-256 of its bytes, by which it is known after a move
    guess: list[str]
    corrected: bool = False  # a person chose its folder, before the documents were sorted again


class Listing(Struct):
    """Lies beside the sorted folders, and says where Sortwell put each document."""

    classifier: str
    categories: dict[str, str]  # by the names of their folders
    copies: list[ListedCopy]
