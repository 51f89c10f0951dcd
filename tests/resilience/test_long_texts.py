"""The longest text that is allowed takes little memory, and no text takes quadratic time."""

import json
import random
import subprocess
import sys

import pytest

from app.records.limits import TEXT_CHARACTERS
from tests.support.missing import long
from tests.support.serving import EXAMPLE, ROOT

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="It reads the peak memory from /proc.")

MOST_MEGABYTES = 300
# The cap on processor time is far above what any case needs. A quadratic one would take hours.
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (120, 120))
"""
PEAK = """
print(next(line.split()[1] for line in open("/proc/self/status") if line.startswith("VmHWM")))
"""
COMMAND = """
from app.cli import main
main(sys.argv[1:], standalone_mode=False)
"""
REQUEST = """
from app import create_app
with open(sys.argv[1], "rb") as body:
    reply = create_app().test_client().post(
        "/classifiers/c/classify?explain=1", input_stream=body, content_type="application/json"
    )
assert "evidence" in reply.json, reply.text
"""
MARKS = """
from tests.engine.corpora import answer, examples_of, joined, learn, topics
text = "refund e" + "\\u0301\\u0316\\u0f73" * 300_000
trained = learn(joined(topics(10), examples_of({"billing": [text]})), algorithm=sys.argv[1])
assert answer(trained, text).ranking[0].id == "billing"
assert trained.model.explain(text, "billing", None)
assert trained.audit.similar(trained.model, text, None, 1)
"""
LETTERS = {"words": "abcdefghijklmnopqrstuvwxyz     ", "endless": "abc", "chinese": "我的卡还没有到，"}


@pytest.fixture
def peak(tmp_path, monkeypatch):
    """Runs a script in a process of its own, and gives its peak memory in megabytes."""
    monkeypatch.setenv("SORTWELL_STORE", str(tmp_path / "store"))

    def run(script, *arguments):
        command = [sys.executable, "-c", CAPPED + script + PEAK, *arguments]
        return int(subprocess.check_output(command, cwd=ROOT, text=True).split()[-1]) / 1024

    return run


@pytest.mark.parametrize(
    ("algorithm", "kind"),
    [
        pytest.param("linear", "words", marks=long("long forms")),
        ("bar", "endless"),
        pytest.param("sortdc", "chinese", marks=long("long forms")),
    ],
)
def test_the_longest_text_is_classified_in_little_memory(peak, tmp_path, algorithm, kind):
    opening = "I was charged twice. "
    filler = "".join(random.Random(0).choices(LETTERS[kind], k=TEXT_CHARACTERS // 10))
    text = (opening + filler * 10)[:TEXT_CHARACTERS]
    (tmp_path / "long.txt").write_text(text, "utf-8")
    (tmp_path / "long.json").write_text(json.dumps({"text": text}, ensure_ascii=False), "utf-8")
    peak(COMMAND, "train", "c", EXAMPLE, "--algorithm", algorithm)
    assert peak(COMMAND, "classify", "c", tmp_path / "long.txt", "--json") < MOST_MEGABYTES
    assert peak(REQUEST, tmp_path / "long.json") < MOST_MEGABYTES


def test_very_many_combining_marks_are_learnt_classified_and_explained(peak):
    assert peak(MARKS, "linear") < MOST_MEGABYTES
