"""When a model learns from the pile of uncategorised texts, and from how much of it."""

from collections.abc import Iterable

ENOUGH_EXAMPLES = 50  # of a category
FEWEST_TEXTS, MOST_TEXTS = 20, 15_000
LANGUAGE_SAMPLE = 300  # texts, to tell what a pile is written in, and whether it is like the examples
MANY_EXAMPLES = 1_000  # from which they count as real texts, whatever the pile is like


def pile_helps(example_counts: Iterable[int]) -> bool:
    """It does until the lower quartile of the categories' sizes is enough."""
    sizes = sorted(example_counts) or [0]
    at, quarters = divmod(len(sizes) - 1, 4)
    quartile = sizes[at] + (sizes[at + 1] - sizes[at]) * quarters / 4 if quarters else sizes[at]
    return quartile < ENOUGH_EXAMPLES
