"""Whole processes that train and classify, and reading a large CSV file."""

import csv
from collections.abc import Callable
from functools import partial
from pathlib import Path

from app.ingest.reading import read
from app.ingest.sources import path_sources

from ...bench import Bench
from ...formats import as_csv
from ...generated import Shape, generate
from ...jsonl import is_multi_label
from ...learners import CHAR_SVM, FASTTEXT, WORD_PEERS, WORD_SVM
from ...processes import SORTWELL, Cost, Failed, run, side_by_side, timed
from ...tables import duration, met, print_row
from .ratios import print_faster

# For each set: the peers, of which the fastest counts, and the ratio to reach.
Target = tuple[tuple[str, ...], float]
Targets = dict[str, list[Target]]

_TRAINING: Targets = {
    "20news": [(WORD_PEERS, 2), ((CHAR_SVM,), 3)],
    "reuters": [((FASTTEXT,), 2), ((CHAR_SVM,), 3)],
    "banking77": [((FASTTEXT,), 2), ((CHAR_SVM,), 3)],
    "langid": [((CHAR_SVM,), 3)],
}
# On long texts the word+char SVM does the word SVM's work and minutes more, so it cannot be the fastest.
_CLASSIFYING: Targets = {
    "20news": [((FASTTEXT, WORD_SVM), 2)],
    "reuters": [((FASTTEXT, WORD_SVM), 2)],
    "banking77": [((CHAR_SVM,), 3)],
    "langid": [((CHAR_SVM,), 3)],
}
_RETIMED_SECONDS = 15  # a peer that is so quick is timed again, in turns with Sortwell
_COPIES = 10
_CSV_ROWS = 100_000


def report(bench: Bench) -> None:
    for name in bench.among(_TRAINING):
        job, targets = f"Train on `{name}`", _runnable(bench, name, _TRAINING)
        _compare(bench, job, partial(bench.training_cost, name), partial(bench.trainer_of, name), targets)
    for name in bench.among(_CLASSIFYING):
        copies = bench.write(bench.dataset(name).rows.test * _COPIES)
        job = f"Classify {_COPIES} copies of `{name}`'s test file"
        cost_of, timer_of = (
            partial(each, name, copies) for each in (bench.classifying_cost, bench.classifier_of)
        )
        _compare(bench, job, cost_of, timer_of, _runnable(bench, name, _CLASSIFYING))
        if is_multi_label(bench.dataset(name).rows.train) and bench.peers(name, [FASTTEXT]):
            _compare_without_mentions(bench, name, copies)
    _compare_reading(bench)


def _compare_without_mentions(bench: Bench, name: str, file: Path) -> None:
    """Results in JSON have the passages that earned each category. A sorted file and the peer have none."""
    model = bench.model(name, "linear")

    def sort() -> Cost:
        return run([SORTWELL, "classify", model.name, file, "-o", bench.fresh_path()], model.store).cost

    ours, theirs = side_by_side([sort, bench.classifier_of(name, file, FASTTEXT)], bench.repeats)
    print_faster("The same as a sorted file, which has no `mentions`", ours, FASTTEXT, theirs, 2)


def _runnable(bench: Bench, name: str, targets: Targets) -> list[Target]:
    return [(peers, least) for each, least in targets[name] if (peers := tuple(bench.peers(name, each)))]


def _compare(
    bench: Bench,
    job: str,
    cost_of: Callable[[str], Cost],
    timer_of: Callable[[str], Callable[[], Cost]],
    targets: list[Target],
) -> None:
    for peers, least in targets:
        ours, (theirs, peer) = cost_of("linear"), min((cost_of(peer), peer) for peer in peers)
        if theirs.seconds < _RETIMED_SECONDS:
            ours, theirs = side_by_side([timer_of("linear"), timer_of(peer)], bench.repeats)
        print_faster(
            job, ours, f"{peer}, the fastest of {len(peers)} peers" if len(peers) > 1 else peer, theirs, least
        )


def _compare_reading(bench: Bench) -> None:
    rows, file = bench.size(_CSV_ROWS), bench.fresh_path(".csv")
    file.write_bytes(as_csv(generate(Shape(documents=rows))))

    def by_sortwell() -> None:
        [reading] = read(path_sources([file]))
        if sum(len(batch.documents) for batch in reading.batches()) != rows:
            raise Failed(f"Rows of {file} were lost.")

    def by_csv_module() -> None:
        with file.open(encoding="utf-8", newline="") as lines:
            sum(1 for _ in csv.reader(lines))

    ours, theirs = (bench.median(partial(timed, reader)).seconds for reader in (by_sortwell, by_csv_module))
    print_row(
        f"Read {rows:,} rows of CSV, in process",
        duration(ours),
        "The `csv` module",
        duration(theirs),
        f"{ours / theirs:.2f}× the time",
        "≤ 2× + 0.5 s",
        met(ours <= 2 * theirs + 0.5),
    )
