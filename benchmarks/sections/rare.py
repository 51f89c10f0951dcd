"""How much of a rare category is hidden by sure answers for the common one."""

from collections import Counter

import numpy as np

from app.engine.arrays import Flags, Ints
from app.engine.encoders import Encode
from app.engine.encoders.memo import EmbeddingMemo
from app.engine.examples import Examples, TrainingSet
from app.engine.training.pipeline import train
from app.records.settings import Settings
from app.service.encoders import Encoders

from ..bench import Bench
from ..screening import SCREENS, load_pile, rounds
from ..tables import judged, print_head, print_heading, print_judged

_SETS = (*SCREENS, "policy", "cooking")
_RUNS, _SEARCHED, _MOST_HIDDEN = 4, 200, 10


def report(bench: Bench) -> None:
    print_heading(
        "Rare categories",
        "`auto` learns a rare category and its opposite from some labels, with the other texts as its pile. "
        f"Figures are percent of those other texts, pooled over {_RUNS} runs.",
    )
    print_head("Set", "Labels", "`sure` of the common category", "Rare ones left", "Hidden by that", "Met")
    encode = EmbeddingMemo(Encoders(None).encode)
    for name in bench.among(_SETS):
        pile = load_pile(bench.data, name)
        texts, tallies = np.array([row["text"] for row in pile.rows], object), dict[str, Counter[str]]()
        for seed in range(_RUNS):
            category, description = list(pile.sought.items())[seed % len(pile.sought)]
            wanted = pile.wanted(category)
            searched = np.concatenate([*rounds(pile.features(description, encode), wanted, seed)])
            labels = {
                f"The first {_SEARCHED} of a search": searched[:_SEARCHED],
                "Two thirds, at random": np.random.default_rng(seed).permutation(len(texts))[
                    len(texts) // 3 :
                ],
            }
            for title, read in labels.items():
                tallies.setdefault(title, Counter()).update(_tally(texts, wanted, read, description, encode))
        for title, tally in tallies.items():
            hidden = judged(100 * tally["hidden"] / max(tally["rare"], 1), ".1f", most=_MOST_HIDDEN)
            sure, left = 100 * tally["sure"] / tally["texts"], f"{tally['rare']} of {tally['all']}"
            print_judged([f"`{name}`", title, f"{sure:.1f}", left], [hidden])


def _tally(texts: np.ndarray, wanted: Flags, read: Ints, description: str, encode: Encode) -> dict[str, int]:
    rest, is_rare = np.delete(texts, read).tolist(), np.delete(wanted, read)
    examples = Examples(texts[read].tolist(), [("include" if each else "exclude",) for each in wanted[read]])
    given = TrainingSet(examples, {"include": description, "exclude": ""}, rest)
    *_, trained = train(given, Settings(), encode)
    results = trained.model.classify(rest, encode)
    is_sure = np.array([(each.verdict, each.categories) == ("sure", ["exclude"]) for each in results])
    return {
        "texts": len(rest),
        "all": wanted.sum(),
        "rare": is_rare.sum(),
        "sure": is_sure.sum(),
        "hidden": (is_sure & is_rare).sum(),
    }
