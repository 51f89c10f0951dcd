"""Function URL events through the handler, with no worker."""

import asyncio
import gzip
import io
import json
import os
import random
import re
import shutil
import subprocess
import sys
from urllib.parse import quote

import pytest
from flask import Flask, Response

from app.aws_lambda.function import Function
from app.aws_lambda.gateway import Gateway
from tests.aws.cloud import function_url
from tests.aws.events import HOST, PASSWORD, Caller, event, response
from tests.aws.scripts import C, as_csv, fetched, from_csv, import_file, rows, sort_file, teach
from tests.support.missing import missing
from tests.support.serving import ROOT

HTML = {"Accept": "text/html"}
FRESH = """
import json, sys
from app.aws_lambda import handler
print(json.dumps([handler(json.load(sys.stdin), None), list(sys.modules)]))
"""


def test_the_main_job_and_then_a_fresh_process_that_does_not_train(call, s3_url, s3_bucket, s3_client):
    assert call("POST", "/classifiers", json={"id": "c", "algorithm": "linear"}).status_code == 201
    added = call("POST", f"{C}/documents", data={"file": (io.BytesIO(as_csv(rows(60))), "rows.csv")})
    assert added.json["added"] == 60
    first = call("POST", f"{C}/classify", json={"text": "my parcel is late"}).json
    assert first["categories"] == ["shipping"]

    stored = s3_client.list_objects_v2(Bucket=s3_bucket)["Contents"]
    headers = {"Authorization": f"Bearer {PASSWORD}", "Content-Type": "text/plain"}
    process = subprocess.run(
        [sys.executable, "-c", FRESH],
        input=json.dumps(event("POST", f"{C}/classify", b"my parcel is late", headers)).encode(),
        env=os.environ | {"SORTWELL_STORE": s3_url, "SORTWELL_PASSWORD": PASSWORD},
        cwd=ROOT,
        stdout=subprocess.PIPE,
        check=True,
    )
    reply, modules = json.loads(process.stdout)
    assert response(reply).json == first
    assert s3_client.list_objects_v2(Bucket=s3_bucket)["Contents"] == stored
    assert not {"scipy", "onnxruntime", "app.ingest.reading", "app.engine.training.pipeline"} & set(modules)


@pytest.mark.parametrize("url", ["/", "/health", "/static/icon.svg"])
def test_nothing_is_served_without_a_password(folder_url, url):
    function = Function({"SORTWELL_STORE": folder_url})
    reply = response(function(event("GET", url, headers={"Host": "localhost"}, source="127.0.0.1"), None))
    assert reply.status_code == 503
    assert "SORTWELL_PASSWORD" in reply.json["detail"]


@pytest.mark.parametrize(
    ("store", "on_lambda", "status"),
    [("/tmp/x", True, 503), ("/mnt/../tmp/x", True, 503), ("/mnt/efs", True, 200), ("/tmp/x", False, 200)],
)
def test_a_folder_is_refused_only_where_lambda_would_forget_it(store, on_lambda, status):
    runtime = {"AWS_EXECUTION_ENV": "AWS_Lambda_python3.13"} if on_lambda else {}
    function = Function({"SORTWELL_STORE": store, "SORTWELL_PASSWORD": PASSWORD} | runtime)
    assert function(event("GET", "/health"), None)["statusCode"] == status


@pytest.mark.parametrize("headers", [{}, HTML])
def test_a_look_at_a_stale_classifier_trains_it(call, headers):
    teach(call)
    assert "pill busy" not in call("GET", C, headers).text
    assert call("GET", "/classifiers").json[0]["state"] == "ready"


