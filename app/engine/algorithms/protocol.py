"""What an algorithm supplies."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from msgspec import Struct

from ..arrays import Flags, Floats, Ints
from ..decisions.verdicts import Predictions
from ..encoders import Encode
from ..fitting.dataset import Dataset
from ..rows import Rows
from ..text.statistics import TextStatistics
from ..text.tokens import Tokenizer
from ..text.vocabulary import Vocabulary


class Batch(NamedTuple):
    """Texts to classify, with what their words say before any algorithm has seen them."""

    texts: Sequence[str]
    counts: Rows  # (texts, tokens); a row may be empty
    refusals: Ints  # a `Refusal` for each
    familiar: Flags  # its words are like those of the examples


class Predictor(Struct, frozen=True):
    """What an algorithm has learnt. Its fields (arrays, `Rows`, plain values) go into the model file."""

    def predict(self, batch: Batch, encode: Encode) -> Predictions:
        """A text's predictions must not depend on the other texts."""
        raise NotImplementedError

    def settle(self, predictions: Predictions, texts: Sequence[str], familiar: Flags) -> Predictions:
        """Predictions that were formed in full, as they would be with the short cuts that `predict` takes."""
        return predictions

    def word_likelihoods(self, counts: Rows) -> Floats:
        """(documents, categories) what the tokens alone suggest, at no cost of encoding."""
        raise NotImplementedError

    def contributions(self, counts: Rows, category: int) -> Floats:
        """For each entry of one document's counts, how far that token favours the category over others."""
        raise NotImplementedError

    def passage_leads(self, passages: Sequence[str], encode: Encode) -> Floats:
        """(passages, categories) how far their log odds are above the usual ones, if it `reads_passages`."""
        raise NotImplementedError

    def similarities(self, text: str, encode: Encode) -> Floats | None:
        """How alike in meaning the text is to each example that `Fitted.remembered` lists."""
        return None

    @property
    def encoder(self) -> str | None:
        """The name of the encoder that it needs."""
        return None

    @property
    def reads_passages(self) -> bool:
        return False

    @property
    def encodes_passages(self) -> bool:
        return self.reads_passages


class Fitted(NamedTuple):
    predictor: Predictor
    held: Ints  # rows of the dataset
    predictions: Predictions  # of those rows, each from a predictor that had not learnt its fold
    remembered: Ints | None = None  # the rows whose embeddings the predictor keeps


@dataclass(frozen=True, kw_only=True)
class Algorithm:
    description: str  # one sentence for the report
    tokenizer: Callable[[TextStatistics], Tokenizer]  # its defaults, which the user's settings override
    predictor: type[Predictor]
    fit: Callable[[Dataset, Encode], Fitted]
    # From the counts, their vocabulary and the number of categories, the tokens worth a column, if not all.
    select_tokens: Callable[[Rows, Vocabulary, int], Flags] | None = None
    # It learns from names, descriptions and the pile too, and so gets categories that have no example.
    unsupervised: bool = False
    stacked: bool = False  # repeats and fields may shift its likelihoods; the two papers keep their formulas
    accepts_several: bool = False  # it may give a text several categories, though each example has one
    drops_quotes: bool = False  # of mail, unless they help; the two papers read all of a text
