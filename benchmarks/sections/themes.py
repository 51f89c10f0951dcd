"""How well and how quickly `sortwell themes` finds the true categories of unlabelled texts."""

import json
from collections.abc import Sequence
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from ..baseline import METHOD
from ..bench import Bench
from ..jsonl import Row
from ..learners import BERTOPIC, print_missing, program_of
from ..processes import Cost, Finished, run
from ..tables import megabytes, print_head, print_heading, print_judged
from .speed.ratios import print_faster, print_limit, print_speed_head, print_within

# Release 0.2.0's adjusted mutual information with its own count, and with the true one.
_RELEASED = {"stackoverflow": (82.0, 82.0), "banking77": (73.2, 73.5), "clinc": (84.7, 85.3)}
_TEXTS, _MANY_TEXTS = 3_000, 100_000
_LEAST_SPEED, _MOST_GROWTH, _MOST_MEMORY = 3, 12, 2.5e9


class Found(NamedTuple):
    score: float
    themes: int
    cost: Cost


def report(bench: Bench) -> None:
    print_heading(
        "Themes",
        f"The first {_TEXTS:,} training texts, without labels. Each figure is the adjusted mutual "
        "information with the true labels, in percent. A row with no theme is a theme of its own. " + METHOD,
    )
    print_missing(BERTOPIC)
    print_head("Set", BERTOPIC, "Its themes", "Sortwell's themes", "Sortwell", "With the true count", "Met")
    costs, names = {}, bench.among(_RELEASED)
    for name in names:
        rows = bench.dataset(name).rows.train[:_TEXTS]
        file, truth = _unlabelled(bench, rows), [row["labels"][0] for row in rows]
        given = _scored(truth, bench.sortwell("themes", file, "--count", str(len(set(truth)))))
        own = _scored(truth, bench.sortwell("themes", file))  # second, so that no download is timed
        peer = _scored(truth, run([*program_of(BERTOPIC), file])) if bench.peers(name, [BERTOPIC]) else None
        theirs_found = (f"{peer.score:.1f}", str(peer.themes)) if peer else ("–", "–")
        compared = map(bench.baseline.compare, (own.score, given.score), _RELEASED[name])
        print_judged([f"`{name}`", *theirs_found, str(own.themes)], list(compared))
        if peer:
            costs[name] = own.cost, peer.cost
    print_speed_head()
    for name, (ours, theirs) in costs.items():
        print_faster(f"Themes of `{name}`", ours, BERTOPIC, theirs, _LEAST_SPEED)
    if names and bench.wants("Themes of many texts"):
        _compare_tenfold(bench, names[-1])


def mutual_information(truth: Sequence[str], themes: Sequence[object]) -> float:
    from sklearn.metrics import adjusted_mutual_info_score

    groups = [f"row {row}" if theme is None else f"theme {theme}" for row, theme in enumerate(themes)]
    return 100 * float(adjusted_mutual_info_score(truth, groups))


def _scored(truth: Sequence[str], finished: Finished) -> Found:
    themes = [json.loads(line)["theme"] for line in finished.output.splitlines()]
    return Found(mutual_information(truth, themes), len(set(themes) - {None}), finished.cost)


def _unlabelled(bench: Bench, rows: Sequence[Row]) -> Path:
    return bench.write({"text": row["text"]} for row in rows)


def _compare_tenfold(bench: Bench, name: str) -> None:
    size, rows = bench.size(_MANY_TEXTS), cycle(bench.dataset(name).rows.train)
    distinct = [{"text": f"{row['text']} {number}"} for number, row in enumerate(islice(rows, size))]
    few, many = (bench.sortwell("themes", bench.write(each)).cost for each in (distinct[::10], distinct))
    job = f"Themes of {size:,} texts from `{name}`, made distinct"
    print_within(job, many, f"{size // 10:,} of them", few, _MOST_GROWTH)
    limit = f"< {megabytes(_MOST_MEMORY)}"
    print_limit(f"{job}: memory", megabytes(many.peak), limit, many.peak < _MOST_MEMORY)
