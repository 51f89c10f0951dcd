"""Whether a pile of uncategorised texts ever does harm, also when it is lopsided or off the topic."""

from collections import Counter

from ..bench import Bench
from ..datasets import off_topic_rows, unlabelled
from ..jsonl import Row
from ..scores import accuracy
from ..tables import met, print_head, print_heading, print_row

SETS = ("sib-eng_Latn@0", "sib-eng_Latn@10", "stackoverflow@0", "reviews@10")
ODD_PILES = ("70% one category", "A category missing", "Half off-topic")
_MOST_TEXTS = 1_000
_LARGEST_SHARE = 0.7
_AFFORDABLE_POINTS = 1.0


def report(bench: Bench) -> None:
    print_heading(
        "A pile does no harm",
        f"Percent right with each kind of pile, which may be at most {_AFFORDABLE_POINTS:g} point below that "
        "with none. `NAME@0` has only the names of its categories. The whole pile is the rest of the "
        f"training file. The others have up to {_MOST_TEXTS:,} texts. The category that fills one, and is "
        "missing from the next, is the largest. Off-topic texts are those of `clinc`'s test file.",
    )
    print_head("Set", "No pile", "Whole", *ODD_PILES, "Met")
    off_topic = off_topic_rows(bench.data)
    for name in bench.among(SETS):
        examples, whole = bench.dataset(name).rows.train, bench.dataset(name.partition("@")[0]).rows.train
        taken = {row["id"] for row in examples}
        piles = odd_piles([row for row in whole if row["id"] not in taken], off_topic)
        variants = [bench.variant(name, title, examples + unlabelled(pile)) for title, pile in piles.items()]
        plain, *scores = (accuracy(bench, each) for each in (name, f"{name}+pile", *variants))
        harmless = [round(plain - score, 1) <= _AFFORDABLE_POINTS for score in scores]
        cells = [
            f"{score:.1f}" if fine else f"**{score:.1f}**"
            for score, fine in zip(scores, harmless, strict=True)
        ]
        print_row(f"`{name}`", f"{plain:.1f}", *cells, *([] if off_topic else ["–"]), met(all(harmless)))


def odd_piles(rows: list[Row], off_topic: list[Row]) -> dict[str, list[Row]]:
    """With no off-topic texts, the last pile is left out."""
    [(largest, _)] = Counter(row["labels"][0] for row in rows).most_common(1)
    inside, outside = (
        [row for row in rows if (largest in row["labels"]) == wanted] for wanted in (True, False)
    )
    piles = [_mixed(inside, outside, _LARGEST_SHARE), outside[:_MOST_TEXTS], _mixed(off_topic, rows, 0.5)]
    return {title: pile for title, pile in zip(ODD_PILES, piles, strict=True) if pile}


def _mixed(some: list[Row], others: list[Row], share: float) -> list[Row]:
    """As large a pile as there are rows for, of which `some` fill this share."""
    size = min(_MOST_TEXTS, len(some) / share, len(others) / (1 - share))
    return some[: round(size * share)] + others[: round(size * (1 - share))]
