"""What the engine is given to learn from, or to be tested on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from ..records.documents import Tokens
from ..records.fields import FieldRows
from ..records.tones import Tone
from .rows import Rows

# SortDC's ready-made counts, one entry a text.
ReadyTokens = Sequence[Tokens | None] | None


@dataclass(frozen=True)
class Examples:
    """Texts that a person has categorised. One with no category is an example of "none of them"."""

    texts: Sequence[str]
    categories: Sequence[tuple[str, ...]]
    tokens: ReadyTokens = None
    sampled: Sequence[bool] | None = None  # drawn at random from the real texts, for a spot check
    repeats: Sequence[int] | None = None  # how many identical rows each stands for, if any for several
    fields: FieldRows | None = None
    # For each example, the categories that the person could not choose when they labelled it.
    unconsidered: Sequence[tuple[str, ...]] | None = None
    # For each example, the tones that a person gave its categories, by name.
    tones: Sequence[Mapping[str, Tone]] | None = None

    def take(self, rows: Sequence[int]) -> "Examples":
        columns = vars(self)
        return Examples(
            **{name: column and [column[row] for row in rows] for name, column in columns.items()}
        )

    def split_by_scope(self) -> tuple[list[int], list[int]]:
        """The rows that have a category, and those that have none."""
        inside = [row for row, names in enumerate(self.categories) if names]
        return inside, [row for row, names in enumerate(self.categories) if not names]

    def labels(self, categories: Sequence[str]) -> Rows:
        """(examples, categories) ones where an example has a category. Other categories are left out."""
        return _ones(self.categories, categories)

    def unknowns(self, categories: Sequence[str]) -> Rows | None:
        """(examples, categories) ones where an example leaves open whether it has a category, if any does."""
        if not self.unconsidered:
            return None
        ones = _ones(self.unconsidered, categories)
        ones = ones.keep_entries(~self.labels(categories).has(ones.owners, ones.columns))
        return ones if len(ones.columns) else None


def _ones(named: Sequence[tuple[str, ...]], categories: Sequence[str]) -> Rows:
    numbers = {name: number for number, name in enumerate(categories)}
    rows = np.arange(len(named)).repeat([len(names) for names in named])
    columns = np.array([numbers.get(name, -1) for names in named for name in names], np.int32)
    return Rows.tally(rows, columns, len(named), len(categories))


@dataclass(frozen=True)
class TrainingSet:
    examples: Examples
    descriptions: Mapping[str, str] = field(default_factory=dict)  # also of categories with no example
    pile: Sequence[str] = ()  # texts that nobody has categorised
    # By category, texts that show what its name means. Nobody has checked them, so they are no examples.
    typical: Mapping[str, Sequence[str]] = field(default_factory=dict)
