import csv
import json

import pytest
from click.testing import CliRunner

from app.cli import main
from app.records.tones import TONES
from tests.ingest.support import as_xlsx
from tests.support.opinions import opinions
from tests.support.serving import EXAMPLE


@pytest.fixture
def run(folder_url, tmp_path, monkeypatch):
    monkeypatch.setenv("SORTWELL_STORE", folder_url)
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0, input=None):
        result = CliRunner().invoke(main, list(map(str, arguments)), input=input, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def trained(run):
    return json.loads(run("train", "help", EXAMPLE, "--algorithm", "linear", "--json").stdout)


def test_train_and_evaluate(run, trained):
    assert (trained["import"]["added"], trained["report"]["algorithm"]) == (100, "linear")
    assert json.loads(run("evaluate", "help", "--json").stdout) == trained["report"]
    assert "On the test file: right on" in run("evaluate", "help", EXAMPLE).stdout
    assert "already known 100" in run("train", "HELP", EXAMPLE).stdout
    assert run("list").stdout.startswith("help: 100 documents, 5 categories")


def test_train_from_names_and_then_a_pile(hub, run, tmp_path):
    assert "--add-category" in run("train", "pets", status=2).stderr
    assert "too long" in run("train", "pets", "--add-category", "cat=" + "x" * 1001, status=1).stderr
    said = run("train", "pets", "--add-category", "cat", "--add-category", "A1").stdout
    assert "does not know its accuracy yet" in said
    assert "Describe “A1”" in said
    texts = [f"{kind} {kind} {n}" for n, kind in enumerate(["cat"] * 30 + ["dog"] * 10)]
    (tmp_path / "pile.csv").write_text("\n".join(["text", *texts]))
    said = run("train", "pets", "pile.csv", "--add-category", "A1=dog").stdout
    assert ("75.0%  cat (30)" in said, "25.0%  A1 (10)" in said) == (True, True)
    again = json.loads(run("train", "pets", "--json").stdout)
    assert (again["import"], again["report"]["accuracy"], again["split"]["pile"]) == (None, None, 40)


def test_a_spot_check_is_answered_in_a_sheet_and_at_the_prompt(run, trained, tmp_path):
    (tmp_path / "week.csv").write_text("text\n" + "\n".join(f"where is parcel {n}" for n in range(40)))
    run("spot-check", "draw", "help", "week.csv", "--size", 25, "-o", "check.csv")
    header, *rows = (tmp_path / "check.csv").read_text().splitlines()
    filled = [row + "Delivery" for row in rows[:15]] + [row + "(none)" for row in rows[15:20]]
    (tmp_path / "check.csv").write_text("\n".join([header, *filled, *rows[20:]]))
    figures = json.loads(run("spot-check", "answer", "help", "check.csv", "--json").stdout)
    assert (figures["size"], figures["answered"], figures["none_share"]["value"]) == (25, 20, 0.25)
    asked = run("spot-check", "answer", "help", input="deliverx\ndelivery\n(none)\n\n")
    assert "no category “deliverx”" in asked.stderr
    assert "22 of 25 answered" in run("spot-check", "list", "help").stdout
    report = run("evaluate", "help").stdout
    assert report.index("On a random sample of your real texts") < report.index("On your examples")


def test_two_coders_answer_in_sheets_and_their_disagreements_are_settled(run, trained, tmp_path):
    (tmp_path / "week.csv").write_text("text\n" + "\n".join(f"where is parcel {n}" for n in range(40)))
    run("spot-check", "draw", "help", "week.csv", "--size", 25, "--coders", 2, "-o", "check.csv")
    header, *rows = (tmp_path / "check.csv").read_text().splitlines()
    for coder, said in (
        ("Ana", ["Delivery"] * 15 + ["(none)"] * 10),
        ("Ben", ["Delivery"] * 18 + ["(none)"] * 2),
    ):
        (tmp_path / "own.csv").write_text("\n".join([header, *map(str.__add__, rows, said)]))
        run("spot-check", "answer", "help", "own.csv", "--coder", coder)
    assert "its 2 coders already" in run("spot-check", "answer", "help", "--coder", "Cleo", status=1).stderr
    assert run("spot-check", "disagreements", "help").stdout.count("Ana: (none); Ben: Delivery") == 3
    assert "Disagreements to settle: 2." in run("spot-check", "settle", "help", input="account\n\n").stdout

    run("spot-check", "export", "help", "all.csv")
    sheet = (tmp_path / "all.csv").read_text()
    (tmp_path / "all.csv").write_text(sheet.replace(",,,(none),Delivery", ",Delivery,,(none),Delivery"))
    figures = json.loads(run("spot-check", "settle", "help", "all.csv", "--json").stdout)
    assert (figures["disputed"], figures["waiting"]) == (0, 5)
    assert run("spot-check", "disagreements", "help").stdout.count("settled as") == 3
    closed = run("spot-check", "close", "help").stdout
    assert "wait for a coder: 0" in closed
    assert f"{figures['alpha']['value']:.2f}" in closed.partition("alpha, among the coders")[2]


@pytest.mark.usefixtures("encoders")
def test_tones_are_shown_and_then_measured_by_a_spot_check(run, tmp_path):
    truth = {text: next(iter(tones.items())) for text, tones in opinions(30, 1, several=False).items()}
    (tmp_path / "in.csv").write_text("\n".join(["text", *truth]))
    run("train", "c", "in.csv", "--add-category", "Food", "--add-category", "Staff", "--set", "tone=true")
    assert "Tone: negative" in run("classify", "c", "--text", "The waiter was very rude").stdout
    assert "guesses until a spot check" in run("results", "c").stdout

    run("spot-check", "draw", "c", "-o", "check.csv")
    header, first, *rows = csv.reader((tmp_path / "check.csv").read_text("utf-8-sig").splitlines())
    assert header[-2:] == ["category", "sortwell_tones"]
    filled = [header, [*first[:2], truth[first[1]][0], ""], *([*row[:2], *truth[row[1]]] for row in rows)]
    (tmp_path / "check.csv").write_text("\n".join(map(",".join, filled)))
    assert "tones are measured: 1." in run("spot-check", "answer", "c", "check.csv").stdout
    assert "right tones" in run("spot-check", "answer", "c", input=f"\n{truth[first[1]][1]}\n").stdout
    for each in json.loads(run("results", "c", "--json").stdout)["categories"]:
        assert each["tones"] == {tone: list(truth.values()).count((each["id"], tone)) for tone in TONES}


def test_classify_a_text_and_standard_input(run, trained):
    assert (
        "Account"
        in run("classify", "help", "--text", "reset my password", "--explain").stdout.splitlines()[0]
    )
    lines = run(
        "classify", "help", "-", "--json", input="reset my password\nwhere is my parcel\n"
    ).stdout.splitlines()
    assert [json.loads(line)["categories"] for line in lines] == [["Account"], ["Delivery"]]


def test_classify_a_sheet_into_another(run, trained, tmp_path):
    (tmp_path / "in.csv").write_text(
        "who,subject,body\nAl,Help,reset my password\nBo,Late,where is my parcel\n"
    )
    run("classify", "help", "in.csv", "--text-column", "subject", "--text-column", "body", "-o", "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["who"], row["category"]) for row in rows] == [("Al", "Account"), ("Bo", "Delivery")]
    assert "would replace" in run("classify", "help", "in.csv", "-o", "in.csv", status=2).stderr
    assert "cannot be written" in run("classify", "help", "in.csv", "-o", "no/out.csv", status=1).stderr


def test_folders_in_and_folders_out(run, tmp_path):
    for name, text in [
        ("cats/a.txt", "the cat purrs"),
        ("dogs/b.txt", "the dog barks"),
        (".hidden/c.txt", "no"),
    ]:
        (tmp_path / "pets" / name).parent.mkdir(parents=True)
        (tmp_path / "pets" / name).write_text(text)
    run("train", "pets", "pets", "--algorithm", "linear")
    for _ in range(2):
        run("classify", "pets", "pets", "--copy-to", "sorted")
    copies = sorted(path.relative_to(tmp_path / "sorted").as_posix() for path in tmp_path.glob("sorted/*/*"))
    assert copies == ["cats/a (2).txt", "cats/a.txt", "dogs/b (2).txt", "dogs/b.txt"]
    assert (tmp_path / "pets/cats/a.txt").exists()


def test_an_export_rebuilds_to_the_same_answers(run, trained):
    run("export", "help", "help.sortwell")
    run("train", "copy", "help.sortwell")
    run("cleanup")
    first, second = (
        run("classify", name, "--text", "late invoice", "--json").stdout for name in ("help", "copy")
    )
    assert first == second


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["train", "new", "absent.csv"], "absent.csv cannot be opened"),
        (["train", "new", EXAMPLE, "--text-column", "nope"], "no column “nope”"),
        (["train", "new", EXAMPLE, "--algorithm", "magic"], "one of auto, bar, linear"),
        (["train", "new", EXAMPLE, "--set", "colour=red"], "no setting “colour”"),
        (["train", "a b", EXAMPLE], "cannot be an id"),
        (["classify", "new", "--text", "hi"], "no classifier “new”"),
    ],
)
def test_a_mistake_names_its_cause_and_leaves_nothing(run, arguments, cause):
    assert cause in run(*arguments, status=1).stderr
    assert run("list").stdout == ""


