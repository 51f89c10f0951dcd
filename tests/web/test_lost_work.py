"""Nothing that a person did is lost: to an undo, a rename, an old tab or an old file."""

import gzip
import re
import time

import pytest

from app.records.limits import DAY
from app.service.imports.intake import Intake
from tests.support.calls import all_documents, counts, ranking, upload

FILE = "text,label\nthe cat purrs,cats\nthe dog barks,dogs\nthe fish swims,fish\n"
PAGE = {"HX-Request": "true"}


def find(client, classifier, words):
    return client.get(f"{classifier}/documents?q={words}").json[0]["href"]


def rename(client, classifier, old, new):
    reply = client.put(f"{classifier}/categories/{old}", json={"id": new})
    assert reply.status_code == 200, reply.text
    return reply


def swap(client, classifier):
    for old, new in [("cats", "spare"), ("dogs", "cats"), ("spare", "dogs")]:
        rename(client, classifier, old, new)


def undo_link(reply):
    return re.fullmatch(r'<(.*)>; rel="undo"', reply.headers["Link"])[1]


def moved(client, classifier):
    exported = client.get(f"{classifier}/export?format=sortwell").data
    return upload(client, "/classifiers", exported, "copy.sortwell").location


@pytest.fixture
def meanwhile(monkeypatch):
    """Has something done once, after an import has read its rows and before it commits."""
    waiting, finish = [], Intake.finish

    def interrupted(intake):
        if waiting:
            waiting.pop()()
        return finish(intake)

    monkeypatch.setattr(Intake, "finish", interrupted)
    return waiting.append


class TestUndoingAnImport:
    def test_rows_that_a_later_import_also_has_stay_until_that_is_undone(self, client, empty):
        first = upload(client, f"{empty}/documents", FILE).location
        second = upload(client, f"{empty}/documents", "text,label\nthe cat purrs,cats\n").location
        assert client.delete(first).json["kept"] == 1
        assert (all_documents(client, empty), counts(client, empty)) == (
            [("the cat purrs", ["cats"])],
            {"cats": 1},
        )
        client.delete(second)
        assert (all_documents(client, empty), counts(client, empty)) == ([], {})

    def test_work_by_hand_stays_and_the_page_says_so(self, client, empty):
        location = upload(client, f"{empty}/documents", FILE + "the bird sings,birds\n").location
        client.put(find(client, empty, "cat"), json={"category": "dogs"})
        client.put(find(client, empty, "dog"), json={"text": "the dog howls"})
        client.post(f"{empty}/documents", json={"text": "the fish swims", "category": "fish"})
        assert "3 texts were kept" in client.delete(location, headers=PAGE).text
        assert "3 texts were kept" in client.get(location, headers=PAGE).text
        kept = [("the cat purrs", ["dogs"]), ("the dog howls", ["dogs"]), ("the fish swims", ["fish"])]
        assert all_documents(client, empty) == kept

    def test_an_import_that_is_running_meanwhile_is_whole(self, client, empty, meanwhile):
        first = upload(client, f"{empty}/documents", FILE).location
        client.post(f"{empty}/documents", json={"text": "another cat", "category": "cats"})
        client.post(
            f"{empty}/documents",
            json=[{"text": f"more {name}", "category": name} for name in ("dogs", "fish")],
        )
        meanwhile(lambda: client.delete(first))
        assert (
            upload(client, f"{empty}/documents", "text,label\nthe cat purrs,cats\nthe cow moos,cows\n").json[
                "added"
            ]
            == 2
        )
        assert counts(client, empty) == {"cats": 2, "dogs": 1, "fish": 1, "cows": 1}


def test_imports_that_run_together_share_their_new_categories(client, empty, meanwhile):
    meanwhile(lambda: upload(client, f"{empty}/documents", "text,label\nthe cow moos,cows\nmeow meow,cats\n"))
    assert upload(client, f"{empty}/documents", FILE).json["added"] == 3
    assert counts(client, empty) == {"cats": 2, "cows": 1, "dogs": 1, "fish": 1}


