"""Scores the engine, in this process, on splits of the training files. It never scores a test file."""

from collections import Counter
from collections.abc import Iterable
from contextlib import AbstractContextManager
from functools import cached_property
from pathlib import Path
from statistics import mean
from typing import NamedTuple

from app.engine.encoders.memo import EmbeddingMemo
from app.engine.examples import Examples, TrainingSet
from app.engine.training.pipeline import train
from app.records.results import Result
from app.records.settings import Algorithm, Settings
from app.service.encoders import Encoders

from .datasets import (
    CARD_FIELDS,
    descriptions_of,
    first_of_each_label,
    load_split,
    read_payments,
    source_of,
    unlabelled,
)
from .jsonl import Row
from .sections.piles import ODD_PILES, odd_piles

_MOST_JUDGED = 1_000
_OWN_PER_STRAY = 4
_MULTI_LABEL = ("opinions-mams", "opinions-reviews", "emotions", "cooking", "reuters")

_TONES = ("tone-finance", "forum-sentiment", "reviews")  # their categories are tones


class Task(NamedTuple):
    name: str  # as `load_split` takes it
    rows: int  # from the start of the training file. The later half is judged, up to `_MOST_JUDGED`
    algorithm: Algorithm = "auto"
    strays: str = ""  # a set whose texts are mixed into the pile and the judged rows, and should get `none`
    odd_pile: str = ""  # one of `ODD_PILES`; strays are then only in the pile
    labelled: int = 0  # the rows that are labelled beside the names, all from half of the categories

    def __str__(self) -> str:
        algorithm = "" if self.algorithm == "auto" else f"`{self.algorithm}`"
        uneven = f"{self.labelled} uneven labels" if self.labelled else ""
        parts = f"`{self.name}`", algorithm, self.odd_pile.lower() or (self.strays and "strays"), uneven
        return ", ".join(filter(None, parts))

    @property
    def is_multi_label(self) -> bool:
        return self.name.partition("@")[0] in _MULTI_LABEL

    def uses(self, part: str) -> bool:
        """Whether this part of the engine bears on the task. Parts are named as in `app.engine.tuned`."""
        reads_meaning, has_examples = self.algorithm == "auto", "@0" not in self.name or self.labelled > 0
        return {
            "WORDS": not reads_meaning,
            "BLEND": reads_meaning and has_examples,
            "DISCRIMINANT": "@0" in self.name or "@2+" in self.name,
            "PILE": self.name.endswith("+pile"),
            "SCOPE": bool(self.strays and not self.odd_pile),
            "TONE": self.name.startswith(_TONES) and "@" in self.name,
            "SEVERAL": self.is_multi_label and has_examples,
            "PASSAGES": reads_meaning and self.is_multi_label,
            "FIELDS": self.name == "cards",
        }[part]

    def is_in(self, data: Path) -> bool:
        return all(source_of(data, name).exists() for name in (self.name, self.strays))


TASKS = (
    Task("banking77", 4_000),
    Task("banking77@10", 4_000),
    Task("banking77@2+pile", 4_000),
    Task("clinc@0+pile", 4_000),
    Task("stackoverflow@10", 2_000),
    Task("stackoverflow@0", 2_000),
    Task("stackoverflow@0+pile", 2_000),
    Task("sib-eng_Latn@0+pile", 701),
    Task("sib-eng_Latn@10", 701),
    Task("sib-zho_Hans@0+pile", 701),
    Task("policy", 1_500),
    Task("policy@0+pile", 1_500),
    Task("complaints", 800),
    Task("issues-react", 300),
    Task("reviews@10", 1_200),
    Task("counterfactual@50", 1_200),
    Task("forum-sentiment@20", 796),
    Task("forum-sentiment@0+pile", 796),
    Task("tone-finance", 1_200),
    Task("tone-finance@0+pile", 1_200),
    Task("hint3-powerplay11", 471),
    Task("arabic-tweets", 1_080),
    Task("opinions-mams", 1_500),
    Task("opinions-reviews", 175),
    Task("emotions", 524),
    Task("opinions-reviews@0+pile", 175),
    Task("opinions-mams@0+pile", 1_000),
    Task("emotions@0+pile", 524),
    Task("reuters@0+pile", 300),
    Task("cards", 2_690),
    Task("20news@10", 2_000, "linear"),
    Task("20news", 2_000, "linear"),
    Task("langid@20", 3_000, "linear"),
    Task("arabic-tweets", 1_080, "linear"),
    Task("counterfactual", 1_200, "linear"),
    Task("sms@20", 2_000, "linear"),
    Task("clinc", 4_000, "linear"),
    Task("cooking", 2_000, "linear"),
    Task("reuters", 7_769, "linear"),
    *(
        Task(f"{name}@0+pile", rows, odd_pile=odd)
        for name, rows in (("stackoverflow", 2_000), ("sib-eng_Latn", 701), ("policy", 1_500))
        for odd in ODD_PILES[:2]
    ),
    Task("sib-eng_Latn@0+pile", 701, strays="clinc", odd_pile=ODD_PILES[2]),
    Task("stackoverflow@0+pile", 2_000, strays="clinc", odd_pile=ODD_PILES[2]),
    Task("counterfactual@10+pile", 1_200, odd_pile=ODD_PILES[1]),
    Task("stackoverflow@0", 2_000, labelled=5),
    Task("stackoverflow@0", 2_000, labelled=200),
    Task("sib-eng_Latn@0", 701, labelled=60),
    Task("policy@0", 1_500, labelled=20),
    Task("sib-eng_Latn@0+pile", 701, strays="banking77"),
    Task("banking77@0+pile", 4_000, strays="policy"),
    Task("clinc@5", 3_000, strays="tone-finance"),
    Task("reviews@10", 1_200, strays="clinc"),
    Task("stackoverflow@0+pile", 2_000, strays="reviews"),
    Task("stackoverflow@10", 2_000, "linear", strays="reviews"),
)


