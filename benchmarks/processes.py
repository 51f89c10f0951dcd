"""Runs programs, and measures their time and memory. Memory is read as Linux reports it."""

import os
import re
import statistics
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from .tables import duration, megabytes

Command = Sequence[str | Path]
Variables = dict[str, str]

CHECKOUT = Path(__file__).parents[1]
SORTWELL = Path(sys.executable).with_name("sortwell")
PEERS_PYTHON = "SORTWELL_PEERS_PYTHON"  # the variable that names a Python with torch, setfit and bertopic
RELEASED_PROGRAMS = "SORTWELL_RELEASED"  # and the one that names the folder of the last release's `sortwell`
_STOPWATCH = (sys.executable, "-S", Path(__file__).parent / "programs" / "stopwatch.py")
_SAMPLE_SECONDS = 0.02


class Failed(Exception):
    """The program being measured gave an error."""


class Cost(NamedTuple):
    seconds: float
    peak: int = 0  # bytes of resident memory, where they were measured

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {megabytes(self.peak)}" if self.peak else duration(self.seconds)


class Finished(NamedTuple):
    output: str
    cost: Cost


def module(name: str, *arguments: str | Path) -> Command:
    return [sys.executable, "-m", f"benchmarks.{name}", *arguments]


def run(command: Command, variables: Variables | None = None) -> Finished:
    ended = subprocess.run(
        [*_STOPWATCH, *command],
        env=os.environ | (variables or {}),
        cwd=CHECKOUT,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
    )
    if ended.returncode:
        raise Failed(f"{' '.join(map(str, command))[:300]}\n{ended.stderr[-2000:]}")
    output, _, figures = ended.stdout.rpartition("\n")
    seconds, kilobytes = figures.split()
    return Finished(output, Cost(float(seconds), int(kilobytes) * 1024))


@contextmanager
def running(command: Command, variables: Variables, log: Path) -> Iterator[subprocess.Popen[bytes]]:
    pipe, environment = subprocess.PIPE, os.environ | variables
    with (
        log.open("ab") as errors,
        subprocess.Popen(
            command, env=environment, cwd=CHECKOUT, stdin=pipe, stdout=pipe, stderr=errors
        ) as process,
    ):
        try:
            yield process
        finally:
            process.kill()


def timed(action: Callable[[], object]) -> Cost:
    start = time.perf_counter()
    action()
    return Cost(time.perf_counter() - start)


def measured(pid: int, action: Callable[[], object]) -> Cost:
    """The time of the action, and the most memory that a running process has meanwhile."""
    with watched(pid) as samples:
        seconds = timed(action).seconds
    return Cost(seconds, max(size for _, size in samples))


def in_turn(*costs: Cost) -> Cost:
    return Cost(sum(cost.seconds for cost in costs), max(cost.peak for cost in costs))


def median(measure: Callable[[], Cost], repeats: int, seconds: float, taken: Sequence[Cost] = ()) -> Cost:
    """Repeats a measurement while all its runs, with those already `taken`, fit in about `seconds`."""
    costs = list(taken) or [measure()]
    while len(costs) < repeats and sum(cost.seconds for cost in costs) + costs[-1].seconds < seconds:
        costs.append(measure())
    return _median_of(costs)


def side_by_side(measures: Sequence[Callable[[], Cost]], repeats: int) -> list[Cost]:
    """The median of each. They take turns, so that a slow spell of the machine falls on all."""
    rounds = [[measure() for measure in measures] for _ in range(repeats)]
    return [_median_of(costs) for costs in zip(*rounds, strict=True)]


def _median_of(costs: Sequence[Cost]) -> Cost:
    return Cost(statistics.median(cost.seconds for cost in costs), max(cost.peak for cost in costs))


def memory(pid: int, kind: str = "VmRSS") -> int:
    """A running process's resident bytes: now or, as VmHWM, at their highest so far."""
    found = re.search(rf"{kind}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 if found else 0


@contextmanager
def watched(pid: int) -> Iterator[list[tuple[float, int]]]:
    """Yields a list that fills with the time and the resident bytes of a running process."""
    samples = [(time.perf_counter(), memory(pid))]
    over = threading.Event()

    def watch() -> None:
        while not over.wait(_SAMPLE_SECONDS):
            samples.append((time.perf_counter(), memory(pid)))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield samples
    finally:
        over.set()
        watcher.join()
        samples.append((time.perf_counter(), memory(pid)))
