import io

import pytest

from app.web.views import imports
from tests.support.calls import all_documents, counts, ranking, upload

TICKETS = (
    "text,label\nbuy pills now,Spam\nsee you at six,ham\ncheap pills here,spam \n"
    ",ham\nwin money, SPAM\nsee you at six,ham\n"
)


@pytest.mark.parametrize("small", [10**6, 0], ids=["in the request", "as a job"])
def test_every_row_is_accounted_for(client, empty, monkeypatch, small):
    monkeypatch.setattr(imports, "_SMALL_BYTES", small)
    reply = upload(client, f"{empty}/documents", TICKETS)
    assert reply.status_code == 201
    summary = reply.json
    assert [summary[key] for key in ("rows", "added", "duplicates", "skipped")] == [6, 4, 1, 1]
    assert summary["problems"] == [{"row": 5, "reason": "The text is blank."}]
    assert (summary["categories"], summary["merged"]) == (
        {"Spam": 3, "ham": 2},
        {"spam": "Spam", "SPAM": "Spam"},
    )
    assert (summary["text_columns"], summary["category_columns"]) == (["text"], ["label"])
    assert client.get(reply.location).json == summary


def test_neither_an_old_file_nor_a_fresh_export_undoes_a_correction(client, empty):
    upload(client, f"{empty}/documents", TICKETS)
    client.post(f"{empty}/documents", json={"text": "win money", "category": "ham"})
    first = client.get(f"{empty}/documents").json[0]
    client.put(first["href"], json={"text": "buy pills today"})
    before = all_documents(client, empty)
    assert upload(client, f"{empty}/documents", TICKETS).json["added"] == 0
    assert (
        upload(client, f"{empty}/documents", client.get(f"{empty}/export?format=csv").data).json["added"] == 0
    )
    assert all_documents(client, empty) == before


def test_a_text_under_two_categories_is_kept_twice_and_reviewed(client, empty):
    upload(client, f"{empty}/documents", "text,label\nhello you,a\nhello  you,b\nsomething else,a\n")
    [group] = client.get(f"{empty}/review/contradictions").json
    assert [each["category"]["id"] for each in group["documents"]] == ["a", "b"]
    client.post(f"{empty}/documents", json={"text": "hello you", "category": "b"})
    assert client.get(f"{empty}/review/contradictions").json == []


def test_a_files_ids_replace_nothing_unless_asked(client, empty):
    def sheet(word):
        return "id,text,label\n" + "".join(
            f"{n},{word} message number {n},{'ab'[n % 2]}\n" for n in range(1, 101)
        )

    for word in ("first", "second"):
        upload(client, f"{empty}/documents", sheet(word))
    assert client.get(empty).json["documents"] == 200
    for word in ("third", "fourth"):
        upload(client, f"{empty}/documents", sheet(word), id_column="id")
    assert client.get(empty).json["documents"] == 300
    assert client.get(f"{empty}/documents/7").json["text"] == "fourth message number 7"


def test_undo_removes_what_was_added_and_restores_what_was_changed(client, pets):
    client.post(f"{pets}/documents", json={"text": "not sorted yet"})
    before = all_documents(client, pets)
    rows = [
        {"id": "p0", "text": "replaced", "category": "new"},
        {"id": "p0", "text": "replaced again", "category": "new"},
        {"text": "not sorted yet", "category": "dogs"},
        {"text": "an addition", "category": "cats"},
    ]
    location = client.post(f"{pets}/documents", json=rows).location
    assert counts(client, pets) == {"cats": 4, "dogs": 5, "new": 1}
    assert [client.delete(location).status_code for _ in range(2)] == [200, 409]
    assert all_documents(client, pets) == before
    assert counts(client, pets) == {"cats": 4, "dogs": 4}


def test_undo_forgets_the_columns_and_merges_of_that_import(client, empty):
    sheet = "text,label,who\nfirst text,a,Al\nsecond text,b,Bo\nthird text,c,Al\n"
    for wrong in ({"category_column": "who"}, {"merge": "a", "into": "b", "ignore": "c"}):
        client.delete(upload(client, f"{empty}/documents", sheet, **wrong).location)
    assert upload(client, f"{empty}/documents", sheet).json["categories"] == {"a": 1, "b": 1, "c": 1}


def test_undo_never_takes_a_later_imports_work(client, empty):
    first = upload(client, f"{empty}/documents", "text\nhello there you\ngoodbye for now\n").location
    second = upload(client, f"{empty}/documents", "text,label\nhello there you,a\n", "labels.csv").location
    assert client.delete(first).json["kept"] == 1
    assert all_documents(client, empty) == [("hello there you", ["a"])]
    client.delete(second)
    assert all_documents(client, empty) == []


