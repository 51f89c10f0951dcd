import json

from tests.cli.test_commands import run as run
from tests.support.piles import pile_of

TRUTH = pile_of(3, 17)


def test_a_search_goes_on_by_keys_and_by_ids(run, tmp_path):
    (tmp_path / "pile.csv").write_text("\n".join(["text", *TRUTH]))
    run("train", "pile", "pile.csv", "--algorithm", "linear")
    assert "Describe what you are looking for" in run("find", "pile", status=1).stderr
    described = run(
        "find", "pile", "--describe", "cat kitten purrs meows whiskers milk", "--next", 3, "--json"
    )
    texts = list(map(json.loads, described.stdout.splitlines()))
    assert all(TRUTH[each["text"]] for each in texts)
    assert "Found 1 in 1 read" in run("find", "pile", "--yes", texts[0]["id"]).stdout
    assert "Found 3 in 4 read" in run("find", "pile", input="y\ny\nn\nq\n").stdout
    assert "no longer there" in run("find", "pile", "--no", "nothing", status=1).stderr
    assert json.loads(run("find", "pile", "--progress", "--json").stdout)["unread"] == 16
