"""Results: the share of each category in a sorted file or in the pile."""

from typing import Literal

from msgspec import Struct

from .ambiguity import DateOrder
from .checks import Estimate

# How a text came by its answer. "labelled" is a person's word, which may also be "none of these".
Standing = Literal["labelled", "sure", "unsure", "none"]
ColumnKind = Literal["text", "number", "date"]
Period = Literal["day", "week", "month", "quarter", "year"]


class Share(Struct, kw_only=True):
    """`documents` = `labelled` + `sure` + `unsure` + `none`. `estimate` corrects `share`."""

    id: str | None  # null for the texts that fit no category
    documents: int
    share: float
    labelled: int
    sure: int
    unsure: int
    none: int
    estimate: Estimate | None = None

    @property
    def best(self) -> float:
        return self.share if self.estimate is None or self.estimate.value is None else self.estimate.value


class Group(Struct):
    """The texts that have one value of a column, one range of its numbers, or one period of its dates."""

    value: str
    documents: int
    categories: dict[str, int]
    none: int  # texts that fit no category
    unsure: int

    def count(self, category: str | None) -> int:
        return self.none if category is None else self.categories.get(category, 0)


class Breakdown(Struct):
    column: str
    kind: ColumnKind
    period: Period | None
    groups: list[Group]


class ColumnInfo(Struct):
    name: str
    kind: ColumnKind


class CheckUsed(Struct):
    id: str
    answered: int


class Shares(Struct, kw_only=True):
    name: str  # of the file, or of the classifier
    documents: int
    labelled: int
    sure: int
    unsure: int
    blank: int  # rows without a readable text, which are not among `documents`
    examples: int  # stored documents that came with a category and are left out
    multi_label: bool
    categories: list[Share]  # largest first
    none: Share
    check: CheckUsed | None
    columns: list[ColumnInfo]  # that a breakdown can be by
    breakdown: Breakdown | None = None

    @property
    def rows(self) -> list[Share]:
        return [*self.categories, self.none]


class Grouping(Struct, frozen=True, kw_only=True):
    """What to break the shares down by."""

    by: str | None = None
    period: Period | None = None
    dates: DateOrder | None = None


class Selection(Grouping, frozen=True, kw_only=True):
    """One bar, or a part of it. What is left out does not narrow it."""

    category: str | None = None  # or the name for “none of these”
    standing: Standing | None = None
    group: str | None = None  # a value of the breakdown


class CountedText(Struct):
    """`row` is its place among a file's rows, from 0, or a stored document's number."""

    row: int
    text: str
    categories: list[str]
    standing: Standing
    fields: dict[str, str] = {}
    id: str | None = None
