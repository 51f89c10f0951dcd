"""BAR: each category tests for itself whether a document could have come from it."""

import numpy as np

from ...arrays import Flags, Floats, ranges, starts_of
from ...fitting.dataset import Dataset
from ...rows import Rows
from ...text.statistics import TextStatistics
from ...text.tokens import Tokenizer
from ..protocol import Algorithm
from ..scorers import Calibrated, Scorer, cross_validated
from ..tables import table_column, table_product
from .category import LEAD, ROOM, SUMS, Learner, clearance


class Bar(Scorer, frozen=True):
    """A score is the test's clearance, its extremes tamed by arcsinh for calibration. From 0 it accepts."""

    terms: Rows  # (tokens, categories * SUMS) what each keyword adds to each category's sums
    starts: Floats  # (categories, SUMS)
    strict: bool

    def scores(self, counts: Rows) -> Floats:
        sums = table_product(_presence(counts), self.terms).reshape(-1, *self.starts.shape) + self.starts
        return np.arcsinh(clearance(sums, self.strict)).astype(np.float32)

    def contributions(self, counts: Rows, category: int) -> Floats:
        return table_column(counts, self.terms, category * SUMS + (ROOM if self.strict else LEAD))

    def accepted(self, scores: Floats) -> Flags:
        return scores >= 0


def _tokenizer(statistics: TextStatistics) -> Tokenizer:
    """The paper's stemmer is Porter's, which knows only English."""
    language = "porter" if statistics.language in ("english", None) else statistics.language
    return Tokenizer(language=language, word_runs=(2,) if statistics.unspaced else ())


def _presence(counts: Rows) -> Rows:
    return counts.with_values(np.ones(len(counts.columns)))


def _fit(dataset: Dataset) -> Bar:
    labels = dataset.labels
    learner = Learner(_presence(dataset.counts), dataset.folds, dataset.settings)
    members = Rows.tally(labels.columns, labels.owners, labels.width, labels.height)
    tests = [learner.learn(members.part(slice(at, at + 1)).to_dense()[0] > 0) for at in range(labels.width)]

    keywords = np.concatenate([test.keywords for test in tests])
    categories = np.arange(labels.width).repeat([len(test.keywords) for test in tests])
    by_token = keywords.argsort(kind="stable")
    terms = Rows(
        starts=starts_of(np.bincount(keywords, minlength=dataset.counts.width) * SUMS),
        columns=ranges(categories[by_token] * SUMS, np.full(len(keywords), SUMS)).astype(np.int32),
        values=np.concatenate([test.terms for test in tests])[by_token].ravel(),
        width=labels.width * SUMS,
    )
    return Bar(terms, np.array([test.start for test in tests]), dataset.settings.strict)


ALGORITHM = Algorithm(
    description="It uses the BAR test: each category accepts or rejects a document by its own keywords.",
    tokenizer=_tokenizer,
    accepts_several=True,
    predictor=Calibrated[Bar],
    fit=cross_validated(_fit),
)
