"""Whether `sure` keeps its word on real messages, before and after a spot check."""

import random
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import mean
from typing import NamedTuple

from ..bench import Bench
from ..clients import server
from ..datasets import labels_by_text, off_topic_rows, unlabelled
from ..interfaces import Api
from ..jsonl import Row, read_rows
from ..learners import Model, classify
from ..processes import CHECKOUT
from ..tables import judged, print_head, print_heading, print_judged


class Figures(NamedTuple):
    """Named as a check names them. `accuracy` counts `none` as right for a text that fits no category."""

    sure_right: float | None
    sure_share: float | None
    accuracy: float | None
    none_share: float | None = None


# Before any check, and after one.
TARGETS = {
    "hint3-sofmattress": (Figures(0.90, 0.10, None), Figures(0.93, 0.10, 0.713)),
    "hint3-powerplay11": (Figures(0.80, 0.05, None), Figures(0.93, 0.03, 0.742)),
}
_OFF_TOPIC_SETS = ("banking77@10", "banking77", "hint3-sofmattress")
_EXAMPLE = CHECKOUT / "app" / "service" / "example.csv"
_MOST_SURE, _LEAST_NONE = 0.03, 0.60
_CHECK_SIZE, _DRAWS = 100, 5
_COVERAGE_DRAWS, _LEAST_COVERAGE = 100, 0.90


def report(bench: Bench) -> None:
    print_heading(
        "Sure, on real messages",
        "`auto` learns from a company's tidy examples, and answers what its customers wrote. Much of that "
        "fits no category, and there only `none` is right. Before a check, the figures are for the whole "
        f"test file. Then a random half becomes the pile, and a check of {_CHECK_SIZE} is drawn from it and "
        f"answered. The figures after it are for the other half, as the mean of {_DRAWS} draws. A target "
        "stands in brackets.",
    )
    print_head("Set", "When", "`sure` and right", "`sure`", "Right overall", "Met")
    for name in bench.among(TARGETS):
        before, after = TARGETS[name]
        _print_figures(
            name, "Before", [figures_of(bench.dataset(name).rows.test, bench.answers(name))], before
        )
        draws = [_after_check(bench, name, seed) for seed in range(1 if bench.quick else _DRAWS)]
        _print_figures(name, "After", draws, after)
    if off_topic := off_topic_rows(bench.data)[: bench.size(1_000)]:
        _print_off_topic(bench, off_topic)
    for name in bench.among(["hint3-powerplay11"]):
        _print_coverage(bench, name)


def figures_of(tests: list[Row], results: list[Row]) -> Figures:
    right = [result["categories"] == test["labels"] for test, result in zip(tests, results, strict=True)]
    sure = [is_right for is_right, result in zip(right, results, strict=True) if result["verdict"] == "sure"]
    none_share = mean(not test["labels"] for test in tests)
    return Figures(mean(sure) if sure else None, len(sure) / len(tests), mean(right), none_share)


def _print_figures(name: str, when: str, draws: list[Figures], targets: Figures) -> None:
    """A draw with no `sure` answer counts in the share of those, and not in how often they are right."""
    cells = []
    for column, least in enumerate(targets[:3]):
        known = [figure for draw in draws if (figure := draw[column]) is not None]
        cells.append(judged(mean(known), ".1%", least) if known else ("**no `sure` answer**", False))
    print_judged([f"`{name}`", when], cells)


@contextmanager
def _with_pile(bench: Bench, name: str, pile: list[Row]) -> Iterator[tuple[Api, str]]:
    """A server with a copy of the set's classifier, which has also learnt from the pile."""
    model = bench.copy(bench.model(name))
    with server(model.store) as client:
        api = Api(client)
        api.import_file(model.name, bench.write(unlabelled(pile)))
        api.train(model.name)
        yield api, model.name


def _after_check(bench: Bench, name: str, seed: int) -> Figures:
    tests = bench.dataset(name).rows.test
    shuffled = random.Random(seed).sample(tests, len(tests))
    pile, others = shuffled[: len(tests) // 2], shuffled[len(tests) // 2 :]
    with _with_pile(bench, name, pile) as (api, id):
        api.answer_check(api.draw_check(id, _CHECK_SIZE, seed), labels_by_text(pile))
        api.train(id)
        return figures_of(others, api.results(id, [row["text"] for row in others]))


def _print_off_topic(bench: Bench, rows: list[Row]) -> None:
    file = bench.write(rows)

    def print_verdicts(title: str, model: Model) -> None:
        classify(model, file, out := bench.fresh_path())
        verdicts = Counter(result["verdict"] for result in read_rows(out))
        sure, none = (verdicts[verdict] / len(rows) for verdict in ("sure", "none"))
        print_judged([title], [judged(sure, ".1%", most=_MOST_SURE), judged(none, ".1%", _LEAST_NONE)])

    print_head(f"`clinc`'s {len(rows):,} off-topic texts, sent to", "`sure`", "`none`", "Met")
    print_verdicts("The built-in example", bench.train(_EXAMPLE, "auto"))
    for name in bench.among(_OFF_TOPIC_SETS):
        print_verdicts(f"`{name}`", bench.model(name))


def _print_coverage(bench: Bench, name: str) -> None:
    """Each check is drawn from the same pile and model, since the answers to the last one are taken back."""
    tests, draws = bench.dataset(name).rows.test, 3 if bench.quick else _COVERAGE_DRAWS
    labels, held = labels_by_text(tests), Counter[str]()
    with _with_pile(bench, name, tests) as (api, id):
        api.pin(id)
        pile = [each["text"] for each in api.read(id, "documents?uncategorised=true&limit=1000")]
        truth = figures_of([{"labels": labels[text.strip()]} for text in pile], api.results(id, pile))
        for seed in range(draws):
            check = api.draw_check(id, _CHECK_SIZE, seed)
            found = api.answer_check(check, labels)
            for figure, true in truth._asdict().items():
                held[figure] += true is None or found[figure]["low"] <= true <= found[figure]["high"]
            api.take_back(check)
    titles = [f"`{figure}`" for figure in Figures._fields]
    print_head(f"Share of {draws} checks whose interval holds the whole pile's figure", *titles, "Met")
    print_judged(
        [f"`{name}`"], [judged(held[each] / draws, ".0%", _LEAST_COVERAGE) for each in Figures._fields]
    )
