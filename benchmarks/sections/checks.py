"""Whether `sure` keeps its word on real messages, before and after a spot check."""

import json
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
    sure_share: float
    accuracy: float
    none_share: float


_LEAST_RIGHT, _FEWEST_SURE = 0.93, 5  # fewer `sure` answers need not meet the target
# After a check: the least share of `sure` answers, and of right ones.
AFTER_TARGETS = {"hint3-sofmattress": (0.10, 0.713), "hint3-powerplay11": (None, 0.742)}
_SCREENED, _MOST_INCLUDED = 200, 0.15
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
        "test file, which may also be the pile. Then a random half becomes the pile, and a check of "
        f"{_CHECK_SIZE} is drawn from it and answered. The figures after it are for the other half, with "
        f"{_DRAWS} draws pooled. A target stands in brackets. It does not apply to under {_FEWEST_SURE} "
        "`sure` answers. With several categories a text, only the whole set is right.",
    )
    print_head("Set", "Given", "`sure` and right", "`sure`", "Right overall", "Met")
    for name in bench.among(AFTER_TARGETS):
        tests = bench.dataset(name).rows.test
        _print_figures(name, "Examples", tests, bench.answers(name))
        _print_figures(name, "Also the pile", tests, bench.answers(_beside_tests(bench, name)))
        draws = [_after_check(bench, name, seed) for seed in range(1 if bench.quick else _DRAWS)]
        asked, results = ([each for part in parts for each in part] for parts in zip(*draws, strict=True))
        _print_figures(name, "Also a check", asked, results, _LEAST_RIGHT, *AFTER_TARGETS[name])
    for name in bench.among(["banking77@10"]):
        results = bench.answers(_beside_tests(bench, name))
        _print_figures(name, "Also the pile", bench.dataset(name).rows.test, results, 0.935, 0.55)
    for name in bench.among(["opinions-mams"]):
        _print_figures(name, "Examples", bench.dataset(name).rows.test, bench.answers(name))
    for name in bench.among(["screen-adhd"]):
        _print_included(bench, name)
    if off_topic := off_topic_rows(bench.data)[: bench.size(1_000)]:
        _print_off_topic(bench, off_topic)
    for name in bench.among(["hint3-powerplay11"]):
        _print_coverage(bench, name)


def figures_of(tests: list[Row], results: list[Row]) -> Figures:
    pairs = zip(tests, results, strict=True)
    right = [set(result["categories"]) == set(test["labels"]) for test, result in pairs]
    sure = [is_right for is_right, result in zip(right, results, strict=True) if result["verdict"] == "sure"]
    none_share = mean(not test["labels"] for test in tests)
    return Figures(mean(sure) if sure else None, len(sure) / len(tests), mean(right), none_share)


def _print_figures(
    name: str,
    given: str,
    tests: list[Row],
    results: list[Row],
    least_right: float = _LEAST_RIGHT,
    least_sure: float | None = None,
    least_overall: float | None = None,
) -> None:
    """A text that also stands among the examples gets a person's word, so it is left out."""
    pairs = [(test, result) for test, result in zip(tests, results, strict=True) if not result.get("source")]
    figures = figures_of([test for test, _ in pairs], [result for _, result in pairs])
    sure = sum(result["verdict"] == "sure" for _, result in pairs)
    right = judged(figures.sure_right or 0, ".1%", least_right) if sure >= _FEWEST_SURE else ("–", True)
    shares = judged(figures.sure_share, ".1%", least_sure), judged(figures.accuracy, ".1%", least_overall)
    print_judged([f"`{name}`", given], [right, *shares])


def _beside_tests(bench: Bench, name: str) -> str:
    """Names the set that has its own test texts as a pile."""
    examples, tests = bench.dataset(name).rows
    pile = [row | {"id": f"pile-{row['id']}"} for row in unlabelled(tests)]
    return bench.variant(name, "with its test texts", examples + pile)


def _print_included(bench: Bench, name: str) -> None:
    """Both categories are described, and the person has so far met only texts to exclude."""
    rows = read_rows(bench.data / name / "train.jsonl.gz")
    screened = [row for row in rows if row["labels"] == ["exclude"]][:_SCREENED]
    rest = [row for row in rows if row not in screened]
    described = json.loads((bench.data / name / "names.json").read_bytes())
    options = [f"--add-category={category}={text}" for category, text in described.items()]
    model = bench.train(bench.write(screened + unlabelled(rest)), "auto", None, *options)
    classify(model, bench.write(rest), out := bench.fresh_path())
    given = mean(result["categories"] == ["include"] for result in read_rows(out))
    print_head(
        f"After {_SCREENED} labels that are all `exclude`", "Truly `include`", "Given `include`", "Met"
    )
    true = mean(row["labels"] == ["include"] for row in rest)
    print_judged([f"The rest of `{name}`", f"{true:.1%}"], [judged(given, ".1%", most=_MOST_INCLUDED)])


@contextmanager
def _with_pile(bench: Bench, name: str, pile: list[Row]) -> Iterator[tuple[Api, str]]:
    """A server with a copy of the set's classifier, which has also learnt from the pile."""
    model = bench.copy(bench.model(name))
    with server(model.store) as client:
        api = Api(client)
        api.import_file(model.name, bench.write(unlabelled(pile)))
        api.train(model.name)
        yield api, model.name


def _after_check(bench: Bench, name: str, seed: int) -> tuple[list[Row], list[Row]]:
    """The rows that the check could not draw, and their results."""
    tests = bench.dataset(name).rows.test
    shuffled = random.Random(seed).sample(tests, len(tests))
    pile, others = shuffled[: len(tests) // 2], shuffled[len(tests) // 2 :]
    with _with_pile(bench, name, pile) as (api, id):
        api.answer_check(api.draw_check(id, _CHECK_SIZE, seed), labels_by_text(pile))
        api.train(id)
        return others, api.results(id, [row["text"] for row in others])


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
