"""Schemathesis throws what the OpenAPI document allows, and what it forbids, at a real server."""

import hypothesis
import pytest
import requests
import schemathesis
from hypothesis import strategies
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi import checks

from app.web.openapi import describe_api
from app.web.views import BLUEPRINTS
from tests.support.missing import sized
from tests.support.serving import serving

CHECKS = [
    not_a_server_error,
    checks.status_code_conformance,
    checks.content_type_conformance,
    checks.response_schema_conformance,
]
OPERATIONS = [
    each["operationId"]
    for path in describe_api(tuple(each.name for each in BLUEPRINTS))["paths"].values()
    for each in path.values()
]


@pytest.fixture(scope="module")
def schema(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("store")) as address:
        yield schemathesis.openapi.from_url(f"{address}/openapi.json")


def make_known(schema):
    """Path parameters that exist, or nearly every request would end as a 404."""
    classifiers = schema.location.replace("openapi.json", "classifiers")
    made = requests.post(classifiers, json={"name": "fuzzed", "algorithm": "linear", "example": True}).json()
    href = made["href"]
    requests.post(f"{href}/train").raise_for_status()
    requests.post(f"{href}/documents", json={"id": "d", "text": "not sorted"}).raise_for_status()
    upload = requests.post(f"{href}/uploads", files={"file": ("a.csv", "text,label\nsome words,a\n")}).json()[
        "id"
    ]
    page = requests.post(f"{href}/classify", data={"upload": upload}, headers={"Accept": "text/html"})
    return {
        "classifier": made["id"],
        "document": "d",
        "row": "0",
        "category": "Billing",
        "upload": upload,
        "job": page.url.rpartition("/")[2],
        "id": requests.get(f"{href}/imports").json()[0]["id"],
        "rule": requests.post(f"{href}/rules", json={"contains": "a", "category": "Billing"}).json()["id"],
        "file": requests.post(f"{href}/files", files={"file": ("b.csv", "text\nmore words\n")}).json()["id"],
        "check": requests.post(f"{href}/checks").json()["id"],
        "key": requests.post(f"{href}/keys", json={}).json()["id"],
    }


@pytest.fixture(scope="module")
def only_read(schema):
    return make_known(schema)


@pytest.mark.parametrize("operation", OPERATIONS)
def test_no_server_error_and_no_mismatch(schema, only_read, operation):
    found = schema.find_operation_by_id(operation)
    known = only_read if found.method.upper() == "GET" else make_known(schema)
    cases = strategies.one_of(found.as_strategy(generation_mode=mode) for mode in schemathesis.GenerationMode)

    @hypothesis.given(case=cases, existing=strategies.integers(0, 3))
    @hypothesis.settings(
        max_examples=sized(3, 25), suppress_health_check=list(hypothesis.HealthCheck), phases=["generate"]
    )
    def check(case, existing):
        if existing:
            case.path_parameters = {name: known[name] for name in case.path_parameters or {}}
        case.call_and_validate(checks=CHECKS)

    check()


def test_every_route_is_described(client):
    assert set(OPERATIONS) == set(client.application.view_functions) - {"static"}
