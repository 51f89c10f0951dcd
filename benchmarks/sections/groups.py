"""How often a text's group is right, and how often it is sure."""

from statistics import mean

from ..bench import Bench
from ..scores import accuracy
from ..tables import judged, print_head, print_heading, print_judged


def report(bench: Bench) -> None:
    print_heading(
        "Groups",
        "With `auto`, in percent of the test file. A text that gets `none` has the wrong group. "
        "A target stands in brackets.",
    )
    print_head(
        "Set", "Category right", "Category `sure`", "Group right", "Group `sure`", "Of those, right", "Met"
    )
    for name in bench.among(["complaints"]):
        answers = bench.answers(name)
        truths = [row["labels"][0].partition(" > ")[0] for row in bench.dataset(name).rows.test]
        groups = [answer["group"] for answer in answers]
        right = [group["id"] == truth for group, truth in zip(groups, truths, strict=True)]
        sure = [each for each, group in zip(right, groups, strict=True) if group["verdict"] == "sure"]
        cells = [
            judged(accuracy(bench, name), ".1f"),
            judged(100 * mean(answer["verdict"] == "sure" for answer in answers), ".1f"),
            judged(100 * mean(right), ".1f", 79),
            judged(100 * len(sure) / len(right), ".1f", 33),
            judged(100 * mean(sure), ".1f", 93.5) if sure else ("–", True),
        ]
        print_judged([f"`{name}`"], cells)
