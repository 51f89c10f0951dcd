"""Imports, corrections, renames, merges, deletes, undo, export and import, in any order."""

import random
from collections import Counter

import pytest

from app.config import Config
from app.service.installation import Installation
from app.stores.memory import MemoryStore
from tests.resilience.support import next_client
from tests.service.undo.reference import Reference
from tests.support.calls import counts, upload

TEXTS = [f"text {number}" for number in range(6)]


class Team:
    """Does each thing to the app and to the reference."""

    def __init__(self, seed):
        self.client = next_client(Installation(Config(store=""), MemoryStore()))
        self.url = self.client.post("/classifiers", json={"id": "c", "algorithm": "linear"}).location
        self.chance, self.expected = random.Random(seed), Reference()
        self.names, self.undo_links = ["a", "b", "c"], {}

    def send(self, method, path, **arguments):
        reply = self.client.open(self.url + path, method=method, **arguments)
        assert reply.status_code < 300, reply.text
        return reply

    def note_change(self):
        self.undo_links[self.expected.changes[-1]] = self.send("GET", "/changes").json[0]["id"]

    def row(self):
        return self.chance.choice(TEXTS), self.chance.choice([*self.names, None])

    def some(self, most):
        """The numbers in the reference, and the ids in the app, of a few documents."""
        pairs = list(zip(sorted(self.expected.docs), self.send("GET", "/documents").json, strict=True))
        chosen = self.chance.sample(pairs, min(self.chance.randint(1, most), len(pairs)))
        return [number for number, _ in chosen], [each["id"] for _, each in chosen]

    def categories(self, count):
        living = sorted(self.expected.living().items())
        return [each for _, each in self.chance.sample(living, count)] if len(living) >= count else []

    def import_rows(self):
        rows = [self.row() for _ in range(self.chance.randint(1, 5))]
        self.send("POST", "/documents", json=[{"text": text, "category": name} for text, name in rows])
        self.expected.take(rows)
        self.note_change()

    def teach(self):
        text, name = self.row()
        self.send("POST", "/documents", json={"text": text, "category": name})
        self.expected.teach(text, name)

    def edit(self):
        for number, id in zip(*self.some(1), strict=True):
            text = self.chance.choice(TEXTS)
            self.send("PUT", f"/documents/{id}", json={"text": text})
            self.expected.edit(number, text)

    def move(self):
        (numbers, ids), name = self.some(3), self.chance.choice(self.names)
        if ids:
            self.send("POST", "/selection", json={"action": "categorise", "ids": ids, "categories": [name]})
            self.expected.move(numbers, name)
            self.note_change()

    def delete(self):
        numbers, ids = self.some(3)
        if ids:
            self.send("POST", "/selection", json={"action": "delete", "ids": ids})
            self.expected.delete(numbers)
            self.note_change()

    def rename(self):
        for category in self.categories(1):
            self.names.append(f"name{len(self.names)}")
            self.send("PUT", f"/categories/{category.name}", json={"id": self.names[-1]})
            self.expected.rename(category, self.names[-1])

    def merge(self):
        if pair := self.categories(2):
            self.send("PUT", f"/categories/{pair[0].name}", json={"id": pair[1].name})
            self.expected.merge(*pair)
            self.note_change()

    def delete_category(self):
        for category in self.categories(1):
            self.send("DELETE", f"/categories/{category.name}")
            self.expected.delete_category(category)
            self.note_change()

    def empty(self):
        self.send("DELETE", "/documents")
        self.expected.empty()
        self.note_change()

    def undo(self):
        if open_changes := [each for each in self.expected.changes if not each.undone]:
            change = self.chance.choice(open_changes)
            self.send("DELETE", f"/changes/{self.undo_links[change]}")
            self.expected.undo(change)

    def export_and_import(self):
        exported = self.send("GET", "/export?format=sortwell").data
        self.url = upload(self.client, "/classifiers", exported, "copy.sortwell").location
        self.expected.moved_elsewhere()

    def check(self):
        listed = [
            (each["text"], (each["category"] or {}).get("id")) for each in self.send("GET", "/documents").json
        ]
        assert listed == self.expected.listing()
        used = Counter(name for _, name in listed)
        assert counts(self.client, self.url) == {name: used[name] for name in self.expected.living()}


WEIGHTS = {
    Team.import_rows: 8,
    Team.undo: 8,
    Team.teach: 3,
    Team.edit: 2,
    Team.move: 2,
    Team.delete: 2,
    Team.rename: 2,
    Team.merge: 2,
    Team.delete_category: 1,
    Team.empty: 0.3,
    Team.export_and_import: 0.7,
}


@pytest.mark.parametrize("seed", range(40))
def test_the_app_agrees_with_the_reference(seed):
    team = Team(seed)
    for step in team.chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=30):
        print(step.__name__, team.expected.listing())
        step(team)
        team.check()


@pytest.mark.parametrize("seed", range(20))
def test_undoing_changes_from_the_last_gives_back_each_earlier_state(seed):
    """With several categories a document, ids, and names that pass from one category to another."""
    team = Team(seed)
    chance, send = team.chance, team.send

    def state():
        return send("GET", "/documents").json, send("GET", "/categories").json

    def row():
        names = chance.sample("abcd", chance.randint(0, 3))
        return {
            "id": chance.choice([None, None, "1", "2"]),
            "text": chance.choice(TEXTS),
            "categories": names,
        }

    states = {}
    for _ in range(12):
        before, journal = state(), send("GET", "/changes").json
        ids, names = ([each["id"] for each in listed] for listed in before)
        match chance.choice(
            ["import", "import", "rename", "rename", "categorise", "delete", "drop", "empty"]
        ):
            case "rename" if names:
                send("PUT", f"/categories/{chance.choice(names)}", json={"id": chance.choice("abcd")})
            case "drop" if names:
                send("DELETE", f"/categories/{chance.choice(names)}")
            case "categorise" | "delete" as action if ids:
                selection = {"ids": chance.choices(ids, k=2), "categories": chance.sample("abcd", 2)}
                send("POST", "/selection", json={"action": action, **selection})
            case "empty":
                send("DELETE", "/documents")
            case _:
                send("POST", "/documents", json=[row() for _ in range(6)])
        if (now := send("GET", "/changes").json) != journal:
            states[now[0]["id"]] = before
    for id, before in reversed(states.items()):
        assert send("DELETE", f"/changes/{id}").json["kept"] == 0
        assert state() == before
