"""A mixed load on `sortwell serve`: many clients classify while one writes."""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import cycle

import numpy as np

from ..bench import Bench
from ..clients import Server, json_body, server
from ..interfaces import Api
from ..jsonl import Row
from ..processes import Failed, watched
from ..tables import duration, megabytes, met, print_head, print_heading, print_row
from ..traffic import Exchange, keep_busy

_CLIENTS = 16
_BURST, _WRITE_PAUSE, _REST = 10, 0.1, 3.0
_PERIODS = 5
_FLAT = 1.1
_TAIL = 10
_MOST_MEMORY = 280e6  # bytes


@dataclass
class Writing:
    writes: int = 0
    errors: int = 0
    trainings: list[tuple[float, float]] = field(default_factory=list)  # start and end


def report(bench: Bench) -> None:
    for name in bench.among(["banking77"]):
        seconds, dataset = bench.load_seconds, bench.dataset(name)
        print_heading(
            "Load",
            f"For {seconds:g} s, {_CLIENTS} clients classify with `?wait=0` and `linear` on `{name}`, "
            f"each without a pause. Another adds {_BURST} documents, waits for `POST C/train`, rests "
            f"{_REST:g} s and starts again. The clients share the server's cores.",
        )
        model = bench.copy(bench.model(name, "linear"))
        id, tests = model.name, dataset.rows.test
        url, texts = f"/classifiers/{id}/classify?wait=0", [test["text"] for test in tests]
        with server(model.store) as client, ThreadPoolExecutor(1) as pool:
            Api(client).classify(id, texts[0])
            with watched(client.process.pid) as samples:
                start = time.perf_counter()
                writer = pool.submit(_write, client, id, tests, start + seconds)
                exchanges = keep_busy(client, url, texts, _CLIENTS, seconds)
                writing = writer.result()
        peaks = _print_periods(exchanges, samples, start, seconds / _PERIODS)
        _print_checks(exchanges, writing, peaks)


def _write(client: Server, id: str, tests: list[Row], end: float) -> Writing:
    writing, rows = Writing(), cycle(tests)
    while time.perf_counter() < end:
        try:
            for _ in range(_BURST):
                row = next(rows)
                document = {"text": f"{row['text']} {writing.writes}", "categories": row["labels"]}
                client.request("POST", f"/classifiers/{id}/documents", json_body(document))
                writing.writes += 1
                time.sleep(_WRITE_PAUSE)
            start = time.perf_counter()
            Api(client).train(id)
            writing.trainings.append((start, time.perf_counter()))
        except Failed as error:
            print(error, file=sys.stderr)
            writing.errors += 1
        time.sleep(min(_REST, max(end - time.perf_counter(), 0)))
    return writing


def _latencies(exchanges: list[Exchange]) -> tuple[float, float]:
    """The median and the 99th percentile."""
    middle, tail = np.percentile([exchange.seconds for exchange in exchanges] or [np.nan], [50, 99])
    return float(middle), float(tail)


def _print_periods(
    exchanges: list[Exchange], samples: list[tuple[float, int]], start: float, length: float
) -> list[int]:
    print_head("Until", "Answers a second", "Median", "99th percentile", "Peak memory")
    peaks = []
    for period in range(_PERIODS):
        within = [exchange for exchange in exchanges if (exchange.start - start) // length == period]
        peaks.append(max(size for when, size in samples if (when - start) // length == period))
        rate, times = f"{len(within) / length:,.0f}", map(duration, _latencies(within))
        print_row(f"{(period + 1) * length:g} s", rate, *times, megabytes(peaks[-1]))
    return peaks


def _print_checks(exchanges: list[Exchange], writing: Writing, peaks: list[int]) -> None:
    print_head("What", "Measured", "Target", "Met")
    errors = writing.errors + sum(not exchange.succeeded for exchange in exchanges)
    print_row(
        f"Errors in {len(exchanges):,} answers and {writing.writes:,} writes",
        str(errors),
        "0",
        met(not errors),
    )
    peak, growth = max(peaks), peaks[-1] / peaks[1]
    print_row("Peak memory", megabytes(peak), f"≤ {megabytes(_MOST_MEMORY)}", met(peak <= _MOST_MEMORY))
    print_row("Peak memory, last period over second", f"{growth:.2f}×", f"≤ {_FLAT}×", met(growth <= _FLAT))
    retraining = [
        each for each in exchanges if any(start <= each.start < end for start, end in writing.trainings)
    ]
    for when, part in (
        ("throughout", exchanges),
        (f"during {len(writing.trainings)} retrainings", retraining),
    ):
        middle, tail = _latencies(part)
        measured = f"{duration(tail)} / {duration(middle)} = {tail / middle:.1f}×"
        print_row(
            f"99th percentile over median, {when}", measured, f"≤ {_TAIL}×", met(tail <= _TAIL * middle)
        )
