"""The benchmark command runs on tiny made-up data, and its arithmetic is right. No time is asserted."""

import gzip
import json
import os
import subprocess
import sys
from contextlib import ExitStack

import pytest

from app.ingest.reading import read
from app.ingest.sources import bytes_source
from benchmarks.bench import Bench
from benchmarks.formats import FORMATS
from benchmarks.generated import Shape, generate
from benchmarks.processes import CHECKOUT, Cost, Failed, median, run
from benchmarks.scores import f1_scores, share_right
from benchmarks.sections.features import make_material
from benchmarks.sections.themes import mutual_information
from benchmarks.sections.trust import Answer, calibration_error
from benchmarks.users import INTERFACES, LAMBDA, open_user

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="The benchmark reads memory as Linux gives it."
)


def test_the_command_prints_a_row_for_each_set_that_the_folder_has(tmp_path):
    for peer in ("sklearn", "fasttext"):
        pytest.importorskip(peer, reason="The `benchmarks` extra is not installed.")
    (tmp_path / "banking77").mkdir()
    for seed, part in enumerate(["train", "test"]):
        rows = generate(Shape(documents=60, categories=3), seed)
        with gzip.open(tmp_path / "banking77" / f"{part}.jsonl.gz", "wt") as out:
            for id, row in enumerate(rows):
                print(json.dumps({"id": str(id), "text": row["text"], "labels": [row["category"]]}), file=out)
    arguments = [tmp_path, "accuracy", "trust", "load", "--set=banking77", "--set=sms", "--load-seconds=1"]
    no_download = os.environ | {"SORTWELL_ENCODER": str(tmp_path)}
    output = subprocess.check_output(
        [sys.executable, "-m", "benchmarks", *arguments], cwd=CHECKOUT, env=no_download, text=True
    )
    rows = [line.strip("| ").split(" | ") for line in output.splitlines() if line.startswith("| ")]
    accuracy, trust = (cells for first, *cells in rows if first == "`banking77`")
    assert all(float(figure) > 50 for figure in accuracy[:4])  # chance is a third
    assert trust[3] == "0.0% (≤ 5.0%)"
    assert [cells for first, *cells in rows if first.startswith("Errors in")] == [["0", "0", "yes"]]
    assert "`sms`" not in output


@pytest.mark.parametrize("interface", INTERFACES)
def test_every_feature_can_be_measured(interface, tmp_path, request):
    if interface == LAMBDA:
        request.getfixturevalue("minio_server")  # skips where MinIO is missing
    with ExitStack() as cleanup:
        bench = Bench(tmp_path, tmp_path, cleanup, repeats=1, quick=True)
        with open_user(bench, interface) as user:
            costs = [measure() for measure in user.features(make_material(bench, Shape())).values()]
    assert costs
    assert all(cost.peak for cost in costs)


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
