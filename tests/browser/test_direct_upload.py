"""On Lambda, the page sends large files to the bucket and fetches results from it, without being asked."""

import re
from fnmatch import fnmatchcase

import pytest
from playwright.sync_api import expect

from app.aws_lambda.function import Function
from tests.aws.cloud import function_url, http_server
from tests.aws.events import PASSWORD
from tests.aws.scripts import as_csv, from_csv, rows
from tests.aws.template import Template

EXPORT_A_LARGE_CLASSIFIER = """async ([address, password]) => {
  const headers = { Authorization: `Bearer ${password}`, "Content-Type": "application/json" };
  const post = (to, data) => fetch(address + to, { method: "POST", headers, body: JSON.stringify(data) });
  await post("/classifiers", { id: "c", algorithm: "linear" });
  for (const word of ["one ", "two "]) await post("/classifiers/c/documents", { text: word.repeat(700000) });
  return (await (await fetch(`${address}/classifiers/c/export?format=jsonl`, { headers })).text()).length;
}"""


@pytest.fixture
def site(s3_url):
    with function_url(Function({"SORTWELL_STORE": s3_url, "SORTWELL_PASSWORD": PASSWORD})) as address:
        yield address


def test_a_large_file_is_taught_and_sorted_through_the_bucket(page, minio_server, tmp_path):
    file, to_bucket = tmp_path / "tickets.csv", []
    file.write_bytes(as_csv(rows(4000, words=250)))
    assert file.stat().st_size > 6 * 2**20
    bucket = minio_server["AWS_ENDPOINT_URL"]
    page.on("request", lambda request: request.url.startswith(bucket) and to_bucket.append(request.method))

    page.goto("/")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("Choose files").set_input_files(file)
    page.get_by_role("button", name=re.compile("Add (4,000|all) rows")).click()
    expect(page.locator("#import")).to_contain_text("Added 4,000 rows")
    assert to_bucket == ["POST"]

    with page.expect_download(timeout=120_000) as started:
        page.get_by_role("link", name="Download your file").click()
    assert started.value.url.startswith(bucket)
    assert len(from_csv(started.value.path().read_bytes())) == 4000


def test_another_site_can_follow_a_large_reply_to_the_bucket(open_page, s3_url, minio_server):
    """MinIO lets every origin in, so what Chromium sent is held against the template's rules."""
    with http_server(lambda request, body: (200, {"Content-Type": "text/html"}, b"<p>A shop")) as shop:
        variables = {"SORTWELL_STORE": s3_url, "SORTWELL_PASSWORD": PASSWORD, "SORTWELL_ORIGINS": shop}
        with function_url(Function(variables)) as address:
            page, requests = open_page(shop), []
            page.on("request", lambda request: requests.append(request))
            page.goto("/")
            size = page.evaluate(EXPORT_A_LARGE_CLASSIFIER, [address, PASSWORD])
    assert size > 5_000_000
    [followed] = [each for each in requests if each.url.startswith(minio_server["AWS_ENDPOINT_URL"])]
    assert followed.all_headers()["origin"] == "null"
    rule = Template()["Bucket"]["CorsConfiguration"]["CorsRules"][0]
    assert followed.method in rule["AllowedMethods"]
    assert any(fnmatchcase("null", allowed) for allowed in rule["AllowedOrigins"])
