"""The labelled sets of a data folder, and small ones cut from its spreadsheets."""

import csv
import json
import random
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineWorkbook

from .jsonl import Row, read_rows

Labelled = Iterator[tuple[str, list[str]]]

CARD_FIELDS = ("cost centre", "directorate", "amount")
_TEST_SHARE = 0.4


class Split(NamedTuple):
    train: list[Row]
    test: list[Row]


def _turkish_reviews(path: Path) -> Labelled:
    with path.open(encoding="utf-16", newline="") as lines:
        yield from ((row["Görüş"], [row["Durum"]]) for row in csv.DictReader(lines))


def _arabic_tweets(path: Path) -> Labelled:
    sheet = CalamineWorkbook.from_path(path).get_sheet_by_index(0, load_merged_cells=False)
    _, *rows = sheet.to_python()
    yield from ((str(text), [str(label)]) for _, text, label in rows)


def _forum_posts(path: Path) -> Labelled:
    with path.open(encoding="utf-8", errors="replace", newline="") as lines:
        yield from ((text, [label]) for _, label, text in csv.reader(lines, delimiter=";"))


def _emotions(path: Path) -> Labelled:
    with path.open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE):
            yield row["Tweet"], [name for name, cell in row.items() if cell == "1"]


_CUT_FROM: dict[str, tuple[str, Callable[[Path], Labelled]]] = {
    "turkish-reviews": ("magaza_yorumlari.csv", _turkish_reviews),
    "arabic-tweets": ("AJGT.xlsx", _arabic_tweets),
    "forum-sentiment": ("test1326itemPOLARITY.csv", _forum_posts),
    "emotions": ("2018-E-c-En-dev.txt", _emotions),
}


def source_of(folder: Path, name: str) -> Path:
    whole = name.partition("@")[0]
    return folder / "files" / _CUT_FROM[whole][0] if whole in _CUT_FROM else folder / whole


def load_split(folder: Path, name: str) -> Split:
    """`NAME@10` is the first ten training rows of each label, with all the test rows.

    `NAME@10+pile` also has the other training rows, without their labels.
    """
    whole, _, each = name.removesuffix("+pile").partition("@")
    source = source_of(folder, name)
    if whole in _CUT_FROM:
        train, test = _cut(_CUT_FROM[whole][1](source))
    else:
        train, test = (read_rows(source / f"{part}.jsonl.gz") for part in Split._fields)
    examples, rest = first_of_each_label(train, int(each)) if each else (train, [])
    return Split(examples + unlabelled(rest) if name.endswith("+pile") else examples, test)


def descriptions_of(folder: Path, name: str) -> dict[str, str]:
    """The categories of `NAME@0`, which has no examples. They are described if the set has a `names.json`."""
    whole, _, each = name.removesuffix("+pile").partition("@")
    if each != "0":
        return {}
    file = source_of(folder, name) / "names.json"
    described = json.loads(file.read_bytes()) if file.exists() else {}
    labels = {label for row in load_split(folder, whole).train for label in row["labels"]}
    return {label: described.get(label, "") for label in sorted(labels)}


def read_payments(file: Path) -> list[Row]:
    with file.open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines))


def off_topic_rows(folder: Path) -> list[Row]:
    """The rows of `clinc` that fit no category, if the folder has that set."""
    tests = load_split(folder, "clinc").test if source_of(folder, "clinc").exists() else []
    return [row for row in tests if not row["labels"]]


def labels_by_text(rows: list[Row]) -> dict[str, list[str]]:
    return {row["text"].strip(): row["labels"] for row in rows}


def unlabelled(rows: list[Row]) -> list[Row]:
    return [row | {"labels": []} for row in rows]


def _cut(labelled: Labelled) -> Split:
    distinct = {text.strip(): labels for text, labels in labelled if text.strip() and labels}
    rows = [
        {"id": str(id), "text": text, "labels": labels} for id, (text, labels) in enumerate(distinct.items())
    ]
    random.Random(0).shuffle(rows)
    tested = int(len(rows) * _TEST_SHARE)
    return Split(rows[tested:], rows[:tested])


def first_of_each_label(rows: list[Row], count: int) -> tuple[list[Row], list[Row]]:
    """Those rows, and the rest."""
    seen: Counter[str] = Counter()
    first, rest = list[Row](), list[Row]()
    for row in rows:
        seen.update(row["labels"])
        (first if seen[row["labels"][0]] <= count else rest).append(row)
    return first, rest
