"""Holds what the app shows against the truth, and its interfaces against each other."""

import csv
import io
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from .team import Team
from .world import Row, group_of

NONE = "(none)"
_ROUNDING = 2e-6


class Range(NamedTuple):
    of: str  # "share", "tone", "group", "group tone", "month", "difference" or "bound"
    holds: bool
    width: float


def views(team: Team) -> dict[str, list[Row]]:
    """The true rows of each set, by the front of its paths."""
    return {"": team.rows, **team.files, **team.sorted}


def shown_ranges(team: Team) -> Iterator[Range]:
    """Those that are still open. A closed one must be exact."""
    for path, rows in views(team).items():
        figures = team.get(f"{path}/results", by="sent", period="month")
        assert figures["documents"] == len(rows), (path, figures["documents"], len(rows))
        truth = _shares(team, rows)
        for name, share in _by_name(figures).items():
            yield from _judged("share", share["estimate"], truth[name])
            for tone, estimate in share.get("tone_estimates", {}).items():
                toned = [each for each in rows if team.world.tone(each.text) == tone]
                yield from _judged("tone", estimate, _shares(team, toned, len(rows))[name])
        for share in figures["groups"]:
            inside = [each for each in rows if share["id"] in map(group_of, team.world.truth(each.text))]
            yield from _judged("group", share["estimate"], len(inside) / len(rows))
            for tone, estimate in share.get("tone_estimates", {}).items():
                with_tone = sum(team.world.tone(each.text) == tone for each in inside)
                yield from _judged("group tone", estimate, with_tone / len(rows))
        groups = figures["breakdown"]["groups"]
        truths = {each["value"]: _shares(team, _in_month(rows, each["value"])) for each in groups}
        for group in groups:
            own = truths[group["value"]]
            for name, estimate in group["estimates"].items():
                yield from _judged("month", estimate, own[name])
            for name, difference in group["differences"].items():
                yield from _judged("difference", difference, own[name] - truths[group["against"]][name])


def check_agreement(team: Team) -> None:
    """The figures, their sheet, the breakdown, the lists of rows and the downloads have the same counts."""
    team.send("POST", "/train")  # under a pin a page would start it midway, and it judges the rules anew
    for path, rows in views(team).items():
        figures = team.get(f"{path}/results", by="sent", period="month")
        counts = +Counter({name: each["documents"] for name, each in _by_name(figures).items()})
        assert all(
            sum(it["tones"].values()) == it["documents"] for it in figures["categories"] if "tones" in it
        )
        sheet = _sheet(team, f"{path}/results?format=csv")
        assert +Counter({each["category"]: int(each["documents"]) for each in sheet}) == counts
        by_group = (
            Counter(each["categories"] | {NONE: each["none"]}) for each in figures["breakdown"]["groups"]
        )
        assert sum(by_group, Counter[str]()) == counts
        page = team.send("GET", f"{path}/results", headers={"Accept": "text/html"}).text
        assert all(f">{count:,}<" in page for count in counts.values())
        download = {"": [], "files": ["download"], "jobs": ["result"]}[path[1:].partition("/")[0]]
        for tail in ("results/texts?format=csv", *download):
            listed = _sheet(team, f"{path}/{tail}")
            assert Counter(each["text"] for each in listed) == Counter(each.text for each in rows)
            assert _counted(each["category"] for each in listed) == counts, (path, tail)
            verdicts = Counter(each["verdict"] for each in listed)
            assert (verdicts["yours"], verdicts["unsure"]) == (figures["labelled"], figures["unsure"])
        for tail in download if figures["groups"] else ():
            _check_groups(figures, _sheet(team, f"{path}/{tail}?indicators=true"))


def _check_groups(figures: dict[str, Any], listed: list[dict[str, str]]) -> None:
    for share in figures["groups"]:
        verdicts = [each["group_verdict"] for each in listed if share["id"] in each["group"].split(" | ")]
        assert (len(verdicts), verdicts.count("unsure")) == (share["documents"], share["unsure"])
    for share in figures["categories"]:
        assert sum(int(each[f"category: {share['id']}"]) for each in listed) == share["documents"]


def check_export(team: Team) -> None:
    """A copy that was exported and imported gives the same figures."""
    exported = team.send("GET", "/export?format=sortwell&files=true").data
    copy = team.client.post("/classifiers", data={"file": (io.BytesIO(exported), "copy.sortwell")}).location
    for path in ("", *team.files):
        here, there = (team.get(f"{url}{path}/results") for url in (team.url, copy))
        assert (there["documents"], there["checks"]) == (here["documents"], here["checks"])
        ours, theirs = (_by_name(it) | {each["id"]: each for each in it["groups"]} for it in (here, there))
        for name, share in ours.items():
            for figure in ("documents", "estimate", "tones", "tone_estimates"):
                assert theirs[name].get(figure) == share.get(figure), (name, figure)


def _judged(of: str, shown: dict[str, float] | None, truth: float) -> Iterator[Range]:
    if shown:
        holds = shown["low"] - _ROUNDING <= truth <= shown["high"] + _ROUNDING
        if shown["high"] > shown["low"]:
            yield Range(of, holds, shown["high"] - shown["low"])
        elif not holds:
            yield Range(f"closed {of}", False, 0)


def _by_name(figures: dict[str, Any]) -> dict[str, Any]:
    return {each["id"] or NONE: each for each in (*figures["categories"], figures["none"])}


def _in_month(rows: list[Row], month: str) -> list[Row]:
    return [each for each in rows if (each.month or "(no date)") == month]


def _shares(team: Team, rows: list[Row], of: int | None = None) -> dict[str, float]:
    counts = Counter(name for each in rows for name in team.world.truth(each.text) or [NONE])
    return {name: counts[name] / (of or len(rows)) for name in (*team.world.names, NONE)}


def _counted(cells: Iterable[str]) -> Counter[str]:
    return Counter(name for cell in cells for name in (cell or NONE).split(" | "))


def _sheet(team: Team, path: str) -> list[dict[str, str]]:
    return list(csv.DictReader(io.StringIO(team.send("GET", path).data.decode("utf-8-sig"))))
