"""What holds for every page, checked without a browser."""

import re
import shutil
import subprocess
import sys

import pytest

from app.config import Config
from app.web.application import create_app
from app.web.operations import OPERATIONS
from tests.support.calls import upload
from tests.support.missing import missing
from tests.support.serving import serving

HOSTILE = "<script>alert(1)</script>\"'{{7*7}}"


def test_every_url_is_a_page_a_fragment_and_json_and_text_stays_text(client, pets):
    client.put(pets, json={"name": HOSTILE})
    added = client.post(
        f"{pets}/documents", json={"id": "x", "text": f"cat {HOSTILE}", "category": HOSTILE}
    ).json
    client.post(f"{pets}/keys", json={"name": HOSTILE})
    client.post(f"{pets}/documents", json={"text": f"unread {HOSTILE}"})
    sheet = f"text,label\n{HOSTILE},{HOSTILE}\nmore words here,dogs\n"
    staged = upload(client, f"{pets}/uploads", sheet, "<script>.csv").json["id"]
    job = client.post(f"{pets}/classify", data={"upload": staged}, headers={"Accept": "text/html"}).location
    values = {
        "classifier": "c",
        "document": "x",
        "category": added["category"]["href"].rpartition("/")[2],
        "upload": staged,
        "id": upload(client, f"{pets}/documents", sheet, "<script>.csv").json["id"],
        "rule": client.post(f"{pets}/rules", json={"contains": HOSTILE, "category": HOSTILE}).json["id"],
        "job": job.rpartition("/")[2],
        "file": upload(client, f"{pets}/files", f"text\nodd {HOSTILE}\n", "<script>.csv").json["id"],
        "check": client.post(f"{pets}/checks").json["id"],
    }
    not_pages = {
        "site.health",
        "rules.try_rule",
        "site.openapi",
        "site.api_viewer",
        "session.login_page",
        "imports.export",
        "coders.export_answers",
        "files.download_file",
        "themes.show_themes",  # these two need a pile, and are in test_themes.py
        "themes.list_members",
        "jobs.download_result",
    }
    for operation in OPERATIONS.values():
        if operation.method != "GET" or operation.endpoint in not_pages:
            continue
        url = (
            re.sub(r"<(?:\w+:)?(\w+)>", lambda match: values[match[1]], operation.rule)
            + "?actual=cats&predicted=dogs&contains=cat"
        )
        assert client.get(url).mimetype == "application/json", url
        page = client.get(url, headers={"Accept": "text/html"}, follow_redirects=True)
        assert (page.status_code, page.text.lstrip()[:15]) == (200, "<!doctype html>"), url
        assert "script-src 'self';" in page.headers["Content-Security-Policy"]
        assert "<script>" not in page.text, url
        assert "{{7*7}}" in page.text or operation.even_damaged, url
        fragment = client.get(url, headers={"HX-Request": "true"})
        assert (fragment.status_code, fragment.mimetype) == (200, "text/html"), url
        assert "<html" not in fragment.text, url


@pytest.mark.parametrize(
    ("language", "command"),
    [
        ("curl", ["sh", "-c"]),
        ("python", [sys.executable, "-c"]),
        ("library", [sys.executable, "-c"]),
        ("javascript", ["node", "-e"]),
    ],
)
def test_the_code_to_paste_runs(client, pets, folder_url, monkeypatch, tmp_path, language, command):
    if not shutil.which(command[0]):
        missing(f"the program {command[0]}")
    monkeypatch.setenv("SORTWELL_KEY", client.post(f"{pets}/keys", json={"scope": "teach"}).json["key"])
    guarded = create_app(Config(store=folder_url, password="secret")).test_client()
    with serving(folder_url, SORTWELL_PASSWORD="secret") as address:
        code = guarded.get(f"{pets}/use", base_url=address, headers={"Authorization": "Bearer secret"}).json[
            language
        ]
        output = subprocess.run(
            [*command, code], capture_output=True, text=True, check=True, cwd=tmp_path
        ).stdout
    assert re.search("sure|none", output)
    assert "Set the environment variable SORTWELL_KEY" in code
