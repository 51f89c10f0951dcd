"""SetFit on all-MiniLM-L6-v2, on the CPU: set_fit (train FILE MODEL | classify FILE MODEL OUT)"""

import sys
from pathlib import Path

from datasets import Dataset
from setfit import SetFitModel, Trainer, TrainingArguments

from ..jsonl import read_rows, write_rows

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"


def train(file: Path, model: Path) -> None:
    rows = read_rows(file)
    examples = Dataset.from_list([{"text": row["text"], "label": row["labels"][0]} for row in rows])
    arguments = TrainingArguments(
        num_iterations=20, num_epochs=1, output_dir=f"{model}-work", save_strategy="no", report_to="none"
    )
    tuned = SetFitModel.from_pretrained(ENCODER, device="cpu")
    Trainer(model=tuned, args=arguments, train_dataset=examples).train()
    tuned.save_pretrained(model)


def classify(file: Path, model: Path, out: Path) -> None:
    rows = read_rows(file)
    found = SetFitModel.from_pretrained(str(model), device="cpu").predict([row["text"] for row in rows])
    write_rows(
        out, ({"id": row["id"], "labels": [str(label)]} for row, label in zip(rows, found, strict=True))
    )


if __name__ == "__main__":
    action, *paths = sys.argv[1:]
    if action == "train":
        train(*map(Path, paths))
    else:
        classify(*map(Path, paths))
