import json

import pytest

import app as sortwell
from tests.cli.test_commands import run as run
from tests.support.piles import TRUTH


@pytest.fixture
def sheet(hub, tmp_path):
    rows = [f"{number},{text}" for number, text in enumerate(["", *TRUTH])]
    (tmp_path / "pile.csv").write_text("\n".join(["id,text", *rows]))
    return "pile.csv"


def test_each_row_gets_the_theme_that_python_gives(run, sheet):
    lines = run("themes", sheet, "--count", 5, "--text-column", "text", "--json").stdout.splitlines()
    names = sortwell.find_themes([None, *TRUTH], 5).names
    assert list(map(json.loads, lines)) == [{"theme": name} for name in names]
    assert (names[0], len(set(names))) == (None, 6)
    assert "1  fit no theme" in run("themes", sheet).stdout


def test_a_classifiers_themes_are_accepted(run, sheet):
    run("train", "pile", sheet)
    found = json.loads(run("themes", "--classifier", "pile", "--accept", "--json").stdout)["themes"]
    assert (
        run("classify", "pile", "--text", found[0]["examples"][0])
        .stdout.split("\n")[0]
        .endswith(found[0]["name"])
    )


def test_a_small_pile_gets_a_plain_message(run):
    assert "too few texts" in run("themes", "--lines", input="a cat\na dog\n", status=1).stderr
    with pytest.raises(ValueError, match="too few texts"):
        sortwell.find_themes(["a cat"])
