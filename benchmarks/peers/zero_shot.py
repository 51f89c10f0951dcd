"""Topics and their tones by zero-shot NLI, on the CPU: zero_shot FILE OUT TOPIC..."""

import sys
import time
from pathlib import Path

from transformers import pipeline

from ..jsonl import Row, read_rows, write_rows

MODEL = "facebook/bart-large-mnli"
_TONES = ["positive", "negative", "neutral"]


def classify(file: Path, out: Path, topics: list[str]) -> None:
    """Each answer has the CPU time that it took, which leaves out loading the model."""
    ask = pipeline("zero-shot-classification", model=MODEL, device="cpu")

    def answer(text: str) -> Row:
        start, found = time.process_time(), ask(text, topics, multi_label=True)
        likely = [name for name, score in zip(found["labels"], found["scores"], strict=True) if score >= 0.5]
        given = likely or found["labels"][:1]
        tones = {
            name: ask(text, _TONES, hypothesis_template=f"The {name} is {{}}.")["labels"][0] for name in given
        }
        return {"labels": given, "tones": tones, "seconds": time.process_time() - start}

    write_rows(out, (answer(row["text"]) for row in read_rows(file)))


if __name__ == "__main__":
    classify(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