def test_large_files_go_through_the_bucket(call):
    teach(call)
    data = as_csv(rows(3000, words=250))
    assert len(data) > 5_000_000
    assert import_file(call, "rows.csv", data)["added"] == 3000
    assert [row["text"] for row in sort_file(call, "rows.csv", data)] == [
        row["text"] for row in from_csv(data)
    ]
    export = call("GET", f"{C}/export?format=csv", {"Accept-Encoding": "gzip"})
    assert export.status_code == 303
    assert "c-documents.csv" in export.location
    assert len(from_csv(fetched(export))) == 3030


def test_the_documented_recipe_for_large_files(alone, call, tmp_path):
    if not (shutil.which("curl") and shutil.which("jq")):
        missing("curl and jq")
    [recipe] = re.findall(r"```sh\n(api\(\).*?)```", (ROOT / "docs" / "deployment.md").read_text(), re.DOTALL)
    call("POST", "/classifiers", json={"id": "tickets", "algorithm": "linear"})
    (tmp_path / "big.csv").write_bytes(as_csv(rows(300)))
    with function_url(alone) as address:
        variables = os.environ | {"URL": address, "PASSWORD": PASSWORD, "no_proxy": "127.0.0.1"}
        subprocess.run(["bash", "-eo", "pipefail", "-c", recipe], cwd=tmp_path, env=variables, check=True)
    assert len(from_csv((tmp_path / "sorted.csv").read_bytes())) == 300


@pytest.mark.parametrize("id", ["a%41", "a%2541", "50%", "größe 大", "a+b c", "a/b", "a/", "a?b#c", ".."])
def test_every_id_survives_the_url(call, id):
    call("POST", "/classifiers", json={"id": "c"})
    added = call("POST", f"{C}/documents", json={"id": id, "text": "some text", "category": id})
    assert call("GET", added.location).json["id"] == id
    assert call("GET", added.json["category"]["href"]).json["id"] == id
    if "/" not in id and id != "..":
        assert call("GET", f"{C}/documents/{quote(id)}").json["id"] == id


def test_head_a_get_with_a_body_and_a_chunked_body(call):
    teach(call)
    whole, head = call("GET", f"{C}/documents"), call("HEAD", f"{C}/documents")
    assert (head.status_code, head.data, head.headers["X-Total-Count"]) == (200, b"", "30")
    assert len(whole.json) == 30
    assert call("GET", f"{C}/categories", json={"text": "courier parcel"}).json[0]["id"] == "shipping"
    chunked = call("POST", f"{C}/classify", {"Transfer-Encoding": "chunked"}, json={"text": "courier parcel"})
    assert chunked.json["categories"] == ["shipping"]
    assert call("GET", f"{C}/documents?q=größe").json == []


def test_binary_bodies_pass_both_ways(call):
    teach(call)
    workbook = call("GET", f"{C}/export?format=xlsx").data
    again = call("POST", f"{C}/documents", data={"file": (io.BytesIO(workbook), "c.xlsx")})
    assert (again.json["rows"], again.json["duplicates"]) == (30, 30)


def test_a_secure_cookie_signs_in_and_guesses_are_counted_by_address(alone):
    stranger = Caller(lambda event: alone(event, None), password=None)
    assert stranger("GET", "/classifiers").status_code == 401
    login = stranger("POST", "/login", {"Origin": f"https://{HOST}"}, data={"password": PASSWORD})
    cookie = login.headers["Set-Cookie"]
    assert "Secure" in cookie
    assert stranger("GET", "/classifiers", {"Cookie": f"other=1; {cookie.split(';')[0]}"}).status_code == 200

    guesses = [stranger("POST", "/login", source="203.0.113.9", json={"password": "no"}) for _ in range(7)]
    assert 429 in [guess.status_code for guess in guesses]
    assert stranger("POST", "/login", source="203.0.113.10", json={"password": PASSWORD}).status_code == 200


