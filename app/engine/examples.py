"""What the engine is given: categorised texts, and a way to turn texts into meaning vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..records.documents import Tokens
from .rows import Rows

# SortDC's ready-made counts, one entry a text.
ReadyTokens = Sequence[Tokens | None] | None


@dataclass(frozen=True)
class Examples:
    texts: Sequence[str]
    categories: Sequence[tuple[str, ...]]
    tokens: ReadyTokens = None

    def take(self, rows: Sequence[int]) -> "Examples":
        tokens = None if self.tokens is None else [self.tokens[row] for row in rows]
        return Examples([self.texts[row] for row in rows], [self.categories[row] for row in rows], tokens)

    def labels(self, categories: Sequence[str]) -> Rows:
        """(examples, categories) ones where an example has a category. Other categories are left out."""
        numbers = {name: number for number, name in enumerate(categories)}
        rows = np.arange(len(self.texts)).repeat([len(names) for names in self.categories])
        columns = np.array([numbers.get(name, -1) for names in self.categories for name in names], np.int32)
        return Rows.tally(rows, columns, len(self.texts), len(categories))