def test_names_cannot_steer_the_terminal(run):
    rows = '{"text": "red alert", "category": "\\u001b[31mred"}\n{"text": "all calm", "category": "calm"}\n'
    assert "\\x1b[31mred" in run("train", "t", "-", "--algorithm", "linear", input=rows).stdout


def test_changes_are_listed_and_undone(run, trained):
    [change] = map(json.loads, run("changes", "help", "--json").stdout.splitlines())
    assert f"{change['id']}  " in run("changes", "help").stdout
    assert run("undo", "help").stdout.startswith("Undone: Imported example.csv")
    assert run("list").stdout.startswith("help: 0 documents, 0 categories")
    assert "undone already" in run("undo", "help", change["id"], status=1).stderr
    assert "nothing to undo" in run("undo", "help", status=1).stderr
    assert run("redo", "help").stdout.startswith("Redone: Imported example.csv")
    assert f"Undoing it removes up to {change['documents']} texts." in run("changes", "help").stdout
    assert "no such undo" in run("redo", "help", change["id"], status=1).stderr
    assert f"sortwell redo help {change['id']}" in run("undo", "help").stdout
    run("redo", "help", change["id"])
    assert run("list").stdout.startswith(f"help: {change['removes']} documents")


@pytest.mark.parametrize(
    ("settings", "measure"), [([], "accuracy"), (["--set", "multi_label=true"], "micro_f1")]
)
def test_evaluate_fails_under_a_score(run, settings, measure):
    trained = run("train", "help", EXAMPLE, "--algorithm", "linear", *settings, "--json")
    score = json.loads(trained.stdout)["report"][measure]
    run("evaluate", "help", "--fail-under", score)
    failed = run("evaluate", "help", "--fail-under", score + 0.001, "--json", status=1)
    assert json.loads(failed.stdout)[measure] == score
    assert f"is {score:.4f}, which is below" in failed.stderr
    run("evaluate", "help", EXAMPLE, "--fail-under", score + 0.001)
    run("evaluate", "help", "--fail-under", 90, status=2)


