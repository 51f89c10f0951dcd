"""What Windows does differently, played out on any system."""

import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import click
import pytest

from app.cli import main
from app.errors import Unavailable
from app.stores import open_store
from tests.support.serving import SORTWELL

ROWS = "text,category\nмой счёт 5 * 3,Счёт\n应用崩溃 ~,故障\n"


@pytest.fixture(autouse=True)
def home(folder_url, tmp_path, monkeypatch):
    monkeypatch.setenv("SORTWELL_STORE", folder_url)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rows.csv").write_text(ROWS, "utf-8")
    return tmp_path


@pytest.fixture
def typed(monkeypatch, capsys):
    """Runs a command as click would on Windows, where no shell has expanded the arguments."""
    monkeypatch.setattr(click.core, "os", SimpleNamespace(**vars(os) | {"name": "nt"}))

    def run(*arguments, status=0):
        monkeypatch.setattr(sys, "argv", ["sortwell", *arguments])
        with pytest.raises(SystemExit) as ended:
            main()
        output = capsys.readouterr()
        assert ended.value.code == status, output.err
        return output.out + output.err

    return run


def test_pipes_carry_utf_8_whatever_the_code_page():
    def run(*arguments, input=b""):
        environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
        done = subprocess.run([*SORTWELL, *arguments], input=input, env=environment, capture_output=True)
        return (done.stdout + done.stderr).decode()

    assert "故障" in run("train", "t", "-", "--algorithm", "linear", input=ROWS.encode())
    assert "Счёт" in run("classify", "t", "--text", "мой счёт")
    assert "“нет”" in run("classify", "t", "rows.csv", "--text-column", "нет")


@pytest.mark.parametrize("text", ["*", "~", "~/rows.csv", "r*.csv", "$HOME"])
def test_a_text_is_not_taken_for_a_file_name(typed, home, text):
    typed("train", "t", "rows.csv", "--algorithm", "linear")
    typed("classify", "t", "--text", text, "-o", "out.jsonl")
    assert json.loads((home / "out.jsonl").read_text("utf-8"))["text"] == text


def test_file_names_are_expanded(typed, home):
    (home / "rows[1].csv").write_text("text,category\nhello there,Greeting\n")
    assert "Added 1," in typed("train", "t", "rows[1].csv", "--algorithm", "linear")
    assert "Added 2, already known 1" in typed("train", "t", "~/row*.csv")
    typed("export", "t", "~/all.jsonl")
    assert len((home / "all.jsonl").read_text("utf-8").splitlines()) == 3
    assert "would replace" in typed("classify", "t", "*s.csv", "-o", "~/rows.csv", status=2)
    assert "*.pdf cannot be opened" in typed("train", "t", "*.pdf", status=1)


def test_a_store_on_a_missing_drive_is_named(tmp_path, monkeypatch):
    unplugged = open_store(str(tmp_path / "store"))
    monkeypatch.setattr(Path, "is_dir", lambda path: False)  # not even the root is there
    with pytest.raises(Unavailable, match=r"drive .* is not there"):
        open_store(str(tmp_path / "store"))
    with pytest.raises(Unavailable, match=r"drive .* is not there"):
        unplugged.put("a", b"")
