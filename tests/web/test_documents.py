import pytest

from tests.support.calls import all_documents, counts, ranking

NAMELESS_PART = (
    b'--b\r\nContent-Disposition: form-data; name="text"\r\n\r\nhello\r\n'
    b"--b\r\nContent-Disposition: form-data\r\n\r\nx\r\n--b--\r\n"
)
ODD_NAMES = [
    "Billing / refunds",
    "a b",
    "50%",
    "..",
    ".",
    "constructor",
    "2",
    "null",
    "~Li4",
    "a/documents",
    "x\ny",
    "é?#",
]


def test_a_document_is_added_read_changed_and_deleted(client, empty):
    added = client.post(
        f"{empty}/documents", json={"text": "Hello hello world", "category": {"id": "greeting"}}
    )
    assert added.status_code == 201
    href = added.json["href"]
    assert added.location == href
    assert client.get(href).json["category"] == {
        "id": "greeting",
        "href": f"http://localhost{empty}/categories/greeting",
    }
    assert client.get(href).json["tokens"]["hello"] == 2

    assert client.put(href, json={"text": "Goodbye"}).json["category"]["id"] == "greeting"
    assert client.put(href, json={"category": "farewell"}).json["text"] == "Goodbye"
    assert client.put(href, json=client.get(href).json).json["tokens"] == client.get(href).json["tokens"]
    assert counts(client, empty) == {"farewell": 1, "greeting": 0}
    assert client.put(href, json={"category": None}).json["categories"] == []

    assert [client.delete(href).status_code for _ in range(2)] == [200, 404]
    assert client.put(href, json={"text": "back"}).status_code == 404


def test_a_known_text_is_a_correction_and_a_known_id_a_replacement(client, pets):
    corrected = client.post(
        f"{pets}/documents", json={"text": " the cat\npurrs on\u00a0the sofa", "category": "dogs"}
    )
    assert (corrected.status_code, corrected.json["id"]) == (200, "p0")
    assert (
        client.post(f"{pets}/documents", json={"text": "the cat purrs on the sofa"}).json["category"]["id"]
        == "dogs"
    )
    client.post(f"{pets}/documents", json={"id": "p1", "text": "another text", "category": "dogs"})
    assert counts(client, pets) == {"cats": 2, "dogs": 6}


def test_adding_and_deleting_a_document_leaves_the_likelihoods_as_they_were(client, pets):
    before = ranking(client, pets, "a barking cat")
    href = client.post(f"{pets}/documents", json={"text": "barking mad cat", "category": "cats"}).json["href"]
    assert ranking(client, pets, "a barking cat") != before
    client.delete(href)
    assert ranking(client, pets, "a barking cat") == before


def test_a_fetched_document_can_be_edited_and_put_back(client, empty):
    href = client.post(
        f"{empty}/documents", json={"text": "goal", "tokens": {"goal": 2}, "category": "a"}
    ).location
    for edit, expected in [
        ({"category": {"id": "b"}}, ["b"]),
        ({"categories": ["c", "d"]}, ["c", "d"]),
        ({}, ["c", "d"]),
    ]:
        saved = client.put(href, json=client.get(href).json | edit).json
        assert ([each["id"] for each in saved["categories"]], saved["tokens"]["goal"]) == (expected, 3)
    assert "“label”" in client.put(href, json={"text": "goal", "label": "e"}).json["detail"]


def test_deleting_a_category_or_the_classifier_takes_no_filter(client, pets):
    assert client.delete(f"{pets}/categories/cats?q=sofa").status_code == 400
    assert client.delete(f"{pets}?dry_run=1").status_code == 400
    assert "“category”" in client.get(f"{pets}/documents?categroy=cats").json["detail"]
    assert counts(client, pets) == {"cats": 4, "dogs": 4}


@pytest.mark.parametrize("name", ODD_NAMES)
def test_any_name_comes_back_exactly_and_its_links_work(client, pets, name):
    added = client.post(
        f"{pets}/documents", json={"id": name, "text": "a goldfish swims", "category": name}
    ).json
    assert "%2F" not in added["href"]
    assert client.get(added["href"]).json["id"] == name
    assert client.get(added["category"]["href"]).json["id"] == name
    assert [each["id"] for each in client.get(added["category"]["href"] + "/documents").json] == [name]
    assert ranking(client, pets, "the goldfish swims")[0]["id"] == name
    assert client.delete(added["category"]["href"]).status_code == 200
    assert counts(client, pets) == {"cats": 4, "dogs": 4}


def test_a_client_may_percent_encode_a_slash_itself(client, pets):
    client.post(
        f"{pets}/categories/Billing%20%2F%20refunds/documents", data="pay me", content_type="text/plain"
    )
    assert client.get(f"{pets}/categories/billing%20%2F%20refunds").json["id"] == "Billing / refunds"