class Validation:
    """Each text is encoded once, however often its task is scored."""

    def __init__(self, data: Path, tasks: Iterable[Task]) -> None:
        self._encode = EmbeddingMemo(Encoders(None).encode)
        self._splits = {task: _split(data, task) for task in tasks if task.is_in(data)}

    @cached_property
    def usual(self) -> dict[Task, float]:
        return {task: self._score(task) for task in self._splits}

    def gains(self, part: str, change: AbstractContextManager[object]) -> dict[Task, float]:
        """What a change to one part of the engine adds to the score of each task that uses it."""
        usual = self.usual
        with change:
            return {task: self._score(task) - usual[task] for task in usual if task.uses(part)}

    def _score(self, task: Task) -> float:
        """Percent right. With several categories a text, the mean of micro and macro F1."""
        given, judged = self._splits[task]
        *_, trained = train(
            given, Settings(algorithm=task.algorithm, multi_label=task.is_multi_label or None), self._encode
        )
        texts, fields = [row["text"] for row in judged], [row.get("fields") for row in judged]
        pairs = list(zip(trained.model.classify(texts, self._encode, fields=fields), judged, strict=True))
        if trained.model.multi_label:
            return 100 * _mean_f1(pairs)
        if task.strays and not task.odd_pile:
            return 100 * mean(result.categories == row["labels"] for result, row in pairs)
        return 100 * mean(result.ranking[0].id in row["labels"] for result, row in pairs)


def _mean_f1(pairs: list[tuple[Result, Row]]) -> float:
    hits = Counter(name for result, row in pairs for name in result.categories if name in row["labels"])
    actual = Counter(name for _, row in pairs for name in row["labels"])
    both = actual + Counter(name for result, _ in pairs for name in result.categories)
    return hits.total() / both.total() + mean(hits[name] / both[name] for name in actual)


def _split(data: Path, task: Task) -> tuple[TrainingSet, list[Row]]:
    whole, _, each = task.name.removesuffix("+pile").partition("@")
    rows = (_payments(data) if whole == "cards" else load_split(data, whole).train)[: task.rows]
    cut = len(rows) - min(len(rows) // 2, _MOST_JUDGED)
    taught, rest = first_of_each_label(rows[:cut], int(each)) if each else (rows[:cut], [])
    judged = rows[cut:]
    descriptions = descriptions_of(data, task.name)
    if task.labelled:
        taught = [row for row in rest if row["labels"][0] in list(descriptions)[::2]][: task.labelled]
    strays = unlabelled(load_split(data, task.strays).train) if task.strays else []
    if task.odd_pile:
        rest = odd_piles(rest, strays)[task.odd_pile]
    else:
        judged += strays[: len(judged) // _OWN_PER_STRAY]
        rest += strays[::-1][: len(rest) // _OWN_PER_STRAY]
    examples = Examples(
        [row["text"] for row in taught],
        [tuple(row["labels"]) for row in taught],
        fields=[row["fields"] for row in taught] if whole == "cards" else None,
    )
    pile = [row["text"] for row in rest] if task.name.endswith("+pile") else []
    return TrainingSet(examples, descriptions, pile), judged


def _payments(data: Path) -> list[Row]:
    """By date, so that earlier payments teach and later ones are judged."""
    return [
        {"text": row["merchant"], "labels": [row["category"]], "fields": {f: row[f] for f in CARD_FIELDS}}
        for row in sorted(read_payments(data / "cards" / "train.csv"), key=lambda row: row["date"])
    ]
