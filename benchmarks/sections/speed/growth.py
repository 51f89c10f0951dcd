"""How time, memory and files grow with the number of documents."""

from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from statistics import median

from ...bench import Bench
from ...clients import Body, Client, function, json_body, server
from ...generated import Shape, generate
from ...processes import Cost, Variables, timed
from ...tables import megabytes
from .ratios import print_limit, print_within

Start = Callable[[], AbstractContextManager[Client]]

_FEW, _MANY = 1_000, 100_000
_WARM_ROUNDS = 7  # for each repeat
_MOST_MEMORY = 2.5e9
_MODEL_BYTES = {"20news": 15e6, "cooking": 50e6}


def report(bench: Bench) -> None:
    _compare_edits(bench)
    for name in bench.among(["20news"]):
        compare_tenfold(bench, name, "linear")
    for name in bench.among(_MODEL_BYTES):
        model, most = bench.model(name, "linear"), _MODEL_BYTES[name]
        with server(model.store) as client:
            size = client.request("GET", f"/classifiers/{model.name}").json()["model"]["size"]
        print_limit(f"Model file of `{name}`", f"{size / 1e6:.1f} MB", f"≤ {megabytes(most)}", size <= most)


def _compare_edits(bench: Bench) -> None:
    sizes = bench.size(_FEW), bench.size(_MANY)
    files = {size: bench.write(generate(Shape(documents=size, words=20))) for size in sizes}

    def compare(where: str, store: Variables, start: Start, rounds: int) -> None:
        ids = {size: bench.train(file, "linear", store).name for size, file in files.items()}
        for job, times in _time_edits(start, ids, rounds).items():
            few, many = (Cost(median(times[size])) for size in sizes)
            print_within(f"{job} at {sizes[1]:,} documents, {where}", many, f"At {sizes[0]:,}", few, 2)

    with server(bench.folder) as client:
        compare("warm", bench.folder, lambda: nullcontext(client), _WARM_ROUNDS * bench.repeats)
    compare("in a new Lambda process on S3", bench.s3, lambda: function(bench.s3), bench.repeats)


def _time_edits(start: Start, ids: dict[int, str], rounds: int) -> dict[str, dict[int, list[float]]]:
    """Seconds by job and size. The sizes take turns, so that a passing disturbance falls on both."""
    times: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    with start() as client:
        edits = {size: _edits(client, id, size, rounds) for size, id in ids.items()}
    for turn in zip(*edits.values(), strict=True):
        for size, (job, *request) in zip(edits, turn, strict=True):
            with start() as client:
                client.request(
                    "GET", "/health"
                )  # the app's start-up, alike at any size, would hide the growth
                times[job][size].append(timed(partial(client.request, *request)).seconds)
    return times


def _edits(client: Client, id: str, size: int, rounds: int) -> list[tuple[str, str, str, Body | None]]:
    """Each round adds a document, changes and deletes an old one, and opens a page from the middle."""
    url, edits = f"/classifiers/{id}/documents", []
    old = client.request("GET", f"{url}?offset={size // 3}&limit={rounds}").json()
    for row, document in zip(generate(Shape(documents=len(old)), seed=1), old, strict=True):
        edits += [
            ("Add", "POST", url, json_body(row)),
            ("Change", "PUT", document["href"], json_body({"text": f"{document['text']} again"})),
            ("Delete", "DELETE", document["href"], None),
            ("Open a page", "GET", f"{url}?offset={size // 2}&limit=20", None),
        ]
    return edits


def compare_tenfold(bench: Bench, name: str, algorithm: str) -> None:
    larger = bench.tenfold(name)
    job = f"Train on `{name}` × 10, made distinct ({len(bench.dataset(larger).rows.train):,} texts)"
    cost = bench.training_cost(larger, algorithm)
    print_within(job, cost, f"`{name}`", bench.training_cost(name, algorithm), 12)
    print_limit(
        f"{job}: memory", megabytes(cost.peak), f"< {megabytes(_MOST_MEMORY)}", cost.peak < _MOST_MEMORY
    )