@pytest.mark.parametrize("sheets", [[], ["--sheet", "*"], ["--sheet", "Billing", "--sheet", "Bugs"]])
def test_train_on_a_sheet_for_each_category(run, tmp_path, sheets):
    book = as_xlsx(Billing=[["text"], ["my bill is wrong"]], Bugs=[["text"], ["the app crashes"]])
    (tmp_path / "a.xlsx").write_bytes(book)
    trained = run(
        "train", "desk", "a.xlsx", *sheets, "--sheet-as-category", "--algorithm", "linear", "--json"
    )
    assert json.loads(trained.stdout)["import"]["categories"] == {"Billing": 1, "Bugs": 1}


def test_fields_and_rules(run, tmp_path):
    rows = [f"acme,{centre},x,{name}" for centre, name in [("Parks", "Plants"), ("Schools", "Books")] * 6]
    (tmp_path / "old.csv").write_text("\n".join(["text,centre,note,category", *rows]))
    taught = run("train", "cards", "old.csv", "--field-column", "centre", "--algorithm", "linear").stdout
    assert "fields in centre" in taught
    assert (
        "Plants"
        in run("classify", "cards", "--text", "acme", "--field", "centre=Parks").stdout.splitlines()[0]
    )

    assert (
        "matches 6, contradicts 6"
        in run("rules", "cards", "--add", "PARK", "Books", "--field", "centre", "--dry-run").stdout
    )
    rule = json.loads(run("rules", "cards", "--add", "refund", "Refunds", "--json").stdout)
    assert run("rules", "cards").stdout.count("\n") == 1
    (tmp_path / "new.csv").write_text("text\nacme refund\n")
    lacking = run("classify", "cards", "new.csv", "--json")
    assert (json.loads(lacking.stdout)["source"], '"centre"' in lacking.stderr) == ("rule", True)
    assert run("rules", "cards", "--delete", rule["id"]).stdout == ""


def test_too_few_examples_give_no_figure_for_a_category_either(folder_url, tmp_path):
    (tmp_path / "few.csv").write_text(
        "text,category\ncat purrs,cats\ncat naps,cats\ndog barks,dogs\ndog digs,dogs\n"
    )
    arguments = ["train", "few", str(tmp_path / "few.csv"), "--algorithm", "linear"]
    said = CliRunner().invoke(main, arguments, env={"SORTWELL_STORE": folder_url}).output
    assert "does not know its accuracy" in said
    assert "category  documents\ncats              2\ndogs              2\n" in said
