"""The tone of each topic, and categories that are themselves tones."""

from statistics import mean

from ..bench import Bench
from ..jsonl import Row
from ..scores import f1_scores, percent
from ..tables import judged, print_head, print_heading, print_judged
from .topics import answers_from_names

_TOPIC_TARGETS = {"opinions-reviews": 82.0, "opinions-mams": 70.0}
_NAMES_TARGETS = {
    "tone-finance@0+pile": 72.0,
    "forum-sentiment@0+pile": 76.0,
    "turkish-reviews@0+pile": None,
    "arabic-tweets@0+pile": None,
}
_PILE_TEXTS = 500


def report(bench: Bench) -> None:
    _report_topics(bench)
    _report_names(bench)


def _report_topics(bench: Bench) -> None:
    print_heading(
        "The tone of a topic",
        f"`auto` gets the names of the topics and the first {_PILE_TEXTS} training texts, with no labels. "
        "Among the topics that it rightly gives, figures are the percent of each true tone that it finds. "
        "The mean is that of the first two.",
    )
    print_head("Set", "Positive", "Negative", "Neutral", "Mean", "Met")
    for name in bench.among(_TOPIC_TARGETS):
        tests, answers = bench.dataset(name).rows.test, answers_from_names(bench, name, tone=True)
        shares = [_share_found(tone, tests, answers) for tone in ("positive", "negative", "neutral")]
        cells = [judged(share, ".1f") for share in shares]
        print_judged([f"`{name}`"], [*cells, judged(mean(shares[:2]), ".1f", _TOPIC_TARGETS[name])])


def _share_found(tone: str, tests: list[Row], answers: list[Row]) -> float:
    found = [
        given == tone
        for test, answer in zip(tests, answers, strict=True)
        for topic, given in answer["tones"].items()
        if test["tones"].get(topic) == tone
    ]
    return percent(sum(found) / max(len(found), 1))


def _report_names(bench: Bench) -> None:
    print_heading(
        "Categories that are tones",
        "`auto` gets the names of the categories, such as positive and negative, and the training texts "
        "without their labels. A text that gets no category counts as missed.",
    )
    print_head("Set", "Macro F1", "Met")
    for name in bench.among(_NAMES_TARGETS):
        answers = [{"labels": answer["categories"]} for answer in bench.answers(name)]
        _, macro = f1_scores(bench.dataset(name).rows.test, answers)
        print_judged([f"`{name}`"], [judged(macro, ".1f", _NAMES_TARGETS[name])])
