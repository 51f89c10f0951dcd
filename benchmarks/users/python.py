"""Someone who uses `import sortwell` in a notebook. It has no imports, rules, fields or checks."""

import json
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..bench import Bench
from ..processes import Cost, Failed, measured, module, running
from .material import Features, Material, Office


@dataclass
class PythonUser:
    bench: Bench
    process: subprocess.Popen[bytes]
    log: Path

    def features(self, material: Material) -> Features:
        saved = self.bench.fresh_path(".sortwell")

        return {
            "Train": partial(self.train_anew, material.examples, "linear"),
            "Classify": partial(self.call, "classify", material.text),
            "With evidence": partial(self.call, "explain", material.text),
            "Batch": partial(self.call, "predict", material.unsorted),
            "Export": partial(self.call, "save", saved),
            "Cold start": partial(self._cold_start, saved, material.text),
        }

    def routines(self, office: Office) -> Features:
        return {
            "Names and pile": partial(self.call, "split", office.pile, office.categories),
            "Themes": partial(self.call, "themes", office.pile),
            "Topics and tones": partial(self.call, "code", office.survey, list(office.categories)),
        }

    def train_anew(self, file: Path, algorithm: str) -> Cost:
        return self.call("fit", file, algorithm)

    def _cold_start(self, saved: Path, text: str) -> Cost:
        start = time.perf_counter()
        with notebook(self.bench) as other:
            other.call("load", saved)
            peak = other.call("classify", text).peak
            return Cost(time.perf_counter() - start, peak)

    def call(self, *job: object) -> Cost:
        """Runs a method of `programs.notebook`."""
        assert self.process.stdin
        self.process.stdin.write(json.dumps(job, default=str).encode() + b"\n")
        self.process.stdin.flush()
        return measured(self.process.pid, self.wait)

    def wait(self) -> None:
        assert self.process.stdout
        if not self.process.stdout.readline():
            raise Failed(self.log.read_text()[-2000:])


@contextmanager
def notebook(bench: Bench) -> Iterator[PythonUser]:
    log = bench.fresh_path(".log")
    with running(module("programs.notebook"), {}, log) as process:
        user = PythonUser(bench, process, log)
        user.wait()
        yield user
