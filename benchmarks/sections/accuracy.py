"""Accuracy on test files, beside the peers and the last release."""

from ..baseline import METHOD
from ..bench import Bench
from ..jsonl import is_multi_label
from ..learners import WORD_PEERS
from ..scores import Score, accuracy, choice_of, f1_scores, percent
from ..tables import print_head, print_heading, print_row

ALGORITHMS = ("linear", "auto")
# What release 0.2.0 published for each of them.
RELEASED_SCORES: dict[str, tuple[Score, Score]] = {
    "20news": ((87.7,), (87.7,)),
    "20news@10": ((61.9,), (72.2,)),
    "banking77": ((91.9,), (94.8,)),
    "banking77@10": ((74.8,), (85.5,)),
    "clinc": ((92.9,), (96.0,)),
    "clinc@10": ((82.6,), (92.6,)),
    "sms": ((99.2,), (99.6,)),
    "langid": ((99.6,), (99.6,)),
    "reuters": ((88.9, 60.0), (90.0, 65.7)),
    "cooking": ((57.8, 48.9), (59.1, 51.5)),
    "turkish-reviews@50": ((81.0,), (87.1,)),
    "arabic-tweets": ((87.8,), (89.6,)),
    "forum-sentiment@20": ((55.1,), (71.3,)),
    "emotions": ((60.0, 43.9), (67.2, 54.5)),
}


def report(bench: Bench) -> None:
    print_heading(
        "Accuracy",
        "Percent of test documents whose first-ranked category is right; micro / macro F1 where a document "
        "can have several. `NAME@10` learns from ten examples a category. The sets after `cooking` are cut "
        f"from spreadsheets (60% to learn from, 40% to test). {METHOD}",
    )
    print_head("Set", *WORD_PEERS, "`linear`", "`auto`", "`auto` chose")
    for name in bench.among(RELEASED_SCORES):
        running = bench.peers(name, WORD_PEERS)
        cells = [_shown(_score(bench, name, peer)) if peer in running else "–" for peer in WORD_PEERS]
        for algorithm, released in zip(ALGORITHMS, RELEASED_SCORES[name], strict=True):
            compared = map(bench.baseline.compare, _score(bench, name, algorithm), released)
            cells.append(" / ".join(cell for cell, _ in compared))
        print_row(f"`{name}`", *cells, choice_of(bench, name))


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
