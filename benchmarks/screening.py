"""Piles with a rare category to find, and the ranker's order for them without a store.

python -m benchmarks.screening DATA_FOLDER
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np

from app.engine.arrays import Flags, Ints, centred
from app.engine.encoders import Encode, encoders_for
from app.engine.encoders.memo import EmbeddingMemo
from app.engine.finding.ranker import Constants, Features, rank, words_of
from app.engine.text.languages import is_english
from app.engine.text.mail import own_words
from app.service.encoders import Encoders

from .jsonl import Row, read_rows
from .tables import print_head, print_row

SCREENS = ("screen-kitchenham", "screen-adhd")
TUNED_ON = (*SCREENS, "20news", "reuters", "policy", "complaints", "cooking", "banking77")
_ROWS, _CATEGORIES, _FEWEST_WANTED = 1_000, 4, 12


class Pile(NamedTuple):
    rows: list[Row]
    sought: dict[str, str]  # categories, with their descriptions

    def wanted(self, category: str) -> Flags:
        return np.array([category in row["labels"] for row in self.rows])

    def features(self, description: str, encode: Encode) -> Features:
        texts = [*(own_words(row["text"]) for row in self.rows), description]
        encoder = encoders_for(english=is_english(texts))[0]
        return Features(words_of(texts), centred(encode(encoder, texts)[:, 0].copy()))


def load_pile(data: Path, name: str) -> Pile:
    """A set that was not made for finding gives its first different texts, and its rarest categories."""
    rows = list({row["text"].strip(): row for row in read_rows(data / name / "train.jsonl.gz")}.values())
    file = data / name / "names.json"
    described = json.loads(file.read_bytes()) if file.exists() else {}
    if name in SCREENS:
        return Pile(rows, described)
    sizes = Counter(label for row in rows[:_ROWS] for label in row["labels"])
    rarest = [label for label, size in reversed(sizes.most_common()) if size >= _FEWEST_WANTED][:_CATEGORIES]
    return Pile(rows[:_ROWS], {label: described.get(label, label.replace("_", " ")) for label in rarest})


def known_pair(wanted: Flags, seed: int) -> list[int]:
    random = np.random.default_rng(seed)
    return [int(random.choice(np.flatnonzero(kind))) for kind in (wanted, ~wanted)]


def rounds(
    features: Features, wanted: Flags, seed: int, constants: Constants | None = None, size: int = 10
) -> Iterator[Ints]:
    """The known pair, and then so many texts at a time. The last round has all that follows the last find."""
    unread, offered = np.ones(len(wanted), bool), np.array(known_pair(wanted, seed))
    while (wanted & unread).any():
        yield offered
        unread[offered] = False
        offered = rank(features, wanted & ~unread, unread, constants)[:size]
    yield np.flatnonzero(unread)


def mean_position(order: Ints | list[int], wanted: Flags) -> float:
    """Of the wanted texts in an order that leaves out the known pair, in percent of the pile."""
    return float(100 * (np.flatnonzero(wanted[order]).mean() + 1) / len(wanted))


def main(data: Path) -> None:
    """Print the mean position over the sets, with each constant halved and doubled."""
    encode = EmbeddingMemo(Encoders(None).encode)
    piles = [load_pile(data, name) for name in TUNED_ON if (data / name).exists()]
    sets = [
        [(pile.features(text, encode), pile.wanted(name)) for name, text in pile.sought.items()]
        for pile in piles
    ]

    def position(features: Features, wanted: Flags, constants: Constants) -> float:
        return mean_position(np.concatenate([*rounds(features, wanted, 0, constants)][1:]), wanted)

    def score(constants: Constants) -> str:
        return f"{fmean(fmean(position(*each, constants) for each in searches) for searches in sets):.2f}"

    usual = score(Constants())
    print_head("Constant", "Now", "Halved", "As it is", "Doubled")
    for name, now in Constants()._asdict().items():
        low, high = (score(Constants(**{name: value})) for value in (type(now)(now / 2), now * 2))
        print_row(f"`{name}`", f"{now:g}", low, usual, high)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
