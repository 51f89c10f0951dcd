"""fastText: fast_text (train FILE MODEL | classify FILE MODEL OUT)"""

import re
import sys
from pathlib import Path

import fasttext

from ..jsonl import is_multi_label, read_rows, write_rows

PREFIX = "__label__"
PUNCTUATION = re.compile(r"[^\w\s]")


def prepared(text: str) -> str:
    return PUNCTUATION.sub(lambda mark: f" {mark[0]} ", text.lower()).replace("\n", " ")


def train(file: Path, model: Path) -> None:
    rows, lines = read_rows(file), model.with_name(f"{model.name}.txt")
    with lines.open("w", encoding="utf-8") as out:
        for row in rows:
            print(*(PREFIX + label for label in row["labels"]), prepared(row["text"]), file=out)
    loss = {"loss": "ova", "lr": 0.5} if is_multi_label(rows) else {"lr": 1.0}
    epochs = 100 if len(rows) <= 2000 else 25
    fasttext.train_supervised(str(lines), epoch=epochs, thread=2, verbose=0, **loss).save_model(str(model))


def classify(file: Path, model: Path, out: Path) -> None:
    rows, loaded = read_rows(file), fasttext.load_model(str(model))
    choice = {"k": -1, "threshold": 0.5} if loaded.f.getArgs().loss.name == "ova" else {}
    found, _ = loaded.predict([prepared(row["text"]) for row in rows], **choice)
    answers = ([label.removeprefix(PREFIX) for label in labels] for labels in found)
    write_rows(out, ({"id": row["id"], "labels": labels} for row, labels in zip(rows, answers, strict=True)))


if __name__ == "__main__":
    action, *paths = sys.argv[1:]
    if action == "train":
        train(*map(Path, paths))
    else:
        classify(*map(Path, paths))
