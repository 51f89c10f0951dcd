"""The share of each category, with sure, unsure and labelled texts told apart."""

import numpy as np

from ...records.shares import ColumnInfo, Grouping, Share, Shares
from ...repository.classifier import Classifier
from ...repository.tallies import Mark
from .breakdowns import break_down
from .census import Census
from .estimates import correction_for


def shares_of(classifier: Classifier, census: Census, grouping: Grouping, *, checks: bool = True) -> Shares:
    """Without `checks`, they say nothing of what people have answered in one."""
    marks, size = census.rows["mark"].astype(np.int64), Mark.NONE + 1
    totals = np.bincount(marks, census.rows["weight"], size).astype(int).tolist()
    total = sum(totals)
    correction = correction_for(classifier, census) if checks and total else None
    counted = zip([*census.categories, None], census.count(marks, size).astype(int).tolist(), strict=True)
    *categories, none = (
        Share(
            id=name,
            documents=sum(counts),
            share=round(sum(counts) / max(total, 1), 6),
            labelled=counts[Mark.LABELLED],
            sure=counts[Mark.SURE],
            unsure=counts[Mark.UNSURE],
            none=counts[Mark.NONE],
            estimate=correction.estimates[at] if correction else None,
        )
        for at, (name, counts) in enumerate(counted)
    )
    return Shares(
        name=census.name,
        documents=total,
        labelled=totals[Mark.LABELLED],
        sure=totals[Mark.SURE],
        unsure=totals[Mark.UNSURE],
        blank=census.blank,
        examples=census.examples,
        multi_label=classifier.head.multi_label,
        categories=sorted(categories, key=lambda each: -each.best),
        none=none,
        check=correction.check if correction else None,
        columns=[ColumnInfo(each.name, each.kind) for each in census.tally.columns],
        breakdown=break_down(census, grouping) if grouping.by else None,
    )
