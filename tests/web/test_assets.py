"""Static files are versioned, cached, and of the right type on every system."""

import mimetypes
import re
import shutil
from pathlib import Path

import pytest

from tests.support.serving import ROOT

NEW_ACCOUNT_CONCURRENCY = 10


def assets_of(client, page):
    html = client.get(page, headers={"Accept": "text/html"}).text
    return set(re.findall(r'(?:src|href)="(/static/[^"]+)"', html))


@pytest.mark.parametrize("page", ["/", "/api", "/classifiers/c", "/classifiers/c/review/uncategorised"])
def test_a_page_needs_few_assets_and_each_only_once(client, pets, page):
    assets = assets_of(client, page)
    assert 0 < len(assets) < NEW_ACCOUNT_CONCURRENCY
    for asset in assets:
        assert client.get(asset).headers["Cache-Control"] == "public, max-age=31536000, immutable"


@pytest.mark.parametrize("url", ["/static/base.css", "/static/base.css?v=next", "/static/absent.js?v=1"])
def test_no_other_version_is_kept(client, url):
    assert client.get(url).cache_control.max_age is None


@pytest.mark.parametrize(("file", "asset"), [("base.css", "styles.css"), ("labeller/deck.js", "labeller.js")])
def test_a_changed_file_gets_a_new_link(client, pets, tmp_path, file, asset):
    client.post(f"{pets}/documents", json=["a parrot"])
    page = f"{pets}/review/uncategorised"
    before = assets_of(client, page)
    client.application.root_path = shutil.copytree(ROOT / "static", tmp_path / "static").parent
    assert assets_of(client, page) == before
    (tmp_path / "static" / file).write_text("/* edited */")
    [changed] = assets_of(client, page) - before
    assert changed.startswith(f"/static/{asset}?v=")
    assert "/* edited */" in client.get(changed).text


def test_types_do_not_come_from_the_windows_registry(client, monkeypatch):
    mimetypes.init()
    for suffix in (".js", ".css", ".svg"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("a.js")[0] == "text/plain"
    served = {
        (Path(url.partition("?")[0]).suffix, client.get(url).mimetype) for url in assets_of(client, "/")
    }
    assert served == {(".js", "text/javascript"), (".css", "text/css"), (".svg", "image/svg+xml")}