def test_repeated_and_latin_1_headers_after_asyncio_run():
    app = Flask("any")
    headers = [
        ("Set-Cookie", "a=1"),
        ("Set-Cookie", "b=2"),
        ("Link", "<a>"),
        ("Link", "<b>"),
        ("X-Name", "é"),
    ]
    app.add_url_rule("/folder/", "folder", lambda: Response("here", headers=headers))
    gateway = Gateway(app)
    asyncio.run(asyncio.sleep(0))
    reply = gateway(event("GET", "/folder/"), None)
    assert (reply["body"], reply["cookies"]) == ("here", ["a=1", "b=2"])
    assert (reply["headers"]["link"], reply["headers"]["x-name"]) == ("<a>,<b>", "%C3%A9")


def test_the_page_may_reach_the_bucket_and_no_other_site(call, minio_server):
    page = call("GET", "/", HTML)
    assert (
        f"connect-src 'self' {minio_server['AWS_ENDPOINT_URL']};" in page.headers["Content-Security-Policy"]
    )


def test_a_request_is_one_json_line_without_text_or_secrets_and_no_log_file(folder_url, tmp_path, capsys):
    (tmp_path / "config.yaml").write_text(f"log:\n  filepath: {tmp_path}/x.log\n  verbose: false\n")
    variables = {"SORTWELL_STORE": folder_url, "SORTWELL_CONFIG": f"{tmp_path}/config.yaml"}
    function = Function(variables | {"SORTWELL_PASSWORD": PASSWORD})
    Caller(lambda event: function(event, None))("POST", f"{C}/documents?q=private", json={"text": "private"})
    [line] = capsys.readouterr().err.splitlines()
    assert json.loads(line)["status"] == 404
    assert "private" not in line
    assert PASSWORD not in line
    assert not (tmp_path / "x.log").exists()


@pytest.mark.parametrize("other", [{}, {"source": "aws.events"}, {"task": "run"}])
def test_an_unknown_event_is_ignored(alone, other):
    assert alone(other, None) == {}


class TestLargeReplies:
    """`response` fails on any reply that Lambda would refuse."""

    def stored(self, call, text):
        call("POST", "/classifiers", json={"id": "c"})
        line = json.dumps({"text": text}, ensure_ascii=False).encode()
        assert import_file(call, "big.jsonl", line)["added"] == 1
        return f"{C}/documents"

    @pytest.mark.parametrize(
        ("unit", "count", "status"),
        [
            ("a", 4_600_000, 200),
            ("é", 2_200_000, 200),
            ('"', 2_200_000, 200),
            ("😀", 1_100_000, 200),
            ("a", 4_700_000, 303),
            ("é", 5_000_000, 303),
        ],
    )
    def test_however_it_is_escaped(self, call, unit, count, status):
        reply = call("GET", self.stored(call, unit * count))
        assert reply.status_code == status
        assert json.loads(fetched(reply))[0]["text"] == unit * count

    def test_a_browser_gets_it_compressed(self, call):
        [document] = json.loads(fetched(call("GET", self.stored(call, "a word " * 1_000_000))))
        page = call("GET", document["href"], HTML | {"Accept-Encoding": "gzip, br"})
        assert (page.status_code, page.content_encoding) == (200, "gzip")
        assert gzip.decompress(page.data).count(b"a word ") >= 999_999

    def test_what_does_not_compress_goes_through_the_bucket(self, call):
        text = random.Random(0).randbytes(4_900_000).hex()
        reply = call("GET", self.stored(call, text), {"Accept-Encoding": "gzip"})
        assert reply.status_code == 303
        assert json.loads(fetched(reply))[0]["text"] == text

    def test_an_array_of_results(self, call):
        teach(call)
        reply = call("POST", f"{C}/classify", json=[{"text": "parcel"}] * 30_000)
        assert reply.status_code == 303
        assert len(json.loads(fetched(reply))) == 30_000

    def test_a_refusal_stays_a_refusal(self, call):
        teach(call)
        reply = call("POST", f"{C}/selection", json={"action": "delete", "ids": ["x" * 5_000_000]})
        assert 400 <= reply.status_code < 500
