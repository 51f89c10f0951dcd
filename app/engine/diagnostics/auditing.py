"""Makes a model's audit: label issues, the report's mistakes, and profiles to compare texts with."""

import numpy as np

from ..algorithms.protocol import Fitted
from ..arrays import Ints
from ..decisions.verdicts import Decisions
from ..fitting.dataset import Dataset
from ..text.tf_idf import inverse_document_frequencies, unit_tf_idf
from ..text.tokens import TokenKind
from .audit import Audit
from .label_issues import find_label_issues
from .report import find_mistakes


def make_audit(dataset: Dataset, origins: Ints, fitted: Fitted, answers: Decisions) -> Audit:
    """`origins` gives, for each row of the dataset, its row in the examples as they were given."""
    mistakes = find_mistakes(answers, dataset.labels.take(fitted.held))
    mistakes[:, 0] = origins[fitted.held[mistakes[:, 0]]]
    counts = dataset.counts
    if dataset.vocabulary.tokenizer.words:
        counts = counts.keep_entries((dataset.vocabulary.kinds == TokenKind.WORD).take(counts.columns))
    idf = inverse_document_frequencies(counts)
    return Audit(
        categories=dataset.categories,
        label_issues=find_label_issues(dataset, origins, fitted),
        mistakes=mistakes,
        rows=origins,
        profiles=counts.revalued(lambda part: unit_tf_idf(part, idf).values.astype(np.float16)),
        idf=idf,
        encoded=fitted.remembered,
    )
