"""Results: the share of each category among the rows of one file, or of all."""

from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType, field
from msgspec.structs import replace

from .ambiguity import DateOrder
from .checks import Estimate
from .colours import NONE_COLOUR
from .documents import NONE_NAME
from .numbers import DecimalMark
from .results import Mention, Result
from .tones import Tone, Tones

# How a text came by its answer. "labelled" is a person's word, which may also be "none of these".
Standing = Literal["labelled", "sure", "unsure", "none"]
ColumnKind = Literal["text", "number", "date"]
Period = Literal["day", "week", "month", "quarter", "year"]


class Share(Struct, kw_only=True):
    """`documents` = `labelled` + `sure` + `unsure` + `none`. `estimate` corrects `share`.

    `tones` counts its rows with each tone. `tone_estimates` are shares of all rows, and add up to `estimate`.
    """

    id: str | None  # null for the texts that fit no category
    documents: int
    share: float
    labelled: int
    sure: int
    unsure: int
    none: int
    estimate: Estimate | None = None
    colour: str = NONE_COLOUR  # in every chart
    group: str | None = None  # that a category is in. A group has its own name here
    tones: dict[Tone, int] | UnsetType = UNSET
    tone_estimates: dict[Tone, Estimate] | UnsetType = UNSET

    @property
    def key(self) -> str:
        """Its name as it is typed, and as a subgroup's estimates have it."""
        return self.id or NONE_NAME

    @property
    def best(self) -> float:
        return self.share if self.estimate is None or self.estimate.value is None else self.estimate.value


class Difference(Struct):
    """How far a share lies above that of another subgroup, with its 95% range."""

    value: float
    low: float
    high: float
    beyond_chance: bool


class Subgroup(Struct):
    """The texts that have one value of a column, one range of its numbers, or one period of its dates."""

    value: str
    documents: int
    categories: dict[str, int]
    none: int  # texts that fit no category
    unsure: int
    # Both are by category, with NONE_NAME for none. They are empty unless the shares have estimates.
    estimates: dict[str, Estimate] = {}
    differences: dict[str, Difference] = {}  # from the subgroup that it is compared `against`
    against: str | None = None

    def count(self, category: str | None) -> int:
        return self.none if category is None else self.categories.get(category, 0)


class Breakdown(Struct):
    """`groups` has only the subgroups with rows. If they follow each other in time, `course` lists them all.

    There, `…` stands for a long run of empty periods. A week is named by its Monday.
    """

    column: str
    kind: ColumnKind
    period: Period | None
    subgroups: list[Subgroup] = field(name="groups")
    course: list[str] = []

    @property
    def places(self) -> list[str]:
        """The rows of its table."""
        in_course = set(self.course)
        return [*self.course, *(each.value for each in self.subgroups if each.value not in in_course)]


class ColumnInfo(Struct):
    name: str
    kind: ColumnKind


class CheckUsed(Struct):
    id: str
    answered: int


class Shares(Struct, kw_only=True):
    """`documents` counts rows, less those that are `waiting`, `blank`, `deleted` or posted as `examples`.

    `outdated_check` and `untoned_check` name a spot check that needs another look to give estimates.
    """

    name: str  # of the file, or of the classifier
    documents: int
    labelled: int
    sure: int
    unsure: int
    waiting: int  # rows that have no answer yet
    blank: int  # rows without a readable text
    deleted: int  # rows whose text has been deleted
    examples: int  # rows that were posted with a category
    multi_label: bool
    categories: list[Share]  # largest first
    none: Share
    groups: list[Share] = []  # largest first. A row counts once in a group
    non_answers: int = 0  # the rows of `none` that only say “n/a” or the like
    check: CheckUsed | None  # the first of `checks`
    checks: list[CheckUsed]  # on which the estimates rest, the largest first
    outdated_check: str | None  # the id of one that would give estimates, once it has had another look
    columns: list[ColumnInfo]  # that a breakdown can be by
    breakdown: Breakdown | None = None
    tone: bool = False  # whether the categories have `tones`
    untoned_check: str | None = None  # the id of one that would measure them, once its answers have tones

    @property
    def rows(self) -> list[Share]:
        return [*self.categories, self.none]

    @property
    def of_groups(self) -> "Shares":
        """The same rows, with each group in the place of its categories."""
        outermost = [*self.groups, *(each for each in self.categories if each.group is None)]
        return replace(self, categories=sorted(outermost, key=lambda each: -each.best), breakdown=None)

    @property
    def tree(self) -> list[tuple[Share, list[Share]]]:
        """Each group with its categories, among the other rows."""
        members: dict[str | None, list[Share]] = {}
        for each in self.categories:
            members.setdefault(each.group, []).append(each)
        return [(each, members[each.group] if each.group else []) for each in self.of_groups.rows]


class Division(Struct, frozen=True, kw_only=True):
    """What to break the shares down by."""

    by: str | None = None
    period: Period | None = None
    dates: DateOrder | None = None
    decimals: DecimalMark | None = None
    against: str | None = None  # the subgroup that the others are compared with
    compare: str | None = None  # the one subgroup that is compared, in place of all


class Showing(Division, frozen=True, kw_only=True):
    """How the figures are shown, on the page and in a file."""

    title: Annotated[str, Meta(max_length=200, description="Of the chart and of the workbook.")] = ""
    only: Annotated[str, Meta(description="The one category that a breakdown's chart shows.")] | None = None
    groups: Annotated[bool, Meta(description="A chart or a CSV sheet of the groups, with no breakdown.")] = (
        False
    )


class Selection(Division, frozen=True, kw_only=True):
    """One bar, or a part of it. What is left out does not narrow it."""

    category: str | None = None  # or the name for “none of these”
    in_group: Annotated[str, Meta(description="A group of categories.")] | None = None
    non_answers: Annotated[bool, Meta(description="Only those such as “n/a”.")] = False
    standing: Standing | None = None
    tone: Tone | None = None  # of that category or, without one, of any
    subgroup: str | None = field(default=None, name="group")  # a value of the breakdown
    q: Annotated[str, Meta(max_length=1000, description="Words that the text must hold.")] = ""


class CountedText(Struct):
    """In one file, `row` is its place among the rows, from 0."""

    row: int
    text: str
    categories: list[str]
    standing: Standing
    fields: dict[str, str] = {}
    id: str | None = None
    repeats: int = 1  # the rows that it stands for
    tones: Tones | UnsetType = UNSET
    mentions: list[Mention] | UnsetType = (
        UNSET  # of the category that was asked for, if a text can have several
    )


class Quote(Struct):
    text: str  # of a long one, its opening
    standing: Standing


def standing_of(result: Result) -> Standing:
    return "labelled" if result.source == "person" else result.verdict
