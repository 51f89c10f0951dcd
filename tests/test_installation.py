"""Each way to start Sortwell does the main job, with its pages and their assets."""

import re
import shutil
import subprocess
import sys
import time

import pytest
import requests

from tests.support.serving import ROOT, serving

PROJECT = ("app", "templates", "static", "pyproject.toml", "README.md", "LICENSE")


def do_the_main_job(address):
    home = requests.get(address, headers={"Accept": "text/html"})
    assets = re.findall(r'(?:src|href)="(/static/[^"]+)"', home.text)
    assert assets
    assert all(requests.get(address + asset).ok for asset in assets)
    made = requests.post(
        f"{address}/classifiers", json={"id": "c", "example": True, "algorithm": "linear"}
    ).json()
    assert requests.post(f"{made['href']}/classify", json={"text": "reset my password"}).json()[
        "categories"
    ] == ["Account"]


def test_bare_flask_run(folder_url):
    with serving(folder_url, [sys.executable, "-m", "flask", "run"]) as address:
        do_the_main_job(address)


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy(origin, folder_url, tmp_path):
    source, target = tmp_path / "source", tmp_path / "installed"
    source.mkdir()
    for name in PROJECT:
        copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
        copy(ROOT / name, source / name)
    pip = [sys.executable, "-m", "pip", "--quiet"]
    alone = ["--no-deps", "--no-build-isolation", "--no-index"]
    if origin == "wheel":
        subprocess.run([*pip, "wheel", *alone, "--wheel-dir", tmp_path, source], check=True)
        [package] = tmp_path.glob("sortwell-*.whl")
    else:
        git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for step in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "All"]):
            subprocess.run([*git, *step], check=True)
        package = f"git+{source.as_uri()}"
    subprocess.run([*pip, "install", *alone, "--target", target, package], check=True)
    shutil.rmtree(source)

    where = subprocess.check_output(
        [sys.executable, "-c", "import app; print(app.__file__)"], cwd=target, text=True
    )
    assert where.startswith(str(target))
    with serving(
        folder_url, [target / "bin" / "sortwell", "serve"], cwd=tmp_path, PYTHONPATH=str(target)
    ) as address:
        do_the_main_job(address)


def test_the_server_trains_a_large_classifier_in_the_background(folder_url):
    rows = [{"text": f"{word} {n} " * 20, "category": word} for n in range(600) for word in ("apple", "pear")]
    with serving(folder_url) as address:
        href = requests.post(f"{address}/classifiers", json={"id": "c", "algorithm": "linear"}).json()["href"]
        requests.post(f"{href}/documents", json=rows).raise_for_status()
        deadline = time.monotonic() + 60
        while requests.get(href).json()["state"] == "training" and time.monotonic() < deadline:
            time.sleep(0.1)
        assert requests.get(href).json()["model"]["documents"] == len(rows)
