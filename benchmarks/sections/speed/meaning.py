"""Speed on the default path, where `auto` runs an encoder."""

import time
from functools import partial
from itertools import cycle
from pathlib import Path
from statistics import median

from ...bench import Bench
from ...clients import Client, cold_start, function, json_body, server
from ...interfaces import Api
from ...learners import RELEASED, SETFIT, print_missing
from ...processes import SORTWELL, Cost, run, side_by_side, timed
from ...scores import accuracy
from ...tables import duration, megabytes, met, print_heading, print_row
from ..few import SETFIT_SETS
from .growth import compare_tenfold
from .ratios import print_faster, print_limit, print_speed_head, print_unjudged, print_within

PILE = "banking77@0+pile"
_CORRECTIONS, _PATIENCE_SECONDS, _POLL_SECONDS = 30, 60, 0.005
_PLAIN_ANSWERS, _UNSEEN_SECONDS, _SLOWEST_SECONDS = 5, 0.1, 1.0
_MOST_STORE_GROWTH = 3
_IN_THE_PACKAGE, _IN_THE_BUCKET = ("minilm", "e5"), ("multilingual",)


def report(bench: Bench) -> None:
    print_heading(
        "Speed with `auto`",
        f"Each figure is the median of up to {bench.repeats} runs, with the peak memory. SetFit and the "
        "piles train once. Training and classifying are whole processes, on the same cores. A "
        "correction moves a stored document to another category, over HTTP. The answer is for another text. "
        "Lambda handlers run outside AWS, and their bucket is MinIO on the same machine.",
    )
    print_missing(SETFIT)
    print_missing(RELEASED)
    print_speed_head()
    for name in bench.among(["banking77"]):
        if bench.peers(name, [RELEASED]):
            _compare_release(bench, name)
        _correct_and_look(bench, name)
    for name in bench.among([PILE]):
        compare_tenfold(bench, name, "auto")
    for name in bench.among(["sib-eng_Latn@10"]):
        _cold_starts(bench, name)
    for name in bench.among(SETFIT_SETS):
        if bench.peers(name, [SETFIT]):
            _compare_setfit(bench, name)


def _compare_setfit(bench: Bench, name: str) -> None:
    ours, theirs = (bench.training_cost(name, learner) for learner in ("auto", SETFIT))
    job, peer = (f"{accuracy(bench, name, learner):.1f}% right" for learner in ("auto", SETFIT))
    print_faster(f"Train on `{name}`, to {job}", ours, f"{SETFIT}, to {peer}", theirs, 30)
    if name == "stackoverflow@10":
        file = bench.write(
            {"id": row["id"], "text": row["text"]} for row in bench.dataset("stackoverflow").rows.train
        )
        sides = [bench.classifier_of(name, file, learner) for learner in ("auto", SETFIT)]
        ours, theirs = side_by_side(sides, bench.repeats)
        print_faster("Classify `stackoverflow`'s training file with that model", ours, SETFIT, theirs, 4)


def _compare_release(bench: Bench, name: str) -> None:
    dataset = bench.dataset(name)
    # The release fetches its encoder here, so that no download is timed.
    few = bench.write(dataset.rows.train[:100])
    bench.train(few, RELEASED, {"SORTWELL_STORE": str(bench.fresh_path(""))}, "--algorithm", "semantic")
    ours, theirs = side_by_side(
        [bench.trainer_of(name, learner) for learner in ("auto", RELEASED)], bench.repeats
    )
    print_within(f"Train on `{name}`", ours, RELEASED, theirs, 1)
    sides = [bench.classifier_of(name, dataset.test, learner) for learner in ("auto", RELEASED)]
    ours, theirs = side_by_side(sides, bench.repeats)
    print_within(f"Classify `{name}`'s test file", ours, RELEASED, theirs, 1)