def test_remembered_columns_give_way_to_a_file_that_has_more(client, empty):
    upload(client, f"{empty}/documents", "text,A,B,C\none text,1,0,0\ntwo texts,0,1,1\n")
    assert "D" in upload(client, f"{empty}/documents", "text,A,B,C,D\nmore text,1,0,0,1\n").json["categories"]
    upload(client, f"{empty}/documents", "text,category\nthe fourth,A\n")
    sheet = "text,category,sortwell_category\nthe fifth,,A\nthe sixth,,B\n"
    assert upload(client, f"{empty}/documents", sheet).json["categories"] == {"A": 1, "B": 1}


def test_an_ambiguous_file_names_its_candidates_and_the_choice_is_remembered(client, empty):
    def sheet(week):
        rows = (
            f"week {week} message about thing {n},{'xy'[n % 2]}ray,{'pqr'[n % 3]}ort\n" for n in range(30)
        )
        return "note,alpha,beta\n" + "".join(rows)

    refused = upload(client, f"{empty}/documents", sheet(1))
    assert refused.status_code == 422
    assert "“alpha”" in refused.json["detail"]
    assert "“beta”" in refused.json["detail"]
    assert all_documents(client, empty) == []
    upload(
        client,
        f"{empty}/documents",
        sheet(1),
        category_column="beta",
        merge="qort",
        into="port",
        ignore="rort",
    )
    summary = upload(client, f"{empty}/documents", sheet(2)).json
    assert (summary["categories"], summary["skipped"]) == ({"port": 20}, 10)


def test_a_preview_stores_nothing_and_its_upload_is_imported_by_id(client, empty):
    sent = [
        (io.BytesIO(text), name)
        for name, text in [("top/a/1.txt", b"first one"), ("top/b/2.md", b"second one")]
    ]
    staged = client.post(f"{empty}/uploads", data={"file": sent}).json
    preview = client.get(staged["href"]).json
    assert [(each["id"], each["rows"]) for each in preview["categories"]] == [("a", 1), ("b", 1)]
    assert all_documents(client, empty) == []
    assert client.post(f"{empty}/documents", json={"upload": staged["id"]}).json["added"] == 2
    assert client.post(f"{empty}/documents", json={"upload": "../../heads/c"}).status_code == 404


def test_an_import_past_a_limit_stores_nothing(client, empty, monkeypatch):
    monkeypatch.setattr("app.records.limits.CATEGORIES", 5)
    monkeypatch.setattr("app.repository.draft.SEGMENT_BYTES", 100)
    reply = client.post(
        f"{empty}/documents", json=[{"text": f"t {n}", "category": f"c{n}"} for n in range(6)]
    )
    assert reply.status_code == 413
    assert counts(client, empty) == {}


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl", "sortwell"])
def test_an_export_imports_unchanged(client, pets, format):
    odd = ["=SUM(A1)", "<script>alert(1)</script>", "{{7*7}}", "bell\x07 here", "a, b | c", "007", "'quoted"]
    client.post(
        f"{pets}/documents", json=[{"text": text, "category": text} for text in odd] + [{"text": "no label"}]
    )
    client.post("/classifiers", json={"id": "copy"})
    exported = client.get(f"{pets}/export?format={format}").data
    assert upload(client, "/classifiers/copy/documents", exported, f"c.{format}").status_code == 201
    assert all_documents(client, "/classifiers/copy") == all_documents(client, pets)


def test_a_whole_classifier_rebuilds_to_the_same_answers(client, pets):
    client.put(pets, json={"algorithm": "sortdc", "ngrams_chars": [3], "locked": True})
    client.post(f"{pets}/categories", json={"id": "unused"})
    client.post(f"{pets}/documents", json={"tokens": {"whiskers": 3}, "category": "cats"})
    copy = upload(
        client, "/classifiers", client.get(f"{pets}/export?format=sortwell").data, "copy.sortwell"
    ).location
    assert client.get(f"{copy}/settings").json == client.get(f"{pets}/settings").json
    assert counts(client, copy) == counts(client, pets)
    assert ranking(client, copy, "whiskers of a puppy") == ranking(client, pets, "whiskers of a puppy")


@pytest.mark.parametrize(
    ("purpose", "sheet", "said"),
    [
        *((purpose, "text,category\n", "There are no rows") for purpose in ("teach", "sort", "test")),
        ("teach", "text,category\n,cats\n", "None of the rows can be read"),
    ],
)
def test_a_preview_with_nothing_to_use_says_so(client, pets, purpose, sheet, said):
    page = {"Accept": "text/html"}
    html = client.get(
        upload(client, f"{pets}/uploads", sheet, headers=page, purpose=purpose).location, headers=page
    ).text
    assert said in html
    assert "0 rows" not in html
    assert '<button id="confirm"' not in html


def test_an_export_with_no_examples_can_be_confirmed(client, empty):
    page = {"Accept": "text/html"}
    exported = client.get(f"{empty}/export?format=sortwell").data
    html = client.get(
        upload(client, f"{empty}/uploads", exported, "c.sortwell", headers=page).location, headers=page
    ).text
    assert '<button id="confirm">Add its settings and categories' in html