class TestFormerNames:
    @pytest.mark.parametrize("new", ["felines", "fish"], ids=["renamed", "merged"])
    @pytest.mark.parametrize("elsewhere", [False, True])
    def test_an_old_file_doubles_no_corrected_row(self, client, empty, new, elsewhere):
        upload(client, f"{empty}/documents", FILE)
        client.put(find(client, empty, "cat"), json={"category": "dogs"})
        client.put(find(client, empty, "barks"), json={"text": "the dog howls"})
        rename(client, empty, "cats", new)
        classifier = moved(client, empty) if elsewhere else empty
        assert upload(client, f"{classifier}/documents", FILE).json["added"] == 0

    def test_nor_does_it_after_two_names_are_swapped(self, client, empty):
        upload(client, f"{empty}/documents", FILE)
        swap(client, empty)
        assert upload(client, f"{empty}/documents", FILE).json["added"] == 0

    @pytest.mark.parametrize("locked", [False, True])
    @pytest.mark.parametrize("new", ["felines", "pets"], ids=["renamed", "merged"])
    def test_every_way_to_name_a_category_follows(self, client, pets, meanwhile, new, locked):
        client.post(f"{pets}/categories", json={"id": "pets"})
        client.put(pets, json={"locked": locked})
        meanwhile(lambda: rename(client, pets, "cats", new))
        upload(client, f"{pets}/documents", "text,label\nwhiskers,cats\n")
        client.post(f"{pets}/documents", json={"text": "meow", "category": "CATS"})
        client.post(f"{pets}/documents", json=[{"text": "purr", "category": "cats"}])
        client.post(f"{pets}/categories/cats/documents", json={"text": "hiss"})
        client.put(f"{pets}/documents/p4", data={"category": "cats"}, headers=PAGE)
        client.post(f"{pets}/selection", json={"action": "categorise", "ids": ["p5"], "categories": ["cats"]})
        assert counts(client, pets) == {"pets": 0, "dogs": 2, new: 10}
        tests = [{"text": "the kitten purrs and meows", "category": "cats"}] * 30
        assert client.post(f"{pets}/evaluate", json=tests).json["accuracy"] == 1

    def test_a_lock_holds_for_an_import_that_is_running(self, client, pets, meanwhile):
        meanwhile(lambda: client.put(pets, json={"locked": True}))
        assert upload(client, f"{pets}/documents", FILE).json["skipped"] == 1
        assert "fish" not in counts(client, pets)

    def test_a_former_name_deletes_nothing_and_can_be_given_anew(self, client, pets):
        rename(client, pets, "cats", "dogs")
        assert "now “dogs”" in client.delete(f"{pets}/categories/cats").json["detail"]
        client.post(f"{pets}/categories", json={"id": "cats"})
        client.post(f"{pets}/documents", json={"text": "meow", "category": "cats"})
        assert counts(client, pets) == {"cats": 1, "dogs": 8}

    def test_a_files_merges_are_followed_to_their_end(self, client, empty):
        upload(
            client, f"{empty}/documents", FILE, merge=["cats", "dogs", "fish"], into=["dogs", "fish", "fish"]
        )
        assert counts(client, empty) == {"fish": 3}


