"""Examples in the form that algorithms learn from."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...records.fields import FieldRows
from ...records.settings import Settings
from ..arrays import Flags, Floats, Ints
from ..rows import Rows
from ..text.vocabulary import Vocabulary
from .ridge import Regression


class Dataset(NamedTuple):
    """Where some documents are held out, a token or a category may have none."""

    texts: Sequence[str]
    counts: Rows  # (documents, tokens)
    labels: Rows  # (documents, categories) ones, at least one in each row
    folds: Ints  # (documents,) near-duplicates share a fold; -1 for a document that is never held out
    categories: list[str]
    descriptions: list[str]  # of each category, or ""
    pile: Sequence[str]  # uncategorised texts
    vocabulary: Vocabulary
    multi_label: bool
    english: bool  # nearly all of the texts are
    settings: Settings
    encoder: str | None = None  # for an algorithm that needs one
    typical: Mapping[str, Sequence[str]] = {}  # by category, unchecked texts that show what it means
    shipped: Regression | None = None  # examples that come with Sortwell, with a column for each category
    salience: Floats | None = None  # as `Space` takes it
    repeats: Floats | None = None  # (documents,) the votes of each, if any has several
    fields: FieldRows | None = None
    unconsidered: Rows | None = None  # (documents, categories) ones where the person could not choose it

    @property
    def unknowns(self) -> Rows | None:
        """Where a document may or may not have a category. A label of one category rules out the others."""
        return self.unconsidered if self.multi_label else None

    def unknowns_of(self, rows: Ints) -> Rows | None:
        return self.unknowns and self.unknowns.take(rows)

    def take(self, rows: Ints) -> "Dataset":
        return self._replace(
            texts=[self.texts[row] for row in rows.tolist()],
            counts=self.counts.take(rows),
            labels=self.labels.take(rows),
            folds=self.folds[rows],
            repeats=None if self.repeats is None else self.repeats[rows],
            fields=self.fields and [self.fields[row] for row in rows.tolist()],
            unconsidered=self.unconsidered and self.unconsidered.take(rows),
        )

    def keep_categories(self, wanted: Flags) -> "Dataset":
        """`wanted` includes every category that has examples."""
        if wanted.all():
            return self
        kept = np.flatnonzero(wanted).tolist()
        return self._replace(
            labels=self.labels.keep_columns(wanted),
            unconsidered=self.unconsidered and self.unconsidered.keep_columns(wanted),
            categories=[self.categories[number] for number in kept],
            descriptions=[self.descriptions[number] for number in kept],
        )
