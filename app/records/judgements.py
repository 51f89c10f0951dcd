"""Yes or no on one category. The label that comes of it leaves the other categories as open as they were."""

from collections.abc import Collection
from typing import NamedTuple

from .documents import NONE, Label


class Judged(NamedTuple):
    label: Label
    unconsidered: tuple[str, ...] = ()


class Question(NamedTuple):
    """“Is it of this category?” Categories are identities."""

    category: str
    categories: Collection[str]  # all that there are
    multi_label: bool
    opposite: str | None  # the category that a no stands for, if there is one

    def answer_in(self, judged: Judged) -> bool | None:
        if not judged.label or self.category in judged.unconsidered:
            return None
        is_given = self.category in judged.label
        # A text's only category is in doubt if it was given while another was merged into it.
        return None if is_given and judged.unconsidered and not self.multi_label else is_given

    def answered(self, before: Judged, answer: bool | None) -> Judged:
        """None takes the answer back."""
        if answer == self.answer_in(before):
            return before
        if not self.multi_label and (only := self.category if answer else self.opposite):
            return Judged(() if answer is None else (only,))
        kept = tuple(each for each in before.label if each and each != self.category)
        if kept and not self.multi_label and answer is None:  # the no came from another's label
            return before
        # Where a text has one category, a yes had closed the others without a look at them.
        is_blank = not before.label or (self.category in before.label and not self.multi_label)
        still_open = set(self.categories if is_blank else before.unconsidered) - {self.category}
        if answer is None:
            still_open.add(self.category)
        if still_open.issuperset(self.categories):
            return Judged(())
        return Judged((*kept, self.category) if answer else kept or NONE, tuple(sorted(still_open)))
