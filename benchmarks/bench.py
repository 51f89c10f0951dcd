"""What the sections of one run share: its options, its files, and every model trained so far."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from .datasets import Split, load_split, source_of
from .jsonl import Row, write_rows
from .processes import SORTWELL, Cost, Finished, Variables, median, module, run
from .stores import FOLDER, S3, fresh_store

FASTTEXT, WORD_SVM, CHAR_SVM = "fastText", "Word SVM", "Word+char SVM"
PEERS = {
    FASTTEXT: ("peers.fast_text",),
    WORD_SVM: ("peers.svm", "word"),
    CHAR_SVM: ("peers.svm", "word+char"),
}

_REPEAT_SECONDS = 9.0
_QUICK_ROWS = 300


class Dataset(NamedTuple):
    rows: Split
    train: Path
    test: Path


class Model(NamedTuple):
    name: str  # a classifier's id, or a peer's file
    cost: Cost
    report: Any = None


@dataclass
class Bench:
    """A `learner` is one of the peers or one of Sortwell's algorithms."""

    data: Path
    scratch: Path
    cleanup: ExitStack
    sets: Sequence[str] = ()
    repeats: int = 3
    load_seconds: float = 300
    quick: bool = False
    _datasets: dict[str, Dataset] = field(default_factory=dict)
    _models: dict[tuple[str, str], Model] = field(default_factory=dict)
    _costs: dict[tuple[str, str], Cost] = field(default_factory=dict)
    _numbers: "count[int]" = field(default_factory=count)

    @cached_property
    def folder(self) -> Variables:
        return self.cleanup.enter_context(fresh_store(FOLDER))

    @cached_property
    def s3(self) -> Variables:
        return self.cleanup.enter_context(fresh_store(S3))

    def among(self, names: Iterable[str]) -> list[str]:
        """Those of the sets that were asked for and that the data folder has."""
        asked = [name for name in names if name in self.sets or not self.sets]
        return [name for name in asked if source_of(self.data, name).exists()]

    def size(self, full: int) -> int:
        return max(full // 100, min(full, 50)) if self.quick else full

    def fresh_name(self) -> str:
        return f"n{next(self._numbers)}"

    def fresh_path(self, suffix: str = ".jsonl") -> Path:
        return self.scratch / f"{self.fresh_name()}{suffix}"

    def write(self, rows: Iterable[Row]) -> Path:
        return write_rows(self.fresh_path(), rows)

    def dataset(self, name: str) -> Dataset:
        if name not in self._datasets:
            rows = load_split(self.data, name)
            if self.quick:
                rows = Split(*(part[:: len(part) // _QUICK_ROWS + 1] for part in rows))
            self._datasets[name] = Dataset(rows, self.write(rows.train), self.write(rows.test))
        return self._datasets[name]

    def model(self, name: str, learner: str) -> Model:
        """Trained on the set once a run."""
        if (name, learner) not in self._models:
            self._models[name, learner] = self.train(self.dataset(name).train, learner)
        return self._models[name, learner]

    def training_cost(self, name: str, learner: str) -> Cost:
        """The median of `model`'s training and a few more, taken once a run."""
        if (name, learner) not in self._costs:
            file, first = self.dataset(name).train, self.model(name, learner).cost
            self._costs[name, learner] = self.median(lambda: self.train(file, learner).cost, [first])
        return self._costs[name, learner]

    def classifying_cost(self, name: str, file: Path, learner: str) -> Cost:
        return self.median(partial(self.classify, name, learner, file, self.fresh_path()))

    def train(self, file: Path, learner: str, store: Variables | None = None) -> Model:
        if learner in PEERS:
            path = self.fresh_path(".model")
            return Model(str(path), run(module(*PEERS[learner], "train", file, path)).cost)
        name = self.fresh_name()
        output, cost = self.sortwell("train", name, file, "--algorithm", learner, store=store)
        return Model(name, cost, json.loads(output)["report"])

    def classify(self, name: str, learner: str, file: Path, out: Path) -> Cost:
        model = self.model(name, learner).name
        if learner in PEERS:
            return run(module(*PEERS[learner], "classify", file, model, out)).cost
        return self.sortwell("classify", model, file, "-o", out).cost

    def evaluate(self, name: str, algorithm: str) -> Any:
        model, test = self.model(name, algorithm), self.dataset(name).test
        return json.loads(self.sortwell("evaluate", model.name, test).output)

    def sortwell(self, *arguments: str | Path, store: Variables | None = None) -> Finished:
        return run([SORTWELL, *arguments, "--json"], store or self.folder)

    def median(self, measure: Callable[[], Cost], taken: Sequence[Cost] = ()) -> Cost:
        return median(measure, self.repeats, _REPEAT_SECONDS, taken)
