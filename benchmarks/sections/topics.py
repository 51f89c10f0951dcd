"""Several topics a text, from their names, a pile and a few labels; and beside zero-shot NLI."""

import resource
from statistics import mean

from ..bench import Bench
from ..datasets import unlabelled
from ..jsonl import Row, read_rows
from ..learners import ZERO_SHOT, classify, print_missing, program_of
from ..processes import run
from ..scores import f1_scores
from ..tables import duration, judged, print_head, print_heading, print_judged

# Macro F1, by the number of labelled texts.
_TARGETS = {
    "opinions-reviews": {0: 72.0, 30: 77.0, 175: 80.0},
    "opinions-mams": {0: 55.0, 30: 62.0, 500: 78.0},
}
_TEXTS = 500
_PEER_TEXTS, _TIMES_AS_FAST = 40, 50


def report(bench: Bench) -> None:
    print_heading(
        "Several topics",
        f"`auto` gets the names of the topics and the first {_TEXTS} training texts, of which the first few "
        "are labelled. `multi_label` is on.",
    )
    print_head("Set", "Labelled", "Micro F1", "Macro F1", "Met")
    for name in bench.among(_TARGETS):
        for labelled, target in _TARGETS[name].items():
            micro, macro = _f1(bench.dataset(name).rows.test, answers_from_names(bench, name, labelled))
            print_judged([f"`{name}`", str(labelled)], [judged(micro, ".1f"), judged(macro, ".1f", target)])
    _report_peer(bench)


def answers_from_names(bench: Bench, name: str, labelled: int = 0, *, tone: bool = False) -> list[Row]:
    """To the test file."""
    train, test = bench.dataset(name).rows
    rows = [{"text": row["text"], "labels": row["labels"]} for row in train[:_TEXTS]]
    options = [f"--add-category={topic}" for topic in _topics(train)]
    options += ["--set=multi_label=true", *["--set=tone=true"] * tone]
    model = bench.train(bench.write(rows[:labelled] + unlabelled(rows[labelled:])), "auto", None, *options)
    classify(model, bench.write({"text": row["text"]} for row in test), out := bench.fresh_path())
    return read_rows(out)


def _report_peer(bench: Bench) -> None:
    print_missing(ZERO_SHOT)
    names = [name for name in bench.among(_TARGETS) if bench.peers(name, [ZERO_SHOT])]
    if not names:
        return
    print_heading(
        "Topics and tones beside zero-shot NLI",
        "Both give topics and their tones from names alone. The peer is slow, so macro F1 is on about "
        f"{_PEER_TEXTS} test texts. Times are CPU time for each text. Sortwell's covers starting, learning "
        "from the pile and answering the whole test file. The peer's leaves out starting and loading.",
    )
    print_head(
        "Set", "NLI: macro F1", "NLI: time", "Sortwell: macro F1", "Sortwell: time", "Times as fast", "Met"
    )
    for name in names:
        train, test = bench.dataset(name).rows
        before, ours = _cpu_seconds(), answers_from_names(bench, name, tone=True)
        our_seconds = (_cpu_seconds() - before) / len(test)
        sample, out = slice(None, None, -(-len(test) // _PEER_TEXTS)), bench.fresh_path()
        run([*program_of(ZERO_SHOT), bench.write(test[sample]), out, *_topics(train)])
        theirs = read_rows(out)
        their_f1, their_seconds = f1_scores(test[sample], theirs)[1], mean(row["seconds"] for row in theirs)
        print_judged(
            [f"`{name}`", f"{their_f1:.1f}", duration(their_seconds)],
            [
                judged(_f1(test[sample], ours[sample])[1], ".1f", their_f1),
                (duration(our_seconds), True),
                judged(their_seconds / our_seconds, ".0f", _TIMES_AS_FAST),
            ],
        )


def _topics(rows: list[Row]) -> list[str]:
    return sorted({topic for row in rows for topic in row["labels"]})


def _f1(tests: list[Row], results: list[Row]) -> tuple[float, ...]:
    return f1_scores(tests, [{"labels": result["categories"]} for result in results])


def _cpu_seconds() -> float:
    """Of all the programs that have ended so far."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
