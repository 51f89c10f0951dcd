"""Someone who uses every feature through one interface, and what each use costs."""

import json
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .bench import Bench
from .clients import Client, cold_start, function, server
from .interfaces import Api, Page
from .jsonl import Row
from .processes import SORTWELL, Cost, Failed, Variables, median, run, timed, watched

PAGE, JSON, COMMAND, LAMBDA = INTERFACES = ("Page", "JSON", "Command", "Lambda")
# In the order of use. The correction is last, because it may leave a training running.
FEATURES = (
    "Import", "Train", "Classify", "With evidence", "Batch", "List", "Search", "Report", "Review", "Export",
    "Cold start", "Correct, then classify",
)  # fmt: skip
_READS = {
    "List": "documents",
    "Report": "report",
    "Review": "review/suspects",
    "Export": "export?format=csv",
}
_REPEAT_SECONDS = 0.3
_LONGEST_ARGUMENT = 30_000  # characters; a longer text reaches the command as a file

Features = dict[str, Callable[[], Cost]]


class Material(NamedTuple):
    examples: Path
    documents: int  # in `examples`
    unsorted: Path
    text: str
    correction: Row


@dataclass
class WebUser:
    bench: Bench
    api: Api
    start_another: Callable[[], AbstractContextManager[Client]]

    def features(self, material: Material) -> Features:
        api, id = self.api, self.bench.fresh_name()
        return {
            "Import": partial(self._import, id, material.examples, material.documents),
            "Train": partial(self._once, api.train, id),
            "Classify": partial(self._repeated, api.classify, id, material.text),
            "With evidence": partial(self._repeated, partial(api.classify, explain=True), id, material.text),
            "Batch": partial(self._repeated, api.sort_file, id, material.unsorted),
            **{feature: partial(self._repeated, api.get, id, path) for feature, path in _READS.items()},
            # Another word each time, since the server remembers its last search.
            "Search": partial(self._repeated, lambda: api.get(id, f"documents?q={self.bench.fresh_name()}")),
            "Cold start": lambda: cold_start(
                self.start_another(), lambda new: type(api)(new).classify(id, material.text)
            ),
            "Correct, then classify": partial(self._once, api.correct, id, material.correction),
        }

    def import_anew(self, file: Path, documents: int) -> Cost:
        id = self.bench.fresh_name()
        cost = self._import(id, file, documents)
        self.api.delete(id)  # or its training might slow the next job
        return cost

    def train_anew(self, file: Path, algorithm: str) -> Cost:
        id = self.bench.fresh_name()
        self.api.create(id, algorithm)
        Api(self.api.client).import_file(id, file)
        return self._once(self.api.train, id)

    def _import(self, id: str, file: Path, documents: int) -> Cost:
        self.api.create(id, "linear")
        cost = self._once(self.api.import_file, id, file)
        _require_all(self.api.count(id), documents)
        return cost

    def _once(self, action: Callable[..., None], *arguments: object) -> Cost:
        with watched(self.api.client.process.pid) as samples:
            cost = timed(partial(action, *arguments))
        return Cost(cost.seconds, max(size for _, size in samples))

    def _repeated(self, action: Callable[..., None], *arguments: object) -> Cost:
        return median(partial(self._once, action, *arguments), self.bench.repeats, _REPEAT_SECONDS)


@dataclass
class CommandUser:
    bench: Bench
    store: Variables

    def features(self, material: Material) -> Features:
        id, out = self.bench.fresh_name(), self.bench.fresh_path(".csv")
        short = len(material.text) <= _LONGEST_ARGUMENT
        text = ["--text", material.text] if short else [str(self.bench.write([{"text": material.text}]))]
        classify = partial(self._run, "classify", id, *text, "--json")

        def correct() -> Cost:
            taught, answered = self._run("train", id, self.bench.write([material.correction])), classify()
            return Cost(taught.seconds + answered.seconds, max(taught.peak, answered.peak))

        return {
            "Train": partial(self._run, "train", id, material.examples, "--algorithm", "linear"),
            "Classify": classify,
            **({"With evidence": partial(classify, "--explain")} if short else {}),
            "Batch": partial(self._run, "classify", id, material.unsorted, "-o", out),
            "Report": partial(self._run, "evaluate", id),
            "Export": partial(self._run, "export", id, out),
            "Correct, then classify": correct,
        }

    def import_anew(self, file: Path, documents: int) -> Cost:
        arguments = ("train", self.bench.fresh_name(), str(file), "--algorithm", "linear")
        output, cost = self.bench.sortwell(*arguments, store=self.store)
        _require_all(json.loads(output)["import"]["added"], documents)
        return cost

    def train_anew(self, file: Path, algorithm: str) -> Cost:
        return self.bench.train(file, algorithm, self.store).cost

    def _run(self, *arguments: str | Path) -> Cost:
        return run([SORTWELL, *arguments], self.store).cost


User = WebUser | CommandUser


@contextmanager
def open_user(bench: Bench, interface: str, *, on_s3: bool = False) -> Iterator[User]:
    store = bench.s3 if on_s3 or interface == LAMBDA else bench.folder
    if interface == COMMAND:
        yield CommandUser(bench, store)
        return

    def start() -> AbstractContextManager[Client]:
        return function(store) if interface == LAMBDA else server(store)

    with start() as client:
        yield WebUser(bench, Page(client) if interface == PAGE else Api(client), start)


def _require_all(stored: int, documents: int) -> None:
    if stored != documents:
        raise Failed(f"{stored:,} of {documents:,} documents were imported.")
