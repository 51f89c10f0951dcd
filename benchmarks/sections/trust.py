"""Whether verdicts, likelihoods and reports can be believed, worked out from the answers themselves."""

import random
from collections import defaultdict
from collections.abc import Iterator
from statistics import mean
from typing import NamedTuple

from ..bench import Bench
from ..clients import Server, json_body, server
from ..jsonl import Row
from ..tables import met, print_head, print_heading, print_row

SETS = ("20news", "20news@10", "banking77", "banking77@10", "clinc", "clinc@10", "sms", "langid")
_SURE_SHARES = {"banking77": 0.95, "banking77@10": 0.70}
_REPORT_CHECKED = ("banking77", "clinc", "sms", "langid")
_BINS = 10
_SWAPPED_SHARE = 0.05


class Answer(NamedTuple):
    verdict: str
    likelihood: float  # of the first-ranked category
    right: bool
    in_scope: bool


def report(bench: Bench) -> None:
    print_heading(
        "Trust",
        "With `auto`, from the answers that `POST C/classify` gives for each test file. A target stands in "
        "brackets. `20news` has few, because its test posts are later than its training posts.",
    )
    with server(bench.folder) as client:
        print_head(
            "Set",
            "`sure` and right",
            "`sure`",
            "Calibration error",
            "`none`",
            "Report's error, points",
            "Met",
        )
        answers = {}
        for name in bench.among(SETS):
            answers[name] = _answers(bench, client, name)
            in_scope = [answer for answer in answers[name] if answer.in_scope]
            cells, reached = zip(*_checks(name, in_scope, bench.model(name, "auto").report), strict=True)
            print_row(f"`{name}`", *cells, met(all(reached)))
        print_head("What", "Measured", "Met")
        if "clinc" in answers:
            _out_of_scope(answers["clinc"])
        if "clinc@10" in answers:
            refused = _refused_share(answers["clinc@10"])
            _print_share("`clinc@10`: out-of-scope texts that get `none`", refused, 0.25)
        for name in bench.among(["banking77"]):
            _swapped_labels(bench, client, name)


def calibration_error(answers: list[Answer]) -> float:
    gaps: dict[int, float] = defaultdict(float)
    for answer in answers:
        gaps[min(int(answer.likelihood * _BINS), _BINS - 1)] += answer.likelihood - answer.right
    return sum(map(abs, gaps.values())) / len(answers)


def _answers(bench: Bench, client: Server, name: str) -> list[Answer]:
    tests, url = (
        bench.dataset(name).rows.test,
        f"/classifiers/{bench.model(name, 'auto').name}/classify?top=1",
    )
    results = client.request("POST", url, json_body([{"text": test["text"]} for test in tests])).json()
    answers = []
    for test, result in zip(tests, results, strict=True):
        [best], truth = result["ranking"], test["labels"]
        answers.append(Answer(result["verdict"], best["likelihood"], best["id"] in truth, bool(truth)))
    return answers


def _checks(name: str, answers: list[Answer], own_report: Row) -> Iterator[tuple[str, bool]]:
    sure = [answer.right for answer in answers if answer.verdict == "sure"]
    drifts = name == "20news"
    yield _check(mean(sure), ".1%", least=None if drifts else 0.935) if sure else ("no `sure` answer", False)
    yield _check(len(sure) / len(answers), ".1%", least=_SURE_SHARES.get(name))
    yield _check(calibration_error(answers), ".3f", most=None if drifts else 0.06 if "@" in name else 0.03)
    yield _check(mean(answer.verdict == "none" for answer in answers), ".1%", most=0.02)
    gap = 100 * abs(own_report["accuracy"] - mean(answer.right for answer in answers))
    yield _check(gap, ".1f", most=2.5 if name in _REPORT_CHECKED else None)


def _check(
    figure: float, style: str, least: float | None = None, most: float | None = None
) -> tuple[str, bool]:
    shown = format(figure, style)
    if least is not None:
        target, reached = f"≥ {least:{style}}", figure >= least
    elif most is not None:
        target, reached = f"≤ {most:{style}}", figure <= most
    else:
        return shown, True
    return f"{shown if reached else f'**{shown}**'} ({target})", reached


def _print_share(what: str, share: float, least: float) -> None:
    cell, reached = _check(share, ".1%", least)
    print_row(what, cell, met(reached))


def _refused_share(answers: list[Answer]) -> float:
    return mean(answer.verdict == "none" for answer in answers if not answer.in_scope)


def _out_of_scope(answers: list[Answer]) -> None:
    right = mean(answer.right and answer.verdict != "none" for answer in answers if answer.in_scope)
    _print_share("`clinc`: out-of-scope texts that get `none`", _refused_share(answers), 0.60)
    _print_share("`clinc`: in-scope texts that get the right category, and not `none`", right, 0.95)


def _swapped_labels(bench: Bench, client: Server, name: str) -> None:
    rows, chance = list(bench.dataset(name).rows.train), random.Random(0)
    labels = sorted({row["labels"][0] for row in rows})
    places = chance.sample(range(len(rows)), round(len(rows) * _SWAPPED_SHARE))
    for place in places:
        others = [label for label in labels if label not in rows[place]["labels"]]
        rows[place] = rows[place] | {"labels": [chance.choice(others)]}
    swapped = {(rows[place]["text"].strip(), rows[place]["labels"][0]) for place in places}
    url = f"/classifiers/{bench.train(bench.write(rows), 'auto').name}/review/suspects?limit={len(places)}"
    suspects = client.request("GET", url).json()
    found = sum((each["text"].strip(), each["category"]["id"]) in swapped for each in suspects)
    what = f"`{name}` with {len(places)} labels swapped: share of them among as many top suspects"
    _print_share(what, found / len(places), 0.90)
