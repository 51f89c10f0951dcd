"""The benchmark command runs on tiny made-up data, and its arithmetic is right. No time is asserted."""

import gzip
import json
import os
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, nullcontext

import pytest

from app.engine import tuned
from app.ingest.reading import read
from app.ingest.sources import bytes_source
from benchmarks.baseline import Baseline
from benchmarks.bench import Bench
from benchmarks.datasets import descriptions_of, load_split
from benchmarks.formats import FORMATS
from benchmarks.generated import Shape, generate
from benchmarks.learners import WORD_PEERS
from benchmarks.processes import CHECKOUT, Cost, Failed, median, run
from benchmarks.scores import f1_scores, share_right
from benchmarks.sections.ablation import SWITCHES, Switch
from benchmarks.sections.checks import Figures, figures_of
from benchmarks.sections.piles import odd_piles
from benchmarks.sections.themes import mutual_information
from benchmarks.sections.trust import Answer, calibration_error
from benchmarks.tables import judged, print_judged
from benchmarks.users import COMMAND, INTERFACES, LAMBDA, PAGE, PYTHON, open_user
from benchmarks.users.material import make_material, make_office
from benchmarks.validation import TASKS, Task, Validation
from tests.support.missing import long

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="The benchmark reads memory as Linux gives it."
)
RUNS = long("benchmark runs")


def make_set(folder):
    folder.mkdir()
    for seed, part in enumerate(["train", "test"]):
        rows = generate(Shape(documents=60, categories=3), seed)
        with gzip.open(folder / f"{part}.jsonl.gz", "wt") as out:
            for id, row in enumerate(rows):
                print(json.dumps({"id": str(id), "text": row["text"], "labels": [row["category"]]}), file=out)


@RUNS
def test_the_command_prints_a_row_for_each_set_that_the_folder_has(tmp_path):
    for peer in ("sklearn", "fasttext"):
        pytest.importorskip(peer, reason="the `benchmarks` extra")
    make_set(tmp_path / "banking77")
    arguments = [tmp_path, "accuracy", "trust", "load", "--set=banking77", "--set=sms", "--load-seconds=1"]
    no_download = os.environ | {"SORTWELL_ENCODER": str(tmp_path)}
    output = subprocess.check_output(
        [sys.executable, "-m", "benchmarks", *arguments], cwd=CHECKOUT, env=no_download, text=True
    )
    rows = [line.strip("| ").split(" | ") for line in output.splitlines() if line.startswith("| ")]
    accuracy, trust = (cells for first, *cells in rows if first == "`banking77`")
    assert all(float(figure) > 50 for figure in accuracy[:3])  # chance is a third
    assert accuracy[3].endswith(" (91.9)")
    assert "## Beside release 0.2.0" in output
    assert trust[3] == "0.0% (≤ 5.0%)"
    assert [cells for first, *cells in rows if first.startswith("Errors in")] == [["0", "0", "yes"]]
    assert "`sms`" not in output


@pytest.mark.parametrize("interface", INTERFACES)
@RUNS
def test_every_feature_can_be_measured(interface, tmp_path, request):
    if interface == LAMBDA:
        request.getfixturevalue("minio_server")  # skips where MinIO is missing
    with ExitStack() as cleanup:
        bench = Bench(tmp_path, tmp_path, cleanup, repeats=1, quick=True)
        with open_user(bench, interface) as user:
            costs = [measure() for measure in user.features(make_material(bench, Shape())).values()]
    assert costs
    assert all(cost.peak for cost in costs)


@pytest.mark.usefixtures("encoders")
@pytest.mark.parametrize("interface", [PAGE, COMMAND, PYTHON])
@RUNS
def test_every_routine_can_be_measured(interface, tmp_path):
    with ExitStack() as cleanup:
        bench = Bench(tmp_path, tmp_path, cleanup, repeats=1, quick=True)
        with open_user(bench, interface) as user:
            routines = user.routines(make_office(bench, Shape(words=8, categories=3)))
            assert {measure().peak > 0 for measure in routines.values()} == {True}


def test_patterns_pick_sets_and_leave_out_peers(tmp_path):
    for name in ("sib-a", "sib-b", "sms"):
        (tmp_path / name).mkdir()
    without = ["sib-b@10", "fasttext", "*char SVM on sms"]
    bench = Bench(tmp_path, tmp_path, ExitStack(), sets=["sib-*"], without=without)
    assert bench.among(["sib-a@10", "sib-b@10", "sib-b", "sib-absent", "sms"]) == ["sib-a@10", "sib-b"]
    assert bench.peers("sms", WORD_PEERS) == ["Word SVM"]
    assert bench.peers("sib-a", WORD_PEERS) == ["Word SVM", "Word+char SVM"]


def test_a_pile_is_the_other_training_texts_without_their_labels(tmp_path):
    make_set(tmp_path / "made")
    (tmp_path / "made" / "names.json").write_text('{"topic-1": "The second"}')
    rows = load_split(tmp_path, "made@2+pile").train
    assert [bool(row["labels"]) for row in rows] == [True] * 6 + [False] * 54
    assert len({row["id"] for row in rows}) == 60
    assert load_split(tmp_path, "made@0").train == []
    assert descriptions_of(tmp_path, "made@0+pile") == {"topic-0": "", "topic-1": "The second", "topic-2": ""}
    assert descriptions_of(tmp_path, "made@2+pile") == {}


