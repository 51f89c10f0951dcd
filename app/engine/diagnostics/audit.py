"""What training found out about its own documents, for the pages that review them.

A row is an index into the examples that were given to `train`.
"""

from msgspec import Struct, field

from ..arrays import Floats, Ints, best_columns
from ..encoders import Encode
from ..model import Model
from ..packing import pack, size_in_memory, unpack
from ..rows import Rows
from ..text.chunks import first_chunks
from ..text.tf_idf import unit_tf_idf

_MEANING_SHARE = 0.7  # of a similarity, where there are vectors


class LabelIssue(Struct, frozen=True, array_like=True):
    """A document whose category is probably wrong, one that fits it better, and how likely that is."""

    row: int
    suggested: str
    likelihood: float


class Audit(Struct, frozen=True, kw_only=True):
    categories: list[str]
    label_issues: list[LabelIssue] = field(name="doubted")  # most probably mislabelled first
    mistakes: Ints  # (mistakes, 3) row, true category, category ranked first
    rows: Ints  # the row of each profile
    profiles: Rows  # (documents, the model's tokens)
    idf: Floats = field(name="rarities")  # (tokens,)
    encoded: Ints | None  # the profile of each example whose vector the model keeps

    @property
    def nbytes(self) -> int:
        return size_in_memory(self)

    def confused(self, actual: str, predicted: str) -> list[int]:
        """The rows behind one cell of the report's confusions."""
        if actual not in self.categories or predicted not in self.categories:
            return []
        pair = self.categories.index(actual), self.categories.index(predicted)
        return sorted(self.mistakes[(self.mistakes[:, 1:] == pair).all(axis=1), 0].tolist())

    def similar(self, model: Model, text: str, encode: Encode, count: int) -> list[tuple[int, float]]:
        """The rows most like this text, each with a similarity up to 1. `model` is this audit's own."""
        vocabulary, [text] = model.vocabulary, model.quotes.readable(first_chunks([text]))
        counts = vocabulary.count(vocabulary.find(vocabulary.tokenizer.split([text])))
        query = unit_tf_idf(counts, self.idf).to_dense()[0]
        shared = self.profiles.keep_entries((query > 0)[self.profiles.columns])
        similarities = shared.with_values(shared.values * query[shared.columns]).sums()
        by_meaning = model.predictor.similarities(text, encode) if text.strip() else None
        if by_meaning is not None and self.encoded is not None:
            similarities[self.encoded] += _MEANING_SHARE * (by_meaning - similarities[self.encoded])
        if not len(similarities):
            return []
        best = best_columns(similarities[None], count)[0]
        return [
            (int(self.rows[at]), min(round(float(similarities[at]), 3), 1.0))
            for at in best
            if similarities[at] > 0
        ]


def dump_audit(audit: Audit) -> bytes:
    return pack(audit)


def load_audit(data: bytes) -> Audit:
    return unpack(data, Audit)
