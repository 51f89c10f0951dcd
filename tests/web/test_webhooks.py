"""Another program's own record, posted as it is."""

import json

import pytest

from tests.support.calls import upload

SUBJECT, BODY = "My cat", "It purrs on the sofa all day long"
TICKET = {"subject": SUBJECT, "description": BODY}
BODIES = [
    TICKET,
    {"ticket": TICKET},
    {"ticket": {"id": 7, **TICKET, "tags": ["web"], "custom_fields": [{"id": 1, "value": "dog"}]}},
    {"id": {"event": 3}, "type": "ticket.created", "detail": {**TICKET, "status": "new"}},
    {"ticket": TICKET, "requester": {"name": "Rex Dog", "email": "rex@example.com"}},
    {
        "webhookEvent": "issue_created",
        "issue": {"key": "P-1", "fields": {"summary": SUBJECT, "description": BODY}},
    },
    {"action": "opened", "issue": {"number": 1, "title": SUBJECT, "body": BODY}, "sender": {"login": "rex"}},
]


@pytest.mark.parametrize("body", BODIES)
def test_it_is_read_as_the_same_record_in_a_file(client, pets, body):
    url = f"{pets}/classify"
    expected = client.post(url, json={"text": f"{SUBJECT}\n\n{BODY}"}).json
    assert client.post(url, json=body).json == expected
    for saved in (body, [body]):
        assert upload(client, url, json.dumps(saved).encode(), "a.json").json == [expected]


def test_an_array_gets_a_result_for_each(client, pets):
    records = [
        {"ticket": TICKET},
        {"ticket": {"subject": "My dog", "description": "It barks"}},
        {"ticket": None},
    ]
    results = client.post(f"{pets}/classify", json=records).json
    assert [each["categories"] for each in results] == [["cats"], ["dogs"], []]


def test_the_query_settles_a_doubt(client, pets):
    body = {"ticket": {"description": BODY}, "company": {"description": "We walk every dog that barks"}}
    doubted = client.post(f"{pets}/classify", json=body)
    assert (doubted.status_code, "“ticket.description”" in doubted.json["detail"]) == (422, True)
    assert client.post(f"{pets}/classify?text_column=ticket.description", json=body).json["categories"] == [
        "cats"
    ]


@pytest.mark.parametrize("field", ["ticket.group", "Group"])
def test_its_keys_are_fields_for_rules(client, pets, field):
    client.post(f"{pets}/rules", json={"contains": "kennel", "field": field, "category": "dogs"})
    assert (
        client.post(f"{pets}/classify", json={"ticket": {**TICKET, "group": "kennel"}}).json["source"]
        == "rule"
    )


@pytest.mark.parametrize(
    "body",
    [{}, {"id": "t1"}, {"count": 3}, {"ticket": {}}, {"texts": [BODY]}, {"documents": [{"text": BODY}]}],
)
def test_a_body_with_no_text_is_still_refused(client, pets, body):
    reply = client.post(f"{pets}/classify", json=body)
    assert (reply.status_code, "has no text" in reply.json["detail"]) == (400, True)
