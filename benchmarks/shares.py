"""Simulates spot checks, to see how often a corrected share's range holds the truth, and how wide it is.

    python -m benchmarks.shares

Each pile has 3,000 texts whose true categories are known, and a model that makes lopsided mistakes.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from app.engine.decisions.thresholds import wilson_bound
from app.engine.diagnostics.prevalence import Pool, estimate_counts

from .tables import met, print_head, print_heading, print_row

_TEXTS = 3000


class Case(NamedTuple):
    categories: int
    accuracy: float
    checked: int


class Outcome(NamedTuple):
    """`held` is over all categories, and `least_held` is that of the category whose range failed most."""

    held: float
    least_held: float
    width: float
    width_alone: float  # of Wilson's interval from the checked texts
    error: float  # of the corrected share
    error_uncorrected: float


CASES = [
    Case(2, 0.85, 100),
    Case(5, 0.95, 100),
    Case(5, 0.80, 30),
    Case(5, 0.80, 100),
    Case(5, 0.80, 1000),
    Case(5, 0.60, 100),
    Case(20, 0.80, 100),
    Case(77, 0.80, 100),
    Case(77, 0.80, 400),
]


def pools(given: list[int], true: list[int] | None = None) -> list[Pool]:
    """Of texts that have one row and one category each."""
    pairs = Counter(zip(given, true or [None] * len(given), strict=True))
    return [
        Pool(frozenset([ours]), None if theirs is None else frozenset([theirs]), texts, texts)
        for (ours, theirs), texts in pairs.items()
    ]


def simulate(case: Case, checks: int, seed: int = 0) -> Outcome:
    """Sizes follow Zipf's law. Mistakes favour a few categories, which biases the model's counts."""
    chance, count = np.random.default_rng(seed), case.categories
    sizes = 1 / np.arange(1, count + 1)
    true = chance.choice(count, _TEXTS, p=sizes / sizes.sum())
    mistaken = chance.choice(count, _TEXTS, p=chance.dirichlet(np.full(count, 0.5)))
    mistaken = np.where(mistaken == true, (true + 1) % count, mistaken)
    given = np.where(chance.random(_TEXTS) < case.accuracy, true, mistaken)
    is_true, is_given = np.eye(count, dtype=bool)[true], np.eye(count, dtype=bool)[given]
    truth = is_true.mean(axis=0)

    held, widths, widths_alone, errors = [], [], [], []
    for _ in range(checks):
        drawn, rest = np.split(chance.permutation(_TEXTS), [case.checked])
        sample, unchecked = pools(given[drawn].tolist(), true[drawn].tolist()), pools(given[rest].tolist())
        counts, _ = estimate_counts(sample, unchecked, count)
        value, low, high = ((each + is_true[drawn].sum(axis=0)) / _TEXTS for each in counts)
        held.append((low - 1e-9 <= truth) & (truth <= high + 1e-9))
        widths.append(high - low)
        errors.append(abs(value - truth))
        hits, texts = is_true[drawn].sum(axis=0), np.array(case.checked)
        widths_alone.append(wilson_bound(hits, texts, 1.96) - wilson_bound(hits, texts, -1.96))
    figures = np.mean(held), np.mean(held, axis=0).min(), np.mean(widths), np.mean(widths_alone)
    return Outcome(*map(float, (*figures, np.mean(errors), abs(is_given.mean(axis=0) - truth).mean())))


def report(checks: int = 1000) -> None:
    print_heading(
        "Corrected shares", f"{checks:,} simulated spot checks a row. Widths and errors are in points."
    )
    print_head(
        "Categories", "Model right", "Checked", "Range holds", "For the worst category", "Width",
        "Width from the sample alone", "Error", "Error uncorrected", "Met",
    )  # fmt: skip
    for case in CASES:
        held, least, *points = outcome = simulate(case, checks)
        print_row(
            str(case.categories),
            f"{case.accuracy:.0%}",
            f"{case.checked:,}",
            f"{held:.1%}",
            f"{least:.1%}",
            *(f"{100 * each:.1f}" for each in points),
            met(least >= 0.9 and outcome.width < outcome.width_alone),
        )


if __name__ == "__main__":
    report()
