"""Scores the engine, in this process, on splits of the training files. It never scores a test file."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from app.engine.encoders import Encode
from app.engine.examples import Examples, TrainingSet
from app.engine.training.embedding import EmbeddingMemo
from app.engine.training.pipeline import train
from app.records.settings import Algorithm, Settings
from app.service.encoders import Encoders

from .datasets import descriptions_of, first_of_each_label
from .jsonl import Row, read_rows

_MOST_JUDGED = 1_000


class Task(NamedTuple):
    name: str  # as `load_split` takes it
    rows: int  # from the start of the training file; the last quarter of them is judged
    algorithm: Algorithm = "auto"

    def __str__(self) -> str:
        return f"`{self.name}`" + ("" if self.algorithm == "auto" else f" with `{self.algorithm}`")


TASKS = (
    Task("banking77", 4_000),
    Task("banking77@10", 4_000),
    Task("banking77@2+pile", 4_000),
    Task("stackoverflow@10", 2_000),
    Task("stackoverflow@0", 2_000),
    Task("stackoverflow@0+pile", 2_000),
    Task("sib-eng_Latn@0+pile", 701),
    Task("sib-eng_Latn@10", 701),
    Task("policy", 1_500),
    Task("policy@0+pile", 1_500),
    Task("reviews@10", 1_200),
    Task("tone-finance", 1_200),
    Task("tone-finance@0+pile", 1_200),
    Task("hint3-powerplay11", 471),
    Task("opinions-mams", 1_500),
    Task("20news@10", 2_000, "linear"),
    Task("clinc", 4_000, "linear"),
    Task("cooking", 4_000, "linear"),
    Task("reuters", 3_000, "linear"),
)


class Validation:
    """Each text is encoded once, however often its task is scored."""

    def __init__(self, data: Path, tasks: Iterable[Task], encode: Encode | None = None) -> None:
        self._encode = EmbeddingMemo(encode or Encoders(None).encode, lambda encoded: None)
        self._splits = {task: _split(data, task) for task in tasks}

    def scores(self) -> dict[Task, float]:
        """Percent right. With several categories a text, the mean of micro and macro F1."""
        return {task: 100 * self._score(task) for task in self._splits}

    def _score(self, task: Task) -> float:
        given, judged = self._splits[task]
        *_, trained = train(given, Settings(algorithm=task.algorithm), self._encode)
        results = trained.model.classify([row["text"] for row in judged], self._encode, top=1)
        pairs = list(zip(results, judged, strict=True))
        if not trained.model.multi_label:
            return mean(result.ranking[0].id in row["labels"] for result, row in pairs)
        hits = Counter(name for result, row in pairs for name in result.categories if name in row["labels"])
        actual = Counter(name for row in judged for name in row["labels"])
        both = actual + Counter(name for result in results for name in result.categories)
        return hits.total() / both.total() + mean(hits[name] / both[name] for name in actual)


def _split(data: Path, task: Task) -> tuple[TrainingSet, list[Row]]:
    whole, _, each = task.name.removesuffix("+pile").partition("@")
    rows = read_rows(data / whole / "train.jsonl.gz")[: task.rows]
    cut = len(rows) - min(len(rows) // 4, _MOST_JUDGED)
    taught, rest = first_of_each_label(rows[:cut], int(each)) if each else (rows[:cut], [])
    examples = Examples([row["text"] for row in taught], [tuple(row["labels"]) for row in taught])
    pile = [row["text"] for row in rest] if task.name.endswith("+pile") else []
    return TrainingSet(examples, descriptions_of(data, task.name), pile), rows[cut:]
