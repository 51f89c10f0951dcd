"""Accuracy on test files, beside the peers and against the targets."""

from collections import Counter
from statistics import mean

from ..bench import PEERS, Bench
from ..jsonl import Row, is_multi_label, read_rows
from ..tables import met, print_head, print_heading, print_row

Score = tuple[float, ...]  # percent right, or micro and macro F1

ALGORITHMS = ("linear", "auto")
TARGETS: dict[str, tuple[Score, Score]] = {
    "20news": ((87.5,), (87.5,)),
    "20news@10": ((57.3,), (66.0,)),
    "banking77": ((91.2,), (94.0,)),
    "banking77@10": ((72.6,), (85.0,)),
    "clinc": ((92.8,), (96.2,)),
    "clinc@10": ((82.0,), (90.5,)),
    "sms": ((99.2,), (99.4,)),
    "langid": ((99.5,), (99.5,)),
    "reuters": ((88.5, 55), (89.0, 58)),
    "cooking": ((55, 30), (56, 30)),
}
OTHER_SETS = ("turkish-reviews@50", "arabic-tweets", "forum-sentiment@20", "emotions")


def report(bench: Bench) -> None:
    print_heading(
        "Accuracy",
        "Percent of test documents whose first-ranked category is right; micro / macro F1 where a document "
        "can have several. `NAME@10` learns from ten examples a category. The sets after `cooking` are cut "
        "from spreadsheets (60% to learn from, 40% to test), and their target is the best peer's figure.",
    )
    print_head("Set", *PEERS, "`linear`", "Target", "Met", "`auto`", "Target", "Met", "`auto` chose")
    for name in bench.among([*TARGETS, *OTHER_SETS]):
        peers = [_peer_score(bench, name, peer) for peer in PEERS]
        best = tuple(map(max, *peers))
        cells = [_shown(score) for score in peers]
        for algorithm, target in zip(ALGORITHMS, TARGETS.get(name, (best, best)), strict=True):
            score = _sortwell_score(bench, name, algorithm)
            reached = all(figure >= least for figure, least in zip(score, target, strict=True))
            cells += [_shown(score), _shown(target), met(reached)]
        print_row(f"`{name}`", *cells, f"`{bench.model(name, 'auto').report['algorithm']}`")


def score_answers(tests: list[Row], answers: list[Row], multi_label: bool) -> Score:
    """Test rows with no label are left out. Macro F1 is over the labels that the test rows have."""
    pairs = [(test["labels"], answer["labels"]) for test, answer in zip(tests, answers, strict=True)]
    pairs = [(truth, given) for truth, given in pairs if truth]
    right = Counter(label for truth, given in pairs for label in given if label in truth)
    if not multi_label:
        return _percent(right.total() / len(pairs))
    wanted = Counter(label for truth, _ in pairs for label in truth)
    both = wanted + Counter(label for _, given in pairs for label in given)
    return _percent(
        2 * right.total() / both.total(), mean(2 * right[label] / both[label] for label in wanted)
    )


def _peer_score(bench: Bench, name: str, peer: str) -> Score:
    dataset, out = bench.dataset(name), bench.fresh_path()
    bench.classify(name, peer, dataset.test, out)
    return score_answers(dataset.rows.test, read_rows(out), is_multi_label(dataset.rows.train))


def _sortwell_score(bench: Bench, name: str, algorithm: str) -> Score:
    found = bench.evaluate(name, algorithm)
    return (
        _percent(found["micro_f1"], found["macro_f1"])
        if found["multi_label"]
        else _percent(found["accuracy"])
    )


def _percent(*shares: float) -> Score:
    """Rounded as the targets are."""
    return tuple(round(100 * share, 1) for share in shares)


def _shown(score: Score) -> str:
    return " / ".join(f"{figure:.1f}" for figure in score)
