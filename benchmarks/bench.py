"""What the sections of one run share: its options, its files, and every model and answer so far."""

import json
import os
import shutil
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from .baseline import Baseline
from .datasets import Split, descriptions_of, load_split, source_of
from .jsonl import Row, read_rows, write_rows
from .learners import NEEDED_VARIABLES, Model, classify, train
from .processes import SORTWELL, Cost, Finished, Variables, median, run
from .stores import FOLDER, S3, fresh_store

_REPEAT_SECONDS = 9.0
_QUICK_ROWS = 300


class Dataset(NamedTuple):
    rows: Split
    train: Path
    test: Path
    categories: dict[str, str]  # with their descriptions, where no examples name them


class Sorted(NamedTuple):
    output: Path
    cost: Cost


@dataclass
class Bench:
    """A `learner` is one of the peers, the last release or one of Sortwell's algorithms."""

    data: Path
    scratch: Path
    cleanup: ExitStack
    sets: Sequence[str] = ()  # patterns, as are the next
    without: Sequence[str] = ()
    repeats: int = 3
    load_seconds: float = 300
    quick: bool = False
    baseline: Baseline = field(default_factory=Baseline)
    _datasets: dict[str, Dataset] = field(default_factory=dict)
    _models: dict[tuple[str, str], Model] = field(default_factory=dict)
    _costs: dict[tuple[str, str], Cost] = field(default_factory=dict)
    _sorted: dict[tuple[str, str, Path], Sorted] = field(default_factory=dict)
    _numbers: "count[int]" = field(default_factory=count)

    @cached_property
    def folder(self) -> Variables:
        return self.cleanup.enter_context(fresh_store(FOLDER))

    @cached_property
    def s3(self) -> Variables:
        return self.cleanup.enter_context(fresh_store(S3))

    def among(self, names: Iterable[str]) -> list[str]:
        """Those of the sets that were asked for and that the data folder has."""
        asked = [name for name in names if _matches(name, self.sets or ["*"])]
        return [name for name in asked if self.has(name) and self.wants(name)]

    def wants(self, title: str) -> bool:
        """Whether this set or costly job was not left out."""
        return not _matches(title, self.without)

    def has(self, name: str) -> bool:
        return source_of(self.data, name).exists()

    def peers(self, name: str, peers: Iterable[str]) -> list[str]:
        """Those that are installed, and that were not left out of this set or of all."""
        found = [peer for peer in peers if peer not in NEEDED_VARIABLES or os.getenv(NEEDED_VARIABLES[peer])]
        patterns = [*self.without, *(f"{pattern} on *" for pattern in self.without)]
        return [peer for peer in found if not _matches(f"{peer} on {name}", patterns)]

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
            categories = descriptions_of(self.data, name)
            self._datasets[name] = Dataset(rows, self.write(rows.train), self.write(rows.test), categories)
        return self._datasets[name]

    def variant(self, name: str, title: str, rows: list[Row]) -> str:
        """Names a set that learns from these rows, and has the categories and the test file of `name`."""
        base, varied = self.dataset(name), f"{name}, {title}"
        if varied not in self._datasets:
            self._datasets[varied] = base._replace(rows=Split(rows, base.rows.test), train=self.write(rows))
        return varied

    def tenfold(self, name: str) -> str:
        """Names the set with ten copies of each training row, made distinct."""
        rows = [
            row | {"id": f"{row['id']}-{copy}", "text": f"{row['text']} copy{copy}"}
            for copy in range(10)
            for row in self.dataset(name).rows.train
        ]
        return self.variant(name, "tenfold", rows)

    def model(self, name: str, learner: str = "auto") -> Model:
        """Trained on the set once a run, in a store of its own. Change only a `copy` of it."""
        if (name, learner) not in self._models:
            self._models[name, learner] = self._train_anew(name, learner)
        return self._models[name, learner]

    def copy(self, model: Model) -> Model:
        folder = shutil.copytree(model.store["SORTWELL_STORE"], self.fresh_path(""))
        return model._replace(store={"SORTWELL_STORE": str(folder)})

    def training_cost(self, name: str, learner: str) -> Cost:
        """That of `model`. If it was quick, the median of that and a few more, taken once a run."""
        if (name, learner) not in self._costs:
            first = self.model(name, learner).cost
            self._costs[name, learner] = self.median(lambda: self._train_anew(name, learner).cost, [first])
        return self._costs[name, learner]

    def trainer_of(self, name: str, learner: str) -> Callable[[], Cost]:
        """Trains anew at each call, to be timed `side_by_side`."""
        return lambda: self._train_anew(name, learner).cost

    def answers(self, name: str, learner: str = "auto", file: Path | None = None) -> list[Row]:
        """What the set's model says of each row of a file, or else of the test file. Asked once a run."""
        return read_rows(self._sorted_once(name, learner, file).output)

    def classifying_cost(self, name: str, file: Path, learner: str) -> Cost:
        model, first = self.model(name, learner), self._sorted_once(name, learner, file).cost
        return self.median(lambda: classify(model, file, self.fresh_path()), [first])

    def classifier_of(self, name: str, file: Path, learner: str) -> Callable[[], Cost]:
        """Classifies the file at each call, to be timed `side_by_side`."""
        model = self.model(name, learner)
        return lambda: classify(model, file, self.fresh_path())

    def train(self, file: Path, learner: str, store: Variables | None = None, *options: str) -> Model:
        return train(learner, file, self.fresh_path(""), store or self.folder, options)

    def sortwell(self, *arguments: str | Path, store: Variables | None = None) -> Finished:
        return run([SORTWELL, *arguments, "--json"], store or self.folder)

    def evaluate(self, name: str, algorithm: str) -> Any:
        model, test = self.model(name, algorithm), self.dataset(name).test
        return json.loads(self.sortwell("evaluate", model.name, test, store=model.store).output)

    def median(self, measure: Callable[[], Cost], taken: Sequence[Cost] = ()) -> Cost:
        return median(measure, self.repeats, _REPEAT_SECONDS, taken)

    def _train_anew(self, name: str, learner: str) -> Model:
        dataset, store = self.dataset(name), {"SORTWELL_STORE": str(self.fresh_path(""))}
        added = [f"--add-category={category}={text}" for category, text in dataset.categories.items()]
        file = dataset.train if dataset.rows.train else None
        return train(learner, file, self.fresh_path(""), store, added)

    def _sorted_once(self, name: str, learner: str, file: Path | None) -> Sorted:
        file = file or self.dataset(name).test
        if (name, learner, file) not in self._sorted:
            out = self.fresh_path()
            self._sorted[name, learner, file] = Sorted(out, classify(self.model(name, learner), file, out))
        return self._sorted[name, learner, file]


def _matches(name: str, patterns: Iterable[str]) -> bool:
    return any(fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)
