"""Finding, arranging and accepting themes, with toy encoders."""

import pytest

from app.service.classifiers import open_classifier
from app.service.training.material import read_material
from tests.aws.scripts import finished
from tests.support.calls import counts, upload
from tests.support.piles import HTML, TRUTH, texts_of

C = "/classifiers/c"
THEMES = f"{C}/themes"


@pytest.fixture
def themes(hub, client):
    client.post("/classifiers", json={"id": "c"})
    client.post(f"{C}/documents", json=[{"text": text} for text in TRUTH])
    reply = client.post(THEMES)
    assert reply.status_code == 200, reply.json
    return {TRUTH[each["examples"][0]]: each for each in reply.json["themes"]}


def sizes(reply):
    assert reply.status_code == 200, reply.json
    return {each["name"]: each["size"] for each in reply.json["themes"]}


def rename(client, theme, name):
    return client.put(f"{THEMES}/{theme['id']}", json={"name": name})


def answer(client, text, at=C):
    return client.post(f"{at}/classify", json={"text": text}).json["ranking"][0]["id"]


def test_themes_are_found_kept_and_listed_with_their_documents(client, themes):
    assert client.get(THEMES).json["themes"] == list(themes.values())
    members = client.get(f"{THEMES}/{themes['cats']['id']}/documents").json
    assert {each["text"] for each in members} == {text for text, kind in TRUTH.items() if kind == "cats"}


def test_another_count_needs_no_encoder_and_gives_what_a_search_would(client, themes, monkeypatch):
    monkeypatch.setattr("app.service.encoders.Encoders.encode", None)
    moved = sizes(client.put(THEMES, json={"count": 7}))
    assert len(moved) == 7
    assert sizes(client.post(THEMES, json={"count": 7})) == moved  # from the stored vectors


def test_edits_outlast_a_change_of_count(client, themes):
    rename(client, themes["cats"], "Felines")
    client.put(f"{THEMES}/{themes[None]['id']}", json={"dropped": True})
    reply = client.put(THEMES, json={"count": 5})
    assert (len(sizes(reply)), sizes(reply)["Felines"]) == (5, themes["cats"]["size"])
    assert [each["id"] for each in reply.json["dropped"]] == [themes[None]["id"]]
    assert rename(client, themes["dogs"], "Out of date").status_code == 404
    assert themes["cats"]["name"] in sizes(rename(client, themes["cats"], " "))


def test_a_split_takes_back_a_merge(client, themes):
    before = sizes(rename(client, themes["dogs"], "Pets"))
    assert rename(client, themes["cats"], "pets").status_code == 409
    merged = client.post(f"{THEMES}/merge", json={"ids": [themes["cats"]["id"], themes["dogs"]["id"]]})
    assert sizes(merged)["Pets"] == themes["cats"]["size"] + themes["dogs"]["size"]
    assert sizes(client.post(f"{THEMES}/{merged.json['themes'][0]['id']}/split")) == before
    halves = sizes(client.post(f"{THEMES}/{themes['dogs']['id']}/split"))
    assert (len(halves), sum(halves.values())) == (4, len(TRUTH))


def test_accepted_themes_sort_the_pile_whatever_their_names_and_label_nothing(client, themes):
    codes = dict(zip(themes, ("A1", "B2", "C3"), strict=True))
    for kind, code in codes.items():
        rename(client, themes[kind], code)
    accepted = client.post(f"{THEMES}/accept")
    assert counts(client, C) == dict.fromkeys(accepted.json["categories"], 0)
    assert [answer(client, text) for text in list(TRUTH)[:12]] == [codes[kind] for kind in TRUTH.values()][
        :12
    ]
    assert client.post(f"{THEMES}/accept").json == accepted.json
    assert client.delete(accepted.headers["Link"].partition(">")[0][1:]).status_code == 200
    assert counts(client, C) == {}


def test_typical_texts_follow_renames_merges_exports_and_deletions(client, themes, installation):
    def typical(id="c"):
        found = read_material(open_classifier(installation.catalog, id))[1].typical
        return {name: {TRUTH[text] for text in texts} for name, texts in found.items()}

    client.post(f"{THEMES}/accept")
    for kind, name in (("cats", "Pets"), ("dogs", "Pets"), (None, "Work")):
        client.put(f"{C}/categories/{themes[kind]['name']}", json={"id": name})
    assert typical() == {"Pets": {"cats", "dogs"}, "Work": {None}}

    client.post("/classifiers", json={"id": "copy"})
    upload(
        client, "/classifiers/copy/documents", client.get(f"{C}/export?format=sortwell").data, "c.sortwell"
    )
    assert typical("copy") == typical()

    cats = [each["id"] for each in client.get(f"{THEMES}/{themes['cats']['id']}/documents").json]
    client.post(f"{C}/selection", json={"action": "delete", "ids": cats})
    assert typical()["Pets"] == {"dogs"}
    for headers in ({}, HTML):
        assert (
            "kitten"
            not in client.get(THEMES, headers=headers).text.partition("theme-list")[2 * bool(headers)]
        )


