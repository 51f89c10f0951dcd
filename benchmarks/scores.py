"""Scores the answers to a test file. Figures are in percent, rounded as the targets are."""

from collections import Counter
from statistics import mean

from .bench import Bench
from .jsonl import Row

Score = tuple[float, ...]  # percent right, or micro and macro F1


def accuracy(bench: Bench, name: str, learner: str = "auto") -> float:
    return share_right(bench.dataset(name).rows.test, bench.answers(name, learner))


def share_right(tests: list[Row], answers: list[Row]) -> float:
    """Of the test rows that have a label. A ranking is the model's own, even for a stored text."""
    firsts = [
        answer["ranking"][0]["id"] if "ranking" in answer else answer["labels"][0] for answer in answers
    ]
    pairs = zip(tests, firsts, strict=True)
    return percent(mean(first in test["labels"] for test, first in pairs if test["labels"]))


def f1_scores(tests: list[Row], answers: list[Row]) -> Score:
    """A peer's micro and macro F1 on the rows that have a label. Macro F1 is over their labels."""
    pairs = [(test["labels"], answer["labels"]) for test, answer in zip(tests, answers, strict=True)]
    pairs = [(truth, given) for truth, given in pairs if truth]
    right = Counter(label for truth, given in pairs for label in given if label in truth)
    wanted = Counter(label for truth, _ in pairs for label in truth)
    both = wanted + Counter(label for _, given in pairs for label in given)
    macro = mean(2 * right[label] / both[label] for label in wanted)
    return percent(2 * right.total() / both.total()), percent(macro)


def percent(share: float) -> float:
    return round(100 * share, 1)


def choice_of(bench: Bench, name: str) -> str:
    """What `auto` chose for the set."""
    report = bench.model(name).report
    return ", ".join(f"`{each}`" for each in (report["algorithm"], report["encoder"]) if each)