def _correct_and_look(bench: Bench, name: str) -> None:
    model, tests = bench.copy(bench.model(name)), bench.dataset(name).rows.test
    folder, texts = (
        Path(model.store["SORTWELL_STORE"]),
        [row["text"] for row in tests[:: len(tests) // _CORRECTIONS]],
    )
    before = _size_of(folder)
    with server(model.store) as client:
        api = Api(client)
        api.classify(model.name, tests[-1]["text"])
        plain = median(timed(partial(api.classify, model.name, text)).seconds for text in texts)
        waits = _corrections(api, model.name, texts)
        corrected = _size_of(folder)
        api.train(model.name)
        trained = _size_of(folder)
    job, usual = f"Correct a `{name}` document, then get an answer with `pending` 0", median(waits)
    print_row(
        f"{job}: median of {len(waits)}",
        duration(usual),
        "A plain answer",
        duration(plain),
        f"{usual / plain:.1f}× the time",
        f"≤ {_PLAIN_ANSWERS}×, or {duration(_UNSEEN_SECONDS)}",
        met(usual <= max(_PLAIN_ANSWERS * plain, _UNSEEN_SECONDS)),
    )
    complete, slowest = len(waits) == _CORRECTIONS, max(waits)
    limit = f"< {duration(_SLOWEST_SECONDS)}, of {_CORRECTIONS}"
    print_limit(
        f"The slowest of those {len(waits)}",
        duration(slowest),
        limit,
        complete and slowest < _SLOWEST_SECONDS,
    )
    for when, size in (
        (f"those {len(waits)} corrections", corrected),
        ("the full training that follows", trained),
    ):
        growth = size / before
        sizes = megabytes(size), "Before", megabytes(before), f"{growth:.2f}× the size"
        print_row(
            f"The store after {when}",
            *sizes,
            f"≤ {_MOST_STORE_GROWTH}×",
            met(complete and growth <= _MOST_STORE_GROWTH),
        )


def _corrections(api: Api, id: str, texts: list[str]) -> list[float]:
    """The seconds from each correction to an answer that has it. Slow ones are given up after a minute."""
    names = [category["id"] for category in api.read(id, "categories")]
    waits: list[float] = []
    for document, text in zip(api.read(id, f"documents?limit={_CORRECTIONS}"), cycle(texts)):
        other = names[names.index(document["category"]["id"]) - 1]
        start = time.perf_counter()
        api.client.request("PUT", document["href"], json_body({"category": other}))
        while api.results(id, [text])[0]["pending"]:
            if time.perf_counter() - start > _PATIENCE_SECONDS:
                raise api.client.failure("A correction was never learnt.")
            time.sleep(_POLL_SECONDS)
        waits.append(time.perf_counter() - start)
        if sum(waits) > _PATIENCE_SECONDS:
            break
    return waits


def _size_of(folder: Path) -> int:
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def _cold_starts(bench: Bench, name: str) -> None:
    dataset, package = bench.dataset(name), bench.fresh_path("")
    run([SORTWELL, "encoders", "fetch", *_IN_THE_PACKAGE, "--to", package], bench.s3)
    run([SORTWELL, "encoders", "fetch", *_IN_THE_BUCKET, "--to-store"], bench.s3)

    def cost(algorithm: str, *options: str) -> Cost:
        id = bench.train(dataset.train, algorithm, bench.s3, *options).name

        def ask(client: Client) -> None:
            Api(client).classify(id, dataset.rows.test[0]["text"])

        return bench.median(lambda: cold_start(function(bench.s3 | {"SORTWELL_ENCODER": str(package)}), ask))

    words = cost("linear")
    for encoder in (*_IN_THE_PACKAGE, *_IN_THE_BUCKET):
        place = "package" if encoder in _IN_THE_PACKAGE else "bucket"
        job = f"Cold start on Lambda, with `{encoder}` from the {place}"
        print_unjudged(job, cost("semantic", "--set", f"encoder={encoder}"), "`linear`", words)
