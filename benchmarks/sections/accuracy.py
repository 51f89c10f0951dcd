"""Accuracy on test files, beside the peers and the last release."""

from ..bench import Bench
from ..jsonl import is_multi_label
from ..learners import WORD_PEERS
from ..scores import Score, accuracy, choice_of, f1_scores, percent
from ..tables import met, print_head, print_heading, print_row

ALGORITHMS = ("linear", "auto")
# What release 0.1.0 published for each of them.
RELEASED_SCORES: dict[str, tuple[Score, Score]] = {
    "20news": ((87.8,), (87.8,)),
    "20news@10": ((61.9,), (67.2,)),
    "banking77": ((92.0,), (94.7,)),
    "banking77@10": ((74.8,), (85.4,)),
    "clinc": ((92.9,), (96.0,)),
    "clinc@10": ((82.6,), (90.8,)),
    "sms": ((99.2,), (99.7,)),
    "langid": ((99.5,), (99.5,)),
    "reuters": ((88.9, 61.0), (89.5, 60.8)),
    "cooking": ((57.8, 48.5), (58.9, 49.7)),
    "turkish-reviews@50": ((80.9,), (80.9,)),
    "arabic-tweets": ((87.6,), (87.6,)),
    "forum-sentiment@20": ((54.8,), (52.8,)),
    "emotions": ((59.3, 41.8), (62.3, 43.8)),
}
_HIGHER_TARGETS = {("clinc", "auto"): (96.2,)}
_FALL, _FALL_AT_TEN = 0.3, 1.0


def report(bench: Bench) -> None:
    print_heading(
        "Accuracy",
        "Percent of test documents whose first-ranked category is right; micro / macro F1 where a document "
        "can have several. `NAME@10` learns from ten examples a category. The sets after `cooking` are cut "
        "from spreadsheets (60% to learn from, 40% to test). A target is the figure of release 0.1.0, less "
        f"{_FALL} points, or {_FALL_AT_TEN} at ten examples. That of `auto` on `clinc` is higher.",
    )
    print_head("Set", *WORD_PEERS, "`linear`", "Target", "Met", "`auto`", "Target", "Met", "`auto` chose")
    for name in bench.among(RELEASED_SCORES):
        running = bench.peers(name, WORD_PEERS)
        cells = [_shown(_score(bench, name, peer)) if peer in running else "–" for peer in WORD_PEERS]
        for algorithm in ALGORITHMS:
            score, target = _score(bench, name, algorithm), target_of(name, algorithm)
            reached = all(figure >= least for figure, least in zip(score, target, strict=True))
            cells += [_shown(score), _shown(target), met(reached)]
        print_row(f"`{name}`", *cells, choice_of(bench, name))


def target_of(name: str, algorithm: str) -> Score:
    released = RELEASED_SCORES[name][ALGORITHMS.index(algorithm)]
    fall = _FALL_AT_TEN if name.endswith("@10") else _FALL
    return _HIGHER_TARGETS.get((name, algorithm), tuple(round(figure - fall, 1) for figure in released))


def _score(bench: Bench, name: str, learner: str) -> Score:
    rows = bench.dataset(name).rows
    if not is_multi_label(rows.train):
        return (accuracy(bench, name, learner),)
    if learner in WORD_PEERS:
        return f1_scores(rows.test, bench.answers(name, learner))
    found = bench.evaluate(name, learner)  # `classify` would look up the texts that stand in both files
    return percent(found["micro_f1"]), percent(found["macro_f1"])


def _shown(score: Score) -> str:
    return " / ".join(f"{figure:.1f}" for figure in score)
