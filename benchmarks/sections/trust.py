"""Whether verdicts, likelihoods and reports can be believed, worked out from the answers themselves."""

import random
from collections import defaultdict
from collections.abc import Iterator
from statistics import mean
from typing import NamedTuple

from ..bench import Bench
from ..clients import server
from ..interfaces import Api
from ..jsonl import Row
from ..tables import Judged, judged, print_head, print_heading, print_judged

SETS = ("20news", "20news@10", "banking77", "banking77@10", "clinc", "clinc@10", "sms", "langid")
_SURE_SHARES = {"banking77": 0.84}
_DRIFTING = "20news"
_FEW_EXAMPLES = 1_000
_REPORT_CHECKED = ("banking77", "clinc", "sms", "langid")
_BINS = 10
_SWAPPED_SHARE = 0.05


class Answer(NamedTuple):
    verdict: str | None  # None where a person had categorised the text, so that the model gave none
    likelihood: float  # of the first-ranked category
    right: bool
    in_scope: bool


def report(bench: Bench) -> None:
    print_heading(
        "Trust",
        "With `auto`, from its answers to each test file. A text that also stands in the training file gets "
        "a person's word, so its verdict is not counted. A target stands in brackets. "
        f"`{_DRIFTING}` is exempt from most, because its test posts are later than its training posts.",
    )
    print_head(
        "Set", "`sure` and right", "`sure`", "Calibration error", "`none`", "Report's error, points", "Met"
    )
    for name in bench.among(SETS):
        in_scope = [answer for answer in _answers(bench, name) if answer.in_scope]
        cells = list(_checks(name, in_scope, bench.model(name).report))
        print_judged([f"`{name}`"], cells, exempt=name == _DRIFTING)
    print_head("What", "Measured", "Met")
    for name in bench.among(["clinc"]):
        _out_of_scope(_answers(bench, name))
    for name in bench.among(["clinc@10"]):
        refused = _refused_share(_answers(bench, name))
        _print_share(f"`{name}`: out-of-scope texts that get `none`", refused, 0.25)
    for name in bench.among(["banking77"]):
        _swapped_labels(bench, name)


def calibration_error(answers: list[Answer]) -> float:
    gaps: dict[int, float] = defaultdict(float)
    for answer in answers:
        gaps[min(int(answer.likelihood * _BINS), _BINS - 1)] += answer.likelihood - answer.right
    return sum(map(abs, gaps.values())) / len(answers)


def _answers(bench: Bench, name: str) -> list[Answer]:
    answers = []
    for test, result in zip(bench.dataset(name).rows.test, bench.answers(name), strict=True):
        best, truth = result["ranking"][0], test["labels"]
        verdict = None if result.get("source") else result["verdict"]
        answers.append(Answer(verdict, best["likelihood"], best["id"] in truth, bool(truth)))
    return answers


def _checks(name: str, answers: list[Answer], own_report: Row) -> Iterator[Judged]:
    verdicts = [answer.verdict for answer in answers if answer.verdict]
    sure = [answer.right for answer in answers if answer.verdict == "sure"]
    drifts = name == _DRIFTING
    yield judged(mean(sure), ".1%", None if drifts else 0.935) if sure else ("–", True)
    yield judged(len(sure) / len(verdicts), ".1%", _SURE_SHARES.get(name))
    yield judged(calibration_error(answers), ".3f", most=None if drifts else 0.06 if "@" in name else 0.03)
    most_none = 0.05 if own_report["documents"] < _FEW_EXAMPLES else 0.02
    yield judged(verdicts.count("none") / len(verdicts), ".1%", most=most_none)
    gap = 100 * abs(own_report["accuracy"] - mean(answer.right for answer in answers))
    yield judged(gap, ".1f", most=2.5 if name in _REPORT_CHECKED else None)


def _print_share(what: str, share: float, least: float) -> None:
    print_judged([what], [judged(share, ".1%", least)])


def _refused_share(answers: list[Answer]) -> float:
    return mean(answer.verdict == "none" for answer in answers if not answer.in_scope)


def _out_of_scope(answers: list[Answer]) -> None:
    right = mean(answer.right and answer.verdict != "none" for answer in answers if answer.in_scope)
    _print_share("`clinc`: out-of-scope texts that get `none`", _refused_share(answers), 0.60)
    _print_share("`clinc`: in-scope texts that get the right category, and not `none`", right, 0.95)


def _swapped_labels(bench: Bench, name: str) -> None:
    rows, chance = list(bench.dataset(name).rows.train), random.Random(0)
    labels = sorted({row["labels"][0] for row in rows})
    places = chance.sample(range(len(rows)), round(len(rows) * _SWAPPED_SHARE))
    for place in places:
        others = [label for label in labels if label not in rows[place]["labels"]]
        rows[place] = rows[place] | {"labels": [chance.choice(others)]}
    swapped = {(rows[place]["text"].strip(), rows[place]["labels"][0]) for place in places}
    model = bench.model(bench.variant(name, "swapped", rows))
    with server(model.store) as client:
        suspects = Api(client).read(model.name, f"review/suspects?limit={len(places)}")
    found = sum((each["text"].strip(), each["category"]["id"]) in swapped for each in suspects)
    what = f"`{name}` with {len(places)} labels swapped: share of them among as many top suspects"
    _print_share(what, found / len(places), 0.90)
