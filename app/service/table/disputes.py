"""What a drawn text says of the others while its coders differ.

Disputed texts are the hard ones, on which the model errs most. To leave them out would make a range false.
So a range holds whether every dispute goes against a column, or every one goes for it.
"""

from typing import Any, Literal

from ...engine.diagnostics.prevalence import Pool
from .columns import Columns
from .coverage import Domain
from .table import Answer

# The text is in a column if all its coders say so, by the share of them who do, or if any does.
Outcome = Literal["fewest", "even", "most"]


def disputed_pools(
    columns: Columns[Any], domain: Domain, text: int, rows: float, outcome: Outcome
) -> list[Pool]:
    said = [columns.place(Answer(label, "labelled", label)) for label in domain.disputes[text]]
    if outcome == "fewest":
        truths = [frozenset.intersection(*(each.least for each in said))]
    elif outcome == "most":
        anywhere = frozenset(range(columns.size))
        truths = [frozenset[int]().union(*(each.most or anywhere for each in said))]
    else:
        truths = [each.true or each.given for each in said]
    given, weight = columns.in_frame(domain, int(domain.given[text])), rows * float(domain.worth[text])
    return [Pool(given, true, weight / len(truths), weight**2 / len(truths)) for true in truths]
