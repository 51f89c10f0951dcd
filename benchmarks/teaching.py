"""Simulates labelling a data set from nothing, in the review queue's order and in random order.

    python -m benchmarks.teaching DATA_FOLDER/banking77

Prints how many labels each order needs to reach an accuracy on the test file.
"""

import argparse
import random
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import mean

import numpy as np
from numpy.typing import NDArray

from app.engine.diagnostics.active_learning import labelling_order
from app.engine.diagnostics.evaluation import evaluate
from app.engine.encoders import Encode
from app.engine.examples import Examples, TrainingSet
from app.engine.model import Model
from app.engine.training.pipeline import train
from app.records.settings import Settings
from app.service.encoders import Encoders

from .jsonl import read_rows

# Given some unlabelled texts, the current model and a seed, says which to label next.
Order = Callable[[list[str], Model | None, int], list[int]]


def read_examples(path: Path) -> Examples:
    rows = [row for row in read_rows(path) if row["labels"]]
    return Examples([row["text"] for row in rows], [tuple(row["labels"]) for row in rows])


def remembering_encoder() -> Encode:
    known: dict[tuple[str, str], NDArray[np.float32]] = {}

    def encode(name: str, texts: Sequence[str]) -> NDArray[np.float32]:
        if new := [text for text in texts if (name, text) not in known]:
            known.update(zip([(name, text) for text in new], Encoders(None).encode(name, new), strict=True))
        return np.array([known[name, text] for text in texts], np.float32)

    return encode


def labels_needed(options: argparse.Namespace, order: Order, encode: Encode, seed: int) -> int | None:
    """The labels at which the accuracy first reaches the goal, or None if all of them do not suffice."""
    pile, test = (read_examples(options.folder / f"{part}.jsonl.gz") for part in ("train", "test"))
    chance = random.Random(seed)
    unlabelled, labelled, model = set(range(len(pile.texts))), list[int](), None
    while unlabelled:
        pool = chance.sample(sorted(unlabelled), min(options.pool, len(unlabelled)))
        labelled += [pool[at] for at in order([pile.texts[row] for row in pool], model, len(labelled))]
        unlabelled.difference_update(labelled)
        examples = pile.take(labelled)
        if len(set(examples.categories)) > 1:
            *_, trained = train(TrainingSet(examples), Settings(algorithm=options.algorithm), encode)
            model = trained.model
            if (evaluate(model, test, encode).accuracy or 0) >= options.goal:
                return len(labelled)
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, help="holds train.jsonl.gz and test.jsonl.gz")
    parser.add_argument("--algorithm", default="auto")
    parser.add_argument("--goal", type=float, default=0.88, help="the accuracy to reach")
    parser.add_argument("--step", type=int, default=100, help="labels between trainings")
    parser.add_argument("--pool", type=int, default=1_500, help="unlabelled texts that the queue looks at")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()

    encode = remembering_encoder()
    orders: dict[str, Order] = {
        "queue": lambda texts, model, seed: labelling_order(texts, model, encode, options.step, seed),
        "random": lambda texts, model, seed: list(range(len(texts)))[: options.step],
    }
    means = {}
    for name, order in orders.items():
        needed = [labels_needed(options, order, encode, seed) for seed in range(options.runs)]
        print(f"{name} order: labels to reach {options.goal:.0%}: {needed}", flush=True)
        if None not in needed:
            means[name] = mean(filter(None, needed))
    if len(means) == len(orders):
        print(f"The queue needs {1 - means['queue'] / means['random']:.0%} fewer labels.")


if __name__ == "__main__":
    main()
