"""What reading gives, whatever the format, and the rules that every document must meet."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ..records import limits
from ..records.documents import Document
from ..records.imports import Layout, Problem
from ..records.results import Correction
from ..records.sorted_files import Added, Placement, Signature
from .sources import Source

Purpose = Literal["teach", "sort"]


@dataclass
class Batch:
    """`documents`, `rows`, `cells` and, for loose documents, `files` run in parallel.

    `cells` follow the layout's columns. A row may end in more cells, for which no column is named.
    """

    documents: list[Document]
    rows: list[int]
    problems: list[Problem]
    cells: Sequence[Sequence[Any]]
    progress: float
    files: Sequence[Source] = ()
    unreadable: dict[int, str] = field(default_factory=dict)  # of what is sorted: the cause, by position
    table: int = 0  # which of the tables that are sorted together it is from
    corrections: dict[int, Correction] = field(default_factory=dict)  # in a sorted file, by the row's number
    garbled: Sequence[int] = ()  # the numbers of the rows with bytes that did not fit the encoding
    footer: Sequence[Sequence[Any]] = ()  # the rows under the table's end, such as its totals
    left_out: Sequence[int] = ()  # the numbers of those that have something in the table's columns


class Reading(ABC):
    """One table, or all the loose documents."""

    name: str
    layout: Layout
    manifest: dict[str, Any] | None = None  # the first line of an exported classifier
    source: Source | None = None  # of a table
    answers: Mapping[Added, int] = {}  # the columns that an earlier sorting by this classifier added
    signature = Signature()

    @property
    def title(self) -> str:
        """Tells it from the other readings of an upload."""
        return f"{self.name}, sheet {self.layout.sheet}" if len(self.layout.sheets_read) > 1 else self.name

    @property
    def placement(self) -> Placement:
        return Placement()

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """Each call reads from the start."""


def fault_of(document: Document) -> str | None:
    """Why a document cannot be stored."""
    if len(document.text) > limits.TEXT_CHARACTERS:
        return f"The text is longer than {limits.TEXT_CHARACTERS:,} characters. Split it into parts."
    if (not document.text or document.text.isspace()) and not document.tokens:
        return "The text is blank."
    if any(len(name) > limits.NAME_CHARACTERS for name in document.categories):
        return f"The category's name is longer than {limits.NAME_CHARACTERS} characters."
    if len(document.id or "") > limits.NAME_CHARACTERS:
        return f"The id is longer than {limits.NAME_CHARACTERS} characters."
    return None
