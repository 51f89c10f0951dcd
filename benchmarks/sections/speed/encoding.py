"""What the sentence encoder costs, and how much of that Sortwell avoids."""

import json
from collections import Counter
from functools import partial
from pathlib import Path

from ...bench import FASTTEXT, Bench
from ...jsonl import read_rows
from ...processes import Cost, module, run
from ...tables import met, print_row
from .ratios import print_faster, print_limit, print_within

_AFFORDABLE_POINTS = 0.2


def report(bench: Bench) -> None:
    for name in bench.among(["20news"]):
        extra = bench.training_cost(name, "auto").seconds - bench.training_cost(name, "linear").seconds
        chosen = bench.model(name, "auto").report["algorithm"]
        job = f"`auto`'s time over `linear`'s on `{name}`; it chose `{chosen}`"
        print_within(job, Cost(extra), "fastText's training", bench.training_cost(name, FASTTEXT), 0.5)
    for name in bench.among(["banking77@10"]):
        _count_encodings(bench, name)
    for name in bench.among(["banking77", "clinc"]):
        _compare_batch(bench, name)


def _count_encodings(bench: Bench, name: str) -> None:
    rows, id, log = bench.dataset(name).rows.train, bench.fresh_name(), bench.write([])
    for part in (rows[:-1], rows[-1:]):
        run(module("programs.log_encoding", log, "train", id, bench.write(part)), bench.folder)
    documents = {row["text"].strip() for row in rows}
    times = Counter(text for row in read_rows(log) if (text := row["text"].strip()) in documents)
    twice = sum(count > 1 for count in times.values())
    job = f"Documents encoded twice, as `auto` trains on `{name}` and again after one more"
    print_limit(job, f"{twice} of {len(times):,} encoded", "0", bool(times) and not twice)


def _encoding_cost(file: Path) -> Cost:
    return run(module("peers.encoder", file)).cost


def _compare_batch(bench: Bench, name: str) -> None:
    # Where `auto` chose `semantic`, that saves training the same model again.
    learner = "auto" if bench.model(name, "auto").report["algorithm"] == "semantic" else "semantic"
    file, job = bench.dataset(name).test, f"`semantic` on `{name}`'s test file"
    copies = bench.write(bench.dataset(name).rows.test * 10)
    for label, batch in ((job, file), (f"`semantic` on 10 copies of `{name}`'s test file", copies)):
        ours = bench.classifying_cost(name, batch, learner)
        theirs = bench.median(partial(_encoding_cost, batch))
        print_faster(label, ours, "The encoder alone, on every document", theirs, 2)

    command = module("programs.always_encode", "evaluate", bench.model(name, learner).name, file, "--json")
    thorough = 100 * json.loads(run(command, bench.folder).output)["accuracy"]
    usual = 100 * bench.evaluate(name, learner)["accuracy"]
    print_row(
        f"{job}: accuracy",
        f"{usual:.2f}%",
        "The same model, encoding every document",
        f"{thorough:.2f}%",
        f"{usual - thorough:+.2f} points",
        f"≥ -{_AFFORDABLE_POINTS}",
        met(thorough - usual <= _AFFORDABLE_POINTS),
    )
