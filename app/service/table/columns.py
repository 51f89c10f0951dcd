"""What a figure counts rows by. Each kind of figure is one `Columns`, and all are counted the same way."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Generic, NamedTuple, TypeVar

from ...records.documents import NONE, Label
from ...records.shares import Standing
from ...repository.head import Head
from .coverage import Domain
from .table import Answer, Table

K = TypeVar("K", bound=Hashable)

Places = frozenset[int]  # among the columns, of which the last is for the rows that are in no other


class Placing(NamedTuple):
    """The columns that the rows with one answer are in."""

    given: Places
    standing: Standing | None  # None while the text waits for the model
    true: Places | None = None  # if people's word settles it
    least: Places = frozenset()  # those that they are certainly in
    most: Places | None = None  # those that they can be in. None stands for all


class Columns(Generic[K]):
    """Columns that follow from a text's categories. A subclass may read more of an answer or a frame."""

    def __init__(self, head: Head, table: Table, column_of: Mapping[str, K]) -> None:
        """`column_of` is by the categories' identities. One that it lacks is in no column."""
        self._head, self._multi_label = head, table.multi_label
        self.keys = list(dict.fromkeys(column_of.values()))
        places = {key: at for at, key in enumerate(self.keys)}
        self._places = {identity: places[key] for identity, key in column_of.items()}

    @property
    def size(self) -> int:
        return len(self.keys) + 1

    @property
    def are_exclusive(self) -> bool:
        """Whether each row is in exactly one, so that the estimates must add up."""
        return not self._multi_label

    def place(self, answer: Answer) -> Placing:
        given, said = self._of(answer.categories), self._of(answer.label)
        if answer.is_known:
            return Placing(given, answer.standing, said, said, said)
        if not answer.label:
            return Placing(given, answer.standing)
        most = said.union(*(self._of((each,)) for each in answer.unconsidered))
        return Placing(given, answer.standing, None, self._certain(answer), most)

    def in_frame(self, domain: Domain, at: int) -> Places:
        """An answer that a check recorded. A text that was waiting was given nothing, not even “none”."""
        label = domain.labels[at]
        return self._of(self._head.taxonomy.living(label)) if label else frozenset()

    def _certain(self, answer: Answer) -> Places:
        """What an outdated label still says. Beside a newer category, a text keeps those that it had."""
        if not self._multi_label or answer.label == NONE:
            return frozenset()
        history, follow = self._head.category_history, self._head.taxonomy.follow
        once_merged = {
            follow(meaning) for each in answer.unconsidered for _, meaning in history.get(each, ())
        }
        return self._among(each for each in answer.label if each not in once_merged)

    def _of(self, label: Label) -> Places:
        return self._among(label) or frozenset([self.size - 1])

    def _among(self, identities: Iterable[str]) -> Places:
        return frozenset(self._places[each] for each in identities if each in self._places)


class GroupColumns(Columns[str]):
    """Their keys are the groups' names."""

    def __init__(self, head: Head, table: Table) -> None:
        super().__init__(head, table, head.taxonomy.groups_by_identity)

    def place(self, answer: Answer) -> Placing:
        return super().place(answer)._replace(standing=answer.group_standing)


def category_columns(head: Head, table: Table) -> Columns[str]:
    """Their keys are the categories' identities."""
    return Columns(head, table, {identity: identity for identity in table.names})