def test_lists_are_paged_filtered_and_searched(client, pets):
    client.post(f"{pets}/documents", json={"text": "Ünlabelled KITTEN"})
    assert len(all_documents(client, pets)) == 9

    def found(query):
        reply = client.get(f"{pets}/documents?{query}")
        return [each["id"] for each in reply.json if each["category"]], int(reply.headers["X-Total-Count"])

    assert found("category=DOGS&limit=2&offset=1") == (["p5", "p6"], 4)
    assert found("q=kitten&order=newest") == (["p3", "p1"], 3)
    assert found("q=PURRS+sun") == (["p2"], 1)
    assert found("q=ünlabelled") == found("uncategorised=1") == ([], 1)
    assert client.get(f"{pets}/documents?category=fish").status_code == 404
    assert "“limit”" in client.get(f"{pets}/documents?limit=0").json["detail"]


def test_a_selection_is_changed_whole_or_not_at_all(client, pets):
    move = {"action": "categorise", "categories": ["young"]}
    assert client.post(f"{pets}/selection", json=move | {"ids": ["p1", "gone"]}).status_code == 404
    assert client.post(f"{pets}/selection", json=move | {"ids": ["p1", "p5"]}).json == {"documents": 2}
    assert client.post(f"{pets}/selection", json={"action": "delete", "ids": []}).status_code == 400
    client.post(f"{pets}/selection", json={"action": "delete", "ids": ["p0", "p1"]})
    assert counts(client, pets) == {"cats": 2, "dogs": 3, "young": 1}


@pytest.mark.parametrize("collection", ["documents", "categories", "categories/cats/documents"])
def test_a_delete_with_a_filter_or_a_body_deletes_nothing(client, pets, collection):
    assert client.delete(f"{pets}/{collection}?q=cat").status_code == 400
    assert client.delete(f"{pets}/{collection}", json={"ids": ["p0"]}).status_code == 400
    assert counts(client, pets) == {"cats": 4, "dogs": 4}
    assert client.delete(f"{pets}/{collection}").status_code == 200
    assert counts(client, pets) == ({"dogs": 4} if "cats" in collection else {})
    assert client.post(f"{pets}/classify", json={"text": "dog"}).status_code == 409


def test_categories_are_renamed_merged_and_deleted(client, pets):
    client.post(f"{pets}/documents", json={"text": "cat meets dog", "categories": ["cats", "dogs"]})
    assert client.post(f"{pets}/categories", json={"id": "fish"}).status_code == 201
    assert client.post(f"{pets}/categories", json={"id": "FISH "}).status_code == 409
    client.put(f"{pets}/categories/cats", json={"id": "Cats"})
    client.put(f"{pets}/categories/fish", json={"id": "birds"})
    assert counts(client, pets) == {"birds": 0, "Cats": 5, "dogs": 5}
    client.delete(f"{pets}/categories/dogs")
    assert all_documents(client, pets)[-1] == ("cat meets dog", ["Cats"])
    assert client.put(f"{pets}/categories/cats", json={"id": "BIRDS"}).json["documents"] == 5
    assert counts(client, pets) == {"birds": 5}


def test_a_locked_list_refuses_a_typo(client, pets):
    client.put(pets, json={"locked": True})
    refused = client.post(f"{pets}/documents", json={"text": "woof", "category": "dgos"})
    assert "Did you mean “dogs”?" in refused.json["detail"]
    rows = [{"text": "woof", "category": "Dogs"}, {"text": "meow", "category": "cast"}]
    assert client.post(f"{pets}/documents", json=rows).json["problems"][0]["row"] == 2
    assert client.post(f"{pets}/categories", json={"id": "fish"}).status_code == 201
    assert counts(client, pets) == {"cats": 4, "dogs": 5, "fish": 0}


@pytest.mark.parametrize(
    ("body", "kind", "status", "cause"),
    [
        (b'{"text": "  "}', "application/json", 400, "blank"),
        (b'{"category": "a"}', "application/json", 400, "no text"),
        (b'{"text": 5}', "application/json", 400, "text"),
        (b'{"text": "a", "label": "b"}', "application/json", 400, "“label”"),
        (b'{"text": "a", "category": "a", "categories": ["b"]}', "application/json", 400, "disagree"),
        (b'{"text": "a", "category": "' + b"x" * 201 + b'"}', "application/json", 400, "200 characters"),
        (b'{"text": "\\ud800"}', "application/json", 400, "JSON"),
        (b'{"text": "a", "tokens": {"a": 0}}', "application/json", 400, "tokens"),
        (b'{"text": ', "application/json", 400, "JSON"),
        (b"[" * 100_000, "application/json", 400, "nested"),
        (b"[]", "application/json", 422, "no rows"),
        (b"", "application/json", 400, "no body"),
        (b"caf\xe9", "text/plain", 400, "UTF-8"),
        (b"x" * 10_000_001, "text/plain", 413, "10,000,000"),
        (b"hello", "image/png", 415, "image/png"),
        (NAMELESS_PART, "multipart/form-data; boundary=b", 400, "no name"),
        (b"colour=red", "application/x-www-form-urlencoded", 400, "no file and no text"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_bad_input_names_its_cause_and_stores_nothing(client, empty, body, kind, status, cause):
    reply = client.post(f"{empty}/documents", data=body, content_type=kind)
    assert reply.status_code == status
    assert cause in reply.json["detail"]
    assert all_documents(client, empty) == []
    assert counts(client, empty) == {}
