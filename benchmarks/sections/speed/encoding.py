"""What the sentence encoder costs, and how much of that Sortwell avoids."""

from collections import Counter

from ...bench import Bench
from ...jsonl import read_rows
from ...learners import FASTTEXT
from ...peers.encoder import published_files
from ...processes import Cost, module, run, side_by_side
from ...scores import accuracy, choice_of, share_right
from ...tables import met, print_row
from .ratios import print_faster, print_limit, print_within

_AFFORDABLE_POINTS = 0.2


def report(bench: Bench) -> None:
    for name in bench.among(["20news"]):
        if bench.peers(name, [FASTTEXT]):
            _compare_choosing(bench, name)
    for name in bench.among(["banking77@10"]):
        _count_encodings(bench, name)
    for name in bench.among(["banking77", "clinc"]):
        _compare_batch(bench, name)


def _compare_choosing(bench: Bench, name: str) -> None:
    extra = bench.training_cost(name, "auto").seconds - bench.training_cost(name, "linear").seconds
    job = f"`auto`'s time over `linear`'s on `{name}`; it chose {choice_of(bench, name)}"
    print_within(job, Cost(extra), "fastText's training", bench.training_cost(name, FASTTEXT), 0.5)


def _count_encodings(bench: Bench, name: str) -> None:
    rows, id, log = bench.dataset(name).rows.train, bench.fresh_name(), bench.write([])
    for part in (rows[:-1], rows[-1:]):
        run(module("programs.log_encoding", log, "train", id, bench.write(part)), bench.folder)
    documents = {row["text"].strip() for row in rows}
    times = Counter(
        (row["encoder"], text) for row in read_rows(log) if (text := row["text"].strip()) in documents
    )
    twice = sum(count > 1 for count in times.values())
    job = f"Documents that an encoder read twice, as `auto` trains on `{name}` and again after one more"
    print_limit(job, f"{twice} of {len(times):,} encoded", "0", bool(times) and not twice)


def _compare_batch(bench: Bench, name: str) -> None:
    # Where `auto` chose `semantic`, that saves training the same model again.
    learner = "auto" if bench.model(name).report["algorithm"] == "semantic" else "semantic"
    model, dataset = bench.model(name, learner), bench.dataset(name)
    job, files = f"`semantic` on `{name}`'s test file", published_files()

    def encode_all() -> Cost:
        return run(module("peers.encoder", *files, dataset.test)).cost

    ours, theirs = side_by_side([bench.classifier_of(name, dataset.test, learner), encode_all], bench.repeats)
    print_faster(job, ours, "MiniLM's published network, on every document", theirs, 2)

    out = bench.fresh_path()
    run(
        module("programs.always_encode", "classify", model.name, dataset.test, "-o", out, "--json"),
        model.store,
    )
    usual, thorough = accuracy(bench, name, learner), share_right(dataset.rows.test, read_rows(out))
    print_row(
        f"{job}: accuracy",
        f"{usual:.1f}%",
        "The same model, encoding every document",
        f"{thorough:.1f}%",
        f"{usual - thorough:+.1f} points",
        f"≥ -{_AFFORDABLE_POINTS}",
        met(round(thorough - usual, 1) <= _AFFORDABLE_POINTS),
    )
