"""The built zip, under Lambda's own runtime client on Python 3.13."""

import json
import os
import queue
import shutil
import subprocess
import sys
import tempfile
import time
import uuid
import zipfile
from concurrent.futures import Future
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import click
import pytest

from app.service.encoders.notices import notice
from app.service.example import example_source
from infra import package
from tests.aws.cloud import http_server
from tests.aws.events import LIMIT, PASSWORD, Caller
from tests.aws.scripts import C, as_csv, import_file, rows, sort_file, train
from tests.ingest.support import as_docx, as_pdf, as_xlsx, as_zip
from tests.support.missing import missing, skip_if_quick
from tests.support.serving import ROOT

NOBODY = 65534


@pytest.fixture(scope="module")
def python():
    skip_if_quick("packaging")
    found = shutil.which("python3.13")
    if sys.platform != "linux" or not found or subprocess.run([found, "-V"], capture_output=True).returncode:
        missing("python3.13 on Linux")
    return found


@pytest.fixture(scope="module")
def built(python):
    """A folder that anyone can read, with the unpacked zip in `task` and the runtime client in `runtime`."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        build = [sys.executable, "-m", "infra.package", f"--python={python}", f"--output={folder}/lambda.zip"]
        subprocess.run(build, cwd=ROOT, check=True)
        with zipfile.ZipFile(folder / "lambda.zip") as archive:
            archive.extractall(folder / "task")
        pip = [
            sys.executable,
            "-m",
            "pip",
            "install",
            "--quiet",
            "--python-version=3.13",
            "--only-binary=:all:",
        ]
        subprocess.run(
            [*pip, f"--target={folder}/runtime", f"awslambdaric=={version('awslambdaric')}"], check=True
        )
        for path in [folder, *folder.rglob("*")]:
            path.chmod(0o555)
        yield folder


@contextmanager
def lambda_instance(python, built, variables):
    """Yields a function that has an event handled, through a stand-in for the Runtime API."""
    events, outcomes = queue.Queue(), {}

    def answer(request, body):
        *_, id, step = request.path.split("/")
        if step == "next":
            id, event = events.get()
            deadline = int(1000 * (time.time() + 900))
            return 200, {
                "Lambda-Runtime-Aws-Request-Id": id,
                "Lambda-Runtime-Deadline-Ms": deadline,
                "Lambda-Runtime-Invoked-Function-Arn": "arn:aws:lambda:us-east-1:123456789012:function:any",
                "Content-Type": "application/json",
            }, json.dumps(event).encode()  # fmt: skip
        outcomes[id].set_result((step, body))
        return 202, {}, b""

    def invoke(event):
        id = str(uuid.uuid4())
        outcomes[id] = Future()
        events.put((id, event))
        step, body = outcomes[id].result(timeout=180)
        assert step == "response", body
        assert len(body) <= LIMIT
        return json.loads(body)

    with http_server(answer) as address:
        environment = {name: value for name, value in os.environ.items() if name.startswith("AWS_")}
        environment |= variables | {
            "AWS_LAMBDA_RUNTIME_API": address.removeprefix("http://"),
            "AWS_EXECUTION_ENV": "AWS_Lambda_python3.13",
            "PYTHONPATH": f"{built}/task:{built}/runtime",
            "HF_HUB_OFFLINE": "1",
        }
        command = [python, "-S", "-m", "awslambdaric", "app.aws_lambda.handler"]
        user = NOBODY if os.getuid() == 0 else None  # root could write to a read-only folder
        with subprocess.Popen(command, cwd=built / "task", env=environment, user=user) as process:
            try:
                yield invoke
            finally:
                process.kill()
                events.put(("", {}))


@pytest.fixture
def signed_in(python, built, cloud):
    with (
        lambda_instance(python, built, cloud.template.environment("Web")) as web,
        lambda_instance(python, built, cloud.template.environment("Worker")) as cloud.worker,
    ):
        stranger = Caller(web, password=None)
        assert stranger("GET", "/classifiers").status_code == 401
        cookie = stranger("POST", "/login", json={"password": PASSWORD}).headers["Set-Cookie"].split(";")[0]
        yield lambda method, url, headers={}, **body: stranger(
            method, url, headers | {"Cookie": cookie}, **body
        )
        cloud.settle()
        assert cloud.errors == []


def test_log_in_upload_train_classify_and_download(signed_in, cloud):
    call, data = signed_in, as_csv(rows(1500, words=2000))
    assert len(data) > 20_000_000
    assert call("POST", "/classifiers", json={"id": "c"}).json["algorithm"] == "auto"
    assert import_file(call, "rows.csv", data)["added"] == 1500
    assert train(call)["documents"] == 1500
    text, name = next(rows(1, words=2000, seed=1))
    assert call("POST", f"{C}/classify", json={"text": text}).json["categories"] == [name]

    unsorted = list(rows(85_000, words=12))
    sheet = [tuple(row.values()) for row in sort_file(call, "new.csv", as_csv(unsorted))]
    assert [row[:2] for row in sheet] == unsorted
    assert sum(row[1] == row[2] for row in sheet) > 0.9 * len(sheet)
    assert len(cloud.tasks_of("sort-part")) == 22

    page = call("GET", C, {"Accept": "text/html"})
    assert (page.status_code, page.mimetype) == (200, "text/html")
    assert call("GET", "/static/vendor/htmx.min.js").status_code == 200


def test_the_encoder_every_algorithm_and_every_reader_are_in_it(signed_in):
    call = signed_in
    call("POST", "/classifiers", json={"id": "c"})
    with example_source().open() as example:
        import_file(call, "example.csv", example.read())
    files = {
        "Billing/a.pdf": as_pdf("an invoice on paper"),
        "Billing/b.docx": as_docx("<w:p><w:r><w:t>a typed invoice</w:t></w:r></w:p>"),
        "Billing/c.html": "<p>an invoice on a page</p>",
        "Billing/d.eml": "Subject: invoice\n\nan invoice by mail",
        "Billing/e.txt": "une facture très élevée, à régler dès que possible".encode("cp1252"),
        "f.xlsx": as_xlsx(Data=[("text", "category"), ("an invoice in a cell", "Billing")]),
    }
    assert import_file(call, "all.zip", as_zip(files))["added"] == len(files)
    assert call("GET", f"{C}/export?format=xlsx").data.startswith(b"PK")
    for algorithm in ("semantic", "linear", "sortdc", "bar"):
        call("PUT", C, json={"algorithm": algorithm})
        assert train(call)["algorithm"] == algorithm
        answer = call("POST", f"{C}/classify?explain=1", json={"text": "I forgot my password"})
        assert answer.json["ranking"][0]["id"] == "Account"


@pytest.mark.parametrize("name", ["minilm", "e5"])
def test_the_english_encoders_run_from_it_alone(python, built, name):
    encode = f"import app.service.encoders as e; print(e.Encoders('encoder').encode('{name}', ['a']).shape)"
    run = subprocess.run([python, "-S", "-c", encode], cwd=built / "task", capture_output=True, text=True)
    assert run.stdout.endswith(", 384)\n"), run.stderr
    [shipped] = (built / "task" / "encoder").glob(f"{name}-*.notice.txt")
    assert shipped.read_bytes() == notice(name)


def test_all_its_code_is_compiled(built):
    task = built / "task"
    assert len(list(task.rglob("*.cpython-313.pyc"))) == len(list(task.rglob("*.py"))) > 1000


def test_too_large_a_package_fails_and_leaves_no_zip(tmp_path):
    (tmp_path / "task").mkdir()
    (tmp_path / "lambda.zip").write_text("an earlier build")
    with (tmp_path / "task" / "large").open("wb") as file:
        file.truncate(240 * 2**20 + 1)
    with pytest.raises(click.ClickException, match="may be 240"):
        package.write_zip(tmp_path / "task", tmp_path / "lambda.zip")
    assert not (tmp_path / "lambda.zip").exists()