def test_nothing_that_is_stored_for_themes_holds_a_word(client, themes, installation):
    store = installation.catalog.store
    stored = b"".join(store.get(entry.key) for entry in store.list("tmp/"))
    assert b"leaves" in stored
    assert not any(
        word.encode() in stored for theme in themes.values() for word in theme["words"] if len(word) > 4
    )


def test_what_is_new_comes_from_the_texts_that_fit_no_category(client, pile, hub):
    assert len(sizes(client.post(THEMES, json={"count": 3}))) == 3
    found = client.post(THEMES, json={"among": "unmatched"}).json
    assert {TRUTH[text] for each in found["themes"] for text in each["examples"]} == {None}
    assert found["texts"] == list(TRUTH.values()).count(None)


def test_long_work_is_a_job_whose_result_is_the_themes(client, themes, monkeypatch):
    monkeypatch.setattr("app.web.views.jobs._SCRIPT_WAIT_SECONDS", 0)
    client.post(f"{C}/documents", json=[{"text": text} for text in texts_of(900, seed=3)])
    reply = client.post(THEMES, json={"count": 4})
    assert (reply.status_code, reply.json["kind"]) == (202, "themes")
    result = finished(lambda method, url: client.get(url), reply.location)
    assert (len(result["themes"]), result) == (4, client.get(THEMES).json)


def test_text_stays_text_on_the_pages(client, themes):
    client.post(f"{C}/documents", json=[f"<script>alert( a b c d e f g h {n} )</script>" for n in range(30)])
    found = client.post(THEMES, json={"count": 4}).json["themes"]
    [hostile, *_] = (each for each in found if "<script>" in each["examples"][0])
    rename(client, hostile, '"><script>')
    for url in (THEMES, f"{THEMES}/{hostile['id']}/documents"):
        page = client.get(url, headers=HTML).text
        assert "&lt;script&gt;alert" in page
        assert "<script>" not in page


def test_a_small_pile_and_bad_requests_get_plain_messages(client, pets):
    assert "too few texts to find themes" in client.post(THEMES).json["detail"]
    assert "It takes at least 20" in client.get(THEMES, headers=HTML).text
    assert client.get(THEMES).status_code == client.post(f"{THEMES}/accept").status_code == 404
    assert "count" in client.post(THEMES, json={"count": 0}).json["detail"]


def test_accepting_leads_a_browser_to_the_results(client, themes):
    assert client.post(f"{THEMES}/accept", headers=HTML).location == f"{C}/results"


def test_renaming_or_merging_accepted_themes_does_so_to_their_categories(client, themes):
    client.post(f"{THEMES}/accept")
    cats, dogs, rest = (themes[kind] for kind in ("cats", "dogs", None))
    client.post(f"{C}/documents", json={"text": "a barking dog", "category": dogs["name"]})
    renamed = {each["id"]: each for each in rename(client, cats, "Felines").json["themes"]}
    assert renamed[cats["id"]]["holds"] == [cats["name"]]
    client.post(f"{THEMES}/accept")
    assert counts(client, C) == {"Felines": 0, dogs["name"]: 1, rest["name"]: 0}

    client.post(f"{THEMES}/merge", json={"ids": [cats["id"], dogs["id"]]})
    merged = client.post(f"{THEMES}/accept")
    assert counts(client, C) == {"Felines": 1, rest["name"]: 0}
    assert sorted(merged.json["categories"]) == sorted(["Felines", rest["name"]])
    for change in client.get(f"{C}/changes").json:
        if change["kind"] == "merge":
            client.delete(change["href"])
    assert counts(client, C) == {"Felines": 0, dogs["name"]: 1, rest["name"]: 0}


def test_a_theme_follows_its_category_and_no_other_cut_makes_it_twice(client, themes):
    rename(client, themes["cats"], "Cats")
    client.post(f"{THEMES}/accept")
    client.put(f"{C}/categories/Cats", json={"id": "Felines"})
    before = counts(client, C)
    assert sizes(client.get(THEMES)).keys() == before.keys()
    for count in (3, 2):
        client.post(THEMES, json={"count": count})
        assert sorted(client.post(f"{THEMES}/accept").json["categories"]) == sorted(before)
        assert counts(client, C) == before


def test_looking_again_keeps_what_was_typed_and_dropped(client, themes):
    rename(client, themes["cats"], "Felines")
    client.put(f"{THEMES}/{themes[None]['id']}", json={"dropped": True})
    client.post(f"{C}/documents", json=[f"new {text}" for text in texts_of(20, seed=5, kinds=("cats",))])
    assert 'name="keep_edits"' in client.get(THEMES, headers=HTML).text
    again = client.post(THEMES, json={"keep_edits": True})
    assert sizes(again)["Felines"] > themes["cats"]["size"]
    assert [each["size"] for each in again.json["dropped"]] == [themes[None]["size"]]
    assert "Felines" not in sizes(client.post(THEMES))
