"""How the time of results, of a page of rows and of a correction grows with the rows."""

import csv
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack, nullcontext
from functools import partial
from itertools import count
from pathlib import Path

from ..bench import Bench
from ..clients import Client, function, json_body, server
from ..datasets import unlabelled
from ..generated import Shape, generate
from ..interfaces import Api
from ..learners import RELEASED, print_missing, serve
from ..processes import Cost, Variables, side_by_side, timed
from ..tables import print_heading
from .speed.ratios import print_faster, print_speed_head, print_within

Start = Callable[[], AbstractContextManager[Client]]

_FEW, _MANY, _MANY_TO_CORRECT = 3_000, 100_000, 30_000
_WARM_ROUNDS = 5  # for each repeat
_REAL_SET = "stackoverflow"
_VIEWS = {
    "Results": "results",
    "A breakdown by month": "results?by=sent",
    "A filtered page of rows": "results/texts?category=topic-3&by=sent&group=2026-04&limit=25",
    "The next texts to review": "review/uncategorised",
}


def report(bench: Bench) -> None:
    print_heading(
        "Large tables",
        "A kept file of made-up rows, which all have their answers, and a spot check of 100. A warm server "
        "remembers its figures until something changes, so each view is also timed straight after a label, "
        "with the model pinned.",
    )
    print_speed_head()
    with server(bench.folder) as client:
        _compare_views(bench, "warm", lambda: nullcontext(client), _WARM_ROUNDS * bench.repeats)
    _compare_views(bench, "in a new Lambda process on S3", lambda: function(bench.s3), bench.repeats)
    if bench.among([_REAL_SET]) and bench.peers(_REAL_SET, [RELEASED]):
        for size in _FEW, _MANY_TO_CORRECT:
            _compare_corrections(bench, bench.size(size))
        _compare_first_results(bench, bench.size(_MANY_TO_CORRECT))
    print_missing(RELEASED)


def _compare_views(bench: Bench, where: str, start: Start, rounds: int) -> None:
    few, many = sizes = bench.size(_FEW), bench.size(_MANY)
    with start() as client:
        ids = [_checked_table(bench, Api(client), size) for size in sizes]
    labels = iter(generate(Shape(documents=2 * len(_VIEWS) * rounds, words=20), seed=2))

    def view(id: str, path: str, changed: bool) -> Cost:
        if changed:
            with start() as client:
                Api(client).add(id, "documents", next(labels))
        with start() as client:
            client.request("GET", "/health")  # the app's start-up, alike at any size, would hide the growth
            return timed(partial(Api(client).get, id, path))

    for name, path in _VIEWS.items():
        for changed in (False, True) if where == "warm" else (False,):
            small, large = side_by_side([partial(view, id, path, changed) for id in ids], rounds)
            job = f"{name} at {many:,} rows, {'after a label' if changed else where}"
            print_within(job, large, f"At {few:,}", small, 3)


def _checked_table(bench: Bench, api: Api, size: int) -> str:
    id, rows = bench.fresh_name(), generate(Shape(documents=size, words=20))
    api.create(id, "linear")
    api.import_file(id, bench.write(generate(Shape(documents=300, words=20), seed=1)))
    api.keep_file(id, _dated(bench.fresh_path(".csv"), [row["text"] for row in rows]))
    api.train(id)
    api.pin(id)
    api.count_shares(id)
    truth = {row["text"]: [row["category"]] for row in rows}
    api.answer_check(api.draw_check(id, min(size, 100)), truth)
    api.count_shares(id)
    return id


def _dated(path: Path, texts: list[str]) -> Path:
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["text", "sent"])
        writer.writerows((text, f"2026-{1 + n % 11:02}-{1 + n % 27:02}") for n, text in enumerate(texts))
    return path


def _compare_corrections(bench: Bench, size: int) -> None:
    """With `auto` and ten examples a category, until every row has the new model's answer."""
    rows = bench.dataset(bench.tenfold(_REAL_SET)).rows.train[:size]
    files = bench.dataset(f"{_REAL_SET}@10").train, bench.write(unlabelled(rows))

    def corrector(api: Api) -> Callable[[], Cost]:
        id, numbers = bench.fresh_name(), count()
        api.client.request("POST", "/classifiers", json_body({"id": id}))
        for file in files:
            api.import_file(id, file)
        api.train(id)
        api.count_shares(id)

        def correct() -> None:
            row = rows[-1 - next(numbers)]
            api.add(id, "documents", {"text": row["text"], "categories": row["labels"]})
            api.train(id)
            api.count_shares(id)

        return partial(timed, correct)

    with ExitStack() as servers:
        sides = [
            corrector(Api(servers.enter_context(serve(learner, _own_store(bench)))))
            for learner in ("auto", RELEASED)
        ]
        ours, theirs = side_by_side(sides, bench.repeats)
    print_within(f"A correction, then the results, at {size:,} rows", ours, RELEASED, theirs, 1)


def _compare_first_results(bench: Bench, size: int) -> None:
    """From the categories' names alone. The last release had no kept files, so it adds a pile."""
    rows = bench.dataset(bench.tenfold(_REAL_SET)).rows.train[:size]
    names, file = sorted({row["labels"][0] for row in rows}), bench.write(unlabelled(rows))

    def drop(learner: str) -> Cost:
        def steps() -> None:
            client.request("POST", "/classifiers", json_body({"id": "c", "categories": names}))
            (api.import_file if learner == RELEASED else api.keep_file)("c", file)
            api.train("c")
            api.count_shares("c")

        with serve(learner, _own_store(bench)) as client:
            api = Api(client)
            return timed(steps)

    ours, theirs = side_by_side([partial(drop, learner) for learner in ("auto", RELEASED)], bench.repeats)
    print_faster(
        f"{size:,} rows and {len(names)} names, from the drop to the results", ours, RELEASED, theirs, 1.5
    )


def _own_store(bench: Bench) -> Variables:
    return {"SORTWELL_STORE": str(bench.fresh_path(""))}