def test_odd_piles_are_as_lopsided_as_their_titles_say():
    rows = [{"labels": [label]} for label in "a" * 70 + "b" * 60 + "c" * 50]
    piles = odd_piles(rows, off_topic=[{"labels": []}] * 40)
    assert {title: Counter("".join(row["labels"]) for row in pile) for title, pile in piles.items()} == {
        "70% one category": {"a": 70, "b": 30},
        "A category missing": {"b": 60, "c": 50},
        "Half off-topic": {"": 40, "a": 40},
    }


def test_only_none_is_right_for_a_text_that_fits_no_category():
    tests = [{"labels": labels} for labels in (["a"], [], [], ["a"])]
    given = [("sure", ["a"]), ("sure", ["a"]), ("none", []), ("none", [])]
    results = [{"verdict": verdict, "categories": categories} for verdict, categories in given]
    assert figures_of(tests, results) == Figures(sure_right=0.5, sure_share=0.5, accuracy=0.5, none_share=0.5)


def test_a_score_may_fall_two_points_and_the_mean_of_all_less(capsys):
    baseline = Baseline()
    assert baseline.compare(61.9, 63.9) == ("61.9 (63.9)", True)
    assert baseline.compare(81.0, 80.0) == ("81.0 (80.0)", True)
    baseline.report()
    assert capsys.readouterr().out.endswith("| 2 | **-0.50** (≥ -0.30) | -2.0 (≥ -2.0) | **no** |\n")
    assert baseline.compare(61.8, 63.9) == ("**61.8** (63.9)", False)


@pytest.mark.parametrize(
    ("figure", "exempt", "verdict"),
    [(2, False, "yes"), (2, True, "exempt"), (0, False, "**no**"), (0, True, "**no**")],
)
def test_a_row_that_is_exempt_or_missed_says_so(figure, exempt, verdict, capsys):
    print_judged(["Set"], [judged(5, "d"), judged(figure, "d", least=1)], exempt=exempt)
    assert capsys.readouterr().out.endswith(f"| {verdict} |\n")


@pytest.mark.parametrize("title", FORMATS)
def test_each_generated_format_holds_the_documents(title):
    rows, (suffix, save) = generate(Shape(documents=20, categories=2)), FORMATS[title]
    [reading] = read([bytes_source(f"examples{suffix}", save(rows))])
    found = [each for batch in reading.batches() for each in batch.documents]
    assert len(found) == len(rows)
    assert all(
        any(row["text"] in each.text and each.categories == (row["category"],) for each in found)
        for row in rows
    )


def test_scores_leave_out_rows_with_no_label():
    tests = [{"labels": labels} for labels in (["a"], ["a"], ["b"], [])]
    answers = [{"labels": labels} for labels in (["a"], ["b"], ["b"], ["a"])]
    assert share_right(tests, answers) == 66.7


def test_rows_with_no_theme_are_not_one_theme():
    truth = ["a"] * 10 + ["b"] * 10
    assert mutual_information(truth, [0] * 10 + [1] * 10) == pytest.approx(100)
    assert mutual_information(truth, [0] * 10 + [None] * 10) < 60


def test_micro_and_macro_f1():
    tests = [{"labels": ["a", "b"]}, {"labels": ["a"]}]
    answers = [{"labels": ["a"]}, {"labels": ["a", "c", "d"]}]
    assert f1_scores(tests, answers) == (57.1, 50.0)


def test_errors_of_calibration_cancel_within_a_bin_but_not_between_bins():
    pairs = [(0.5, True), (0.5, False), (1.0, False), (0.2, True)]
    answers = [Answer("sure", likelihood, right, in_scope=True) for likelihood, right in pairs]
    assert calibration_error(answers) == pytest.approx(0.45)


def test_a_slow_job_runs_once_and_a_quick_one_gives_its_median():
    costs = iter([Cost(20, 1), Cost(3, 5), Cost(1, 7), Cost(2, 6)])
    assert median(costs.__next__, repeats=3, seconds=10) == Cost(20, 1)
    assert median(costs.__next__, repeats=3, seconds=10) == Cost(2, 7)


def test_a_program_that_fails_gives_no_figure():
    with pytest.raises(Failed, match="broken"):
        run([sys.executable, "-c", "raise SystemExit('bro' + 'ken')"])


def test_the_ablation_measures_what_a_mechanism_earns(tmp_path):
    make_set(tmp_path / "made")
    task = Task("made", 60, "linear")
    validation = Validation(tmp_path, [task, Task("absent", 60)])
    no_learning = Switch("WORDS", "", "tuned.WORDS_RATE", 0.0)
    assert validation.gains("WORDS", no_learning.off())[task] < -20
    assert validation.gains("WORDS", nullcontext()) == {task: 0}
    assert validation.gains("PILE", no_learning.off()) == {}


def test_each_switch_and_each_tuned_constant_has_splits_to_be_tried_on():
    parts = {name.partition("_")[0] for name in vars(tuned) if name.isupper()}
    for switch in SWITCHES:
        with switch.off():
            parts.add(switch.part)
    assert all(any(task.uses(part) for task in TASKS) for part in parts)