class TestAnOlderTab:
    def form(self, client, url):
        page = client.get(url, headers=PAGE).text
        version = re.search(r'name="version" value="(.*?)"', page)[1]
        return {"version": version, "text": "the cat purrs on the sofa", "categories": "cats"}

    def test_a_new_text_and_a_new_category_both_stand(self, client, pets):
        url = f"{pets}/documents/p0"
        for first, second in [
            ({"text": "newer"}, {"categories": "dogs"}),
            ({"categories": "dogs"}, {"text": "newer"}),
        ]:
            client.put(url, json={"text": "the cat purrs on the sofa", "category": "cats"})
            shown = self.form(client, url)
            assert [
                client.put(url, data=shown | each, headers=PAGE).status_code for each in (first, second)
            ] == [200] * 2
            assert all_documents(client, pets)[0] == ("newer", ["dogs"])

    def test_two_new_texts_are_put_to_the_person(self, client, pets):
        url = f"{pets}/documents/p0"
        mine = self.form(client, url) | {"text": "mine"}
        client.put(url, json={"text": "theirs", "category": "dogs"})
        refused = client.put(url, data=mine)
        assert (refused.status_code, refused.json["stored"]["text"], refused.json["sent"]["text"]) == (
            412,
            "theirs",
            "mine",
        )
        client.put(url, data=mine | {"version": refused.json["version"]})
        assert all_documents(client, pets)[0] == ("mine", ["dogs"])

    def test_a_script_may_send_if_match(self, client, pets):
        url = f"{pets}/documents/p0"
        fetched = {"If-Match": client.get(url).headers["ETag"]}
        statuses = [
            client.put(url, json={"text": text}, headers=fetched).status_code for text in ("one", "two")
        ]
        assert (statuses, client.get(url).json["text"]) == ([200, 412], "one")

    def test_it_cannot_label_with_a_name_that_means_another_category_now(self, client, pets):
        def tab():
            return PAGE | {
                "Sortwell-Revision": re.search(r'data-revision="(\d+)"', client.get(pets, headers=PAGE).text)[
                    1
                ]
            }

        old = tab()
        swap(client, pets)
        replies = [
            client.put(f"{pets}/documents/p0", data={"category": "cats"}, headers=each)
            for each in (old, tab())
        ]
        assert [reply.status_code for reply in replies] == [412, 200]


class TestChangesOfMany:
    def test_a_merge_leaves_one_document_and_its_undoing_both(self, client, pets):
        client.post(f"{pets}/documents", json=[{"text": "the cat purrs on the sofa", "category": "dogs"}])
        before = all_documents(client, pets)
        link = undo_link(rename(client, pets, "cats", "dogs"))
        assert counts(client, pets) == {"dogs": 8}
        client.delete(link)
        assert all_documents(client, pets) == before

    @pytest.mark.parametrize(
        ("kind", "method", "path", "body"),
        [
            ("rename", "PUT", "categories/cats", {"id": "felines"}),
            ("merge", "PUT", "categories/cats", {"id": "dogs"}),
            (
                "move",
                "POST",
                "selection",
                {"action": "categorise", "ids": ["p0", "p5"], "categories": ["new"]},
            ),
            ("delete", "POST", "selection", {"action": "delete", "ids": ["p0", "p5"]}),
            ("delete_category", "DELETE", "categories/cats", None),
            ("empty", "DELETE", "documents", None),
        ],
    )
    def test_each_is_listed_and_undone_also_after_a_clean_up(self, client, pets, kind, method, path, body):
        def state():
            shown = [client.get(f"{pets}/{each}").json for each in ("documents", "categories")]
            return shown, client.get(pets).json["state"], ranking(client, pets, "a cat purrs")

        client.put(f"{pets}/categories/cats", json={"description": "Small, and they purr."})
        client.put(f"{pets}/pin", json={"model": client.post(f"{pets}/train").json["model"]})
        before = state()
        link = undo_link(client.open(f"{pets}/{path}", method=method, json=body))
        for days in (1, 2, 3):
            client.application.extensions["sortwell"].sweep(time.time() + days * DAY)
        listed = client.get(f"{pets}/changes").json[0]
        assert (listed["href"], listed["kind"], listed["undone"]) == (link, kind, False)
        assert f"changes/{listed['id']}" in client.get(f"{pets}/documents", headers=PAGE).text
        assert [client.delete(link).status_code for _ in range(2)] == [200, 409]
        assert state() == before

    def test_undoing_a_move_keeps_a_later_text_and_a_later_category(self, client, pets):
        move = {"action": "categorise", "ids": ["p0", "p1"], "categories": ["dogs"]}
        link = undo_link(client.post(f"{pets}/selection", json=move))
        client.put(f"{pets}/documents/p0", json={"text": "edited"})
        client.put(f"{pets}/documents/p1", json={"category": "mice"})
        assert client.delete(link).json["kept"] == 2
        assert all_documents(client, pets)[:2] == [
            ("edited", ["cats"]),
            ("my kitten chases a mouse", ["mice"]),
        ]


