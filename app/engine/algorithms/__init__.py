"""What an algorithm supplies, and the table of them. All else is written once, outside this package."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from typing import NamedTuple

from msgspec import Struct

from ...records.settings import Settings
from ..arrays import Flags, Floats, Ints
from ..rows import Rows
from ..text.statistics import Survey
from ..text.tokens import Tokenizer
from ..text.vocabulary import Vocabulary

# Each module has an `ALGORITHM`. `auto` and `semantic` build on the words that `linear` learns.
_MODULES = {"auto": "linear", "linear": "linear", "semantic": "linear", "sortdc": "sortdc", "bar": "bar"}


class Corpus(NamedTuple):
    """The documents to learn from. Where some are held out, a token or a category may have none."""

    counts: Rows  # (documents, tokens)
    labels: Rows  # (documents, categories), ones
    folds: Ints  # (documents,) near-copies share a fold; -1 for a document that is never held out
    vocabulary: Vocabulary
    multi_label: bool
    settings: Settings

    def take(self, rows: Ints) -> "Corpus":
        return self._replace(
            counts=self.counts.take(rows), labels=self.labels.take(rows), folds=self.folds[rows]
        )


class Scorer(Struct, frozen=True):
    """What an algorithm has learnt. Its fields (arrays, `Rows`, plain values) go into the model file."""

    def scores(self, counts: Rows) -> Floats:
        """(documents, categories) finite scores, higher for a better fit. A row of counts may be empty."""
        raise NotImplementedError

    def contributions(self, counts: Rows, category: int) -> Floats:
        """For each entry of one document's counts, how far that token favours the category over others."""
        raise NotImplementedError

    def likelihoods(self, scores: Floats) -> Floats | None:
        """The algorithm's own likelihoods, from the scores alone, to show in place of calibrated ones."""
        return None

    def accepted(self, scores: Floats) -> Flags | None:
        """The algorithm's own choice of categories, from the scores alone. It holds for unknown words too."""
        return None


class HeldOut(NamedTuple):
    """The scores of some documents, each from a scorer that had not learnt its fold."""

    rows: Ints
    scores: Floats  # (rows, categories)


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    description: str  # one sentence for the report
    tokenizer: Callable[[Survey], Tokenizer]  # its defaults, which the user's settings override
    scorer: type[Scorer]
    # `folds.cross_validated(fit)` makes this from a plain `fit(corpus) -> Scorer`.
    learn: Callable[[Corpus], tuple[Scorer, HeldOut]]
    # Which tokens are worth a column, if not all.
    select: Callable[[Corpus], Flags] | None = None


def find_algorithm(name: str) -> Algorithm:
    algorithm: Algorithm = import_module(f".{_MODULES[name]}", __name__).ALGORITHM
    return algorithm
