"""Several sheets, options for each file, and arrays of plain strings, as a script sends them."""

import io

import pytest

from tests.ingest.support import FILES, PAIRS, as_csv, as_xlsx
from tests.support.calls import all_documents, counts, upload

BY_CATEGORY = as_xlsx(
    Billing=[["text"], ["my bill is wrong"], ["refund the charge"]], Bugs=[["text"], ["the app crashes"]]
)
BY_MONTH = as_xlsx(
    March=[("text", "label"), *PAIRS[:2]],
    April=[("text", "label"), PAIRS[2], ("", "bug")],
    May=[("note", "topic"), PAIRS[3]],
)


@pytest.mark.parametrize(
    ("fields", "added"),
    [
        ({"sheet": "april"}, 1),
        ({"sheet": ["March", "May"]}, 3),
        ({"sheet": ["March", "May"], "text_column": "text"}, 3),
        ({"sheet": "*"}, 4),
        ({"sheet": "*", "text_column": "text"}, 3),
        ({"guess": "true"}, 3),
    ],
)
def test_any_or_all_sheets(client, empty, fields, added):
    assert upload(client, f"{empty}/documents", BY_MONTH, name="a.xlsx", **fields).json["added"] == added


def test_a_skipped_row_names_its_sheet(client, empty):
    (problem,) = upload(client, f"{empty}/documents", BY_MONTH, name="a.xlsx", sheet="*").json["problems"]
    assert (problem["file"], problem["row"]) == ("a.xlsx, sheet April", 3)


def test_a_sheets_name_as_the_category(client, empty):
    id = upload(client, f"{empty}/uploads", BY_CATEGORY, name="a.xlsx").json["id"]
    client.post(f"{empty}/documents", json={"upload": id, "sheet_as_category": True})
    assert counts(client, empty) == {"Billing": 2, "Bugs": 1}


def three_files():
    files = {
        "a.csv": as_csv([("one", "two"), *PAIRS]),
        "b.txt": "late, again\nlost box",
        "c.txt": "thank you",
    }
    return [(io.BytesIO(text.encode()), name) for name, text in files.items()]


def test_options_for_each_file_in_a_form_and_in_json(client, empty):
    form = {
        "text_column[a.csv]": "one",
        "category_column[a.csv]": "two",
        "lines[b.txt]": "true",
        "category[b.txt]": "shipping",
        "category[c.txt]": "praise",
    }
    expected = {"billing": 2, "bug": 2, "shipping": 2, "praise": 1}
    assert (
        client.post(f"{empty}/documents", data={"file": three_files(), **form}).json["categories"] == expected
    )

    id = client.post(f"{empty}/uploads", data={"file": three_files()}).json["id"]
    files = {"a.csv": {"text_column": ["one"]}, "b.txt": {"category": "late", "lines": True}}
    reply = client.post(f"{empty}/documents", json={"upload": id, "category": "rest", "files": files})
    assert reply.json["categories"] == {"rest": 5, "late": 2}


@pytest.mark.parametrize(
    ("field", "cause"), [("category[d.csv]", "no file has"), ("categry[a.csv]", "Did you mean")]
)
def test_a_misspelt_file_or_field_is_refused(client, empty, field, cause):
    reply = client.post(f"{empty}/documents", data={"file": three_files(), field: "x"})
    assert cause in reply.json["detail"]
    assert counts(client, empty) == {}


def test_the_commonest_spelling_names_a_new_category_only(client, empty):
    client.post(f"{empty}/categories", json={"id": "Bug"})
    data = (FILES / "category-first-spelling.csv").read_bytes()
    summary = upload(client, f"{empty}/documents", data).json
    assert summary["merged"] == {"BILLING": "billing", "bug": "Bug"}
    assert summary["categories"] == counts(client, empty) == {"billing": 3, "Bug": 3, "shipping": 3}
    assert upload(client, f"{empty}/documents", data).json["duplicates"] == 9
    result = client.post(f"{empty}/classify", json={"text": "charged twice"}).json
    assert result["ranking"][0]["id"] == "billing"


def test_an_array_of_plain_strings(client, pets):
    results = client.post(f"{pets}/classify", json=["the cat purrs", {"text": "a dog barks"}]).json
    assert [each["ranking"][0]["id"] for each in results] == ["cats", "dogs"]
    summary = client.post(f"{pets}/documents", json=["a fish swims", " "]).json
    assert (summary["added"], summary["skipped"]) == (1, 1)
    client.post(f"{pets}/categories/cats/documents", json=["a lion roars"])
    assert all_documents(client, pets)[-2:] == [("a fish swims", []), ("a lion roars", ["cats"])]


def test_gmails_own_labels_in_an_unknown_language_are_asked_about_and_can_be_ignored(client, empty):
    head = "From a@example.com Mon Mar  4 10:00:00 2024\nX-Gmail-Labels: Odebrane,"
    mail = f"{head}Otwarte,Faktury\n\nFaktura\n\n{head}Usterki\n\nAwaria\n".encode()
    assert upload(client, f"{empty}/documents", mail, "a.mbox").status_code == 422
    page = {"Accept": "text/html"}
    staged = upload(client, f"{empty}/uploads", mail, "a.mbox", headers=page).location
    assert '<details id="merging" open>' in client.get(staged, headers=page).text
    said = {"category_column": "labels", "ignore": ["Odebrane", "Otwarte"]}
    assert upload(client, f"{empty}/documents", mail, "a.mbox", **said).json["categories"] == {
        "Faktury": 1,
        "Usterki": 1,
    }