class TestModels:
    def pin(self, client, pets):
        client.put(f"{pets}/pin", json={"model": client.post(f"{pets}/train").json["model"]})

    def test_a_pinned_model_follows_categories_whose_names_are_swapped(self, client, pets):
        self.pin(client, pets)
        swap(client, pets)
        for classifier in (pets, moved(client, pets)):
            assert ranking(client, classifier, "the kitten purrs")[0]["id"] == "dogs"
            tests = [{"text": "the kitten purrs", "category": "dogs"}] * 30
            assert client.post(f"{classifier}/evaluate", json=tests).json["accuracy"] == 1

    def test_a_pinned_model_is_right_with_either_of_two_merged_categories(self, client, pets):
        client.post(f"{pets}/documents", json={"text": "the goldfish swims", "category": "fish"})
        self.pin(client, pets)
        rename(client, pets, "cats", "dogs")
        tests = [{"text": text, "category": "dogs"} for text in ("the kitten purrs", "the puppy barks")] * 15
        assert client.post(f"{pets}/evaluate", json=tests).json["accuracy"] == 1

    def test_the_model_from_before_a_run_of_labels_stays_in_the_history(self, client, pets):
        good = client.post(f"{pets}/train").json["model"]
        for number in range(25):
            client.post(f"{pets}/documents", json={"text": f"the cat purrs {number}", "category": "dogs"})
            client.post(f"{pets}/train")
        history = [each["number"] for each in client.get(f"{pets}/models").json]
        assert (len(history), history[:2], history[-1]) == (10, [good + 25, good + 24], good)


class TestAnExportedClassifier:
    def test_it_carries_descriptions_remembered_choices_and_details(self, client, empty):
        upload(client, f"{empty}/documents", FILE, merge="cats", into="dogs", ignore="fish")
        client.post(f"{empty}/categories", json={"id": "birds", "description": "They fly."})
        client.put(find(client, empty, "cat"), json={"category": "birds"})
        copy = moved(client, empty)
        assert client.get(f"{copy}/categories/birds").json["description"] == "They fly."
        summary = upload(client, f"{copy}/documents", FILE).json
        assert (summary["added"], summary["skipped"]) == (0, 1)
        exports = [
            gzip.decompress(client.get(f"{each}/export?format=sortwell").data) for each in (empty, copy)
        ]
        assert exports[0].splitlines()[1:] == exports[1].splitlines()[1:]
        assert b'"checked":true' in exports[1]

    def test_its_settings_need_a_key_that_can_manage(self, client, pets):
        exported = client.get(f"{pets}/export?format=sortwell").data
        other = client.post("/classifiers", json={"id": "other"}).location
        for scope, status, algorithm in [("teach", 403, "auto"), ("manage", 201, "linear")]:
            key = {
                "Authorization": f"Bearer {client.post(f'{other}/keys', json={'scope': scope}).json['key']}"
            }
            assert upload(client, f"{other}/documents", exported, "c.sortwell", key).status_code == status
            assert client.get(f"{other}/settings").json["algorithm"] == algorithm


def test_a_description_is_kept_limited_and_noticed_by_the_model(client, pets):
    client.post(f"{pets}/train")
    assert (
        client.put(f"{pets}/categories/cats", json={"id": "cats", "description": "They purr."}).json[
            "description"
        ]
        == "They purr."
    )
    assert client.get(f"{pets}/report?wait=0").json["pending"] == 1
    assert rename(client, pets, "cats", "felines").json["description"] == "They purr."
    refused = client.put(f"{pets}/categories/dogs", json={"description": "x" * 1001})
    assert (refused.status_code, "1000 characters" in refused.json["detail"]) == (400, True)
    client.put(f"{pets}/categories/felines", data={"description": ""}, headers=PAGE)
    assert client.get(f"{pets}/categories/felines").json["description"] == ""
