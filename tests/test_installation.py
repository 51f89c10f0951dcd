"""Each way to start Sortwell does the main job, with its pages and their assets."""

import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pytest
import requests

from tests.support.missing import long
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


def python(script, cwd):
    return subprocess.check_output([sys.executable, "-c", script], cwd=cwd, text=True).strip()


def test_bare_flask_run(folder_url):
    with serving(folder_url, [sys.executable, "-m", "flask", "run"]) as address:
        do_the_main_job(address)


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A copy of the project, with a sub-package that no list can know."""
    source = tmp_path_factory.mktemp("source")
    for name in PROJECT:
        copy = shutil.copytree if (ROOT / name).is_dir() else shutil.copy
        copy(ROOT / name, source / name)
    (source / "app" / "engine" / "added").mkdir()
    (source / "app" / "engine" / "added" / "__init__.py").touch()
    (source / "app" / "engine" / "added" / "table.json").touch()
    return source


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in paths if path.suffix != ".pyc" and not path.name.startswith(".")}


def package_from(origin, source, folder):
    if origin == "git":
        git = ["git", "-C", source, "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for step in (["init", "--quiet"], ["add", *PROJECT], ["commit", "--quiet", "--message", "All"]):
            subprocess.run([*git, *step], check=True)
        return f"git+{source.as_uri()}"
    build = [sys.executable, "-m", "build", "--no-isolation", f"--{origin}", "--outdir", folder, source]
    subprocess.run(build, check=True, stdout=subprocess.DEVNULL)
    [package] = folder.iterdir()
    return package


@pytest.mark.parametrize(
    "origin", ["wheel", *(pytest.param(each, marks=long("packaging")) for each in ("sdist", "git"))]
)
def test_an_installed_copy_is_whole_and_claims_one_name(origin, source, folder_url, tmp_path):
    package, target = package_from(origin, source, tmp_path / "built"), tmp_path / "installed"
    pip = [sys.executable, "-m", "pip", "--quiet", "install", "--no-deps", "--no-build-isolation"]
    subprocess.run([*pip, "--no-index", "--no-compile", "--target", target, package], check=True)

    assert {path.name for path in target.iterdir() if path.suffix != ".dist-info"} == {"bin", "sortwell"}
    assets = {Path(name, path) for name in ("static", "templates") for path in files_in(source / name)}
    assert files_in(target / "sortwell") == files_in(source / "app") | assets
    assert (target / "sortwell" / "py.typed").exists()
    assert python("import sortwell; print(sortwell.__file__)", target).startswith(str(target))
    command = [target / "bin" / "sortwell", "serve"]
    with serving(folder_url, command, cwd=tmp_path, PYTHONPATH=str(target)) as address:
        do_the_main_job(address)


def test_the_editable_install_serves_pages_and_claims_one_name(folder_url, tmp_path):
    found = "from importlib.util import find_spec; print([*filter(find_spec, ['app', 'sortwell', 'infra'])])"
    assert python(found, tmp_path) == "['sortwell']"
    with serving(folder_url, cwd=tmp_path) as address:
        do_the_main_job(address)


def test_importing_the_package_loads_nothing_heavy(tmp_path):
    script = (
        "import importlib, sys, typing; had = {*sys.modules}; import sortwell; print({*sys.modules} - had)"
    )
    assert python(script, tmp_path) == "{'sortwell'}"


def test_the_package_never_names_itself():
    """It runs as `app` in the checkout and on Lambda, and as `sortwell` once installed."""
    named = re.compile(r"""^\s*(from|import) (app|sortwell)\b|import_module\(f?"(app|sortwell)\b""", re.M)
    assert [path for path in (ROOT / "app").rglob("*.py") if named.search(path.read_text("utf-8"))] == []


@pytest.mark.parametrize("name", ["app", "sortwell"])
def test_the_server_trains_a_large_classifier_in_the_background(name, folder_url):
    rows = [{"text": f"{word} {n} " * 20, "category": word} for n in range(600) for word in ("apple", "pear")]
    with serving(folder_url, [sys.executable, "-m", name, "serve"]) as address:
        href = requests.post(f"{address}/classifiers", json={"id": "c", "algorithm": "linear"}).json()["href"]
        requests.post(f"{href}/documents", json=rows).raise_for_status()
        deadline = time.monotonic() + 60
        while requests.get(href).json()["state"] == "training" and time.monotonic() < deadline:
            time.sleep(0.1)
        assert requests.get(href).json()["model"]["documents"] == len(rows)
