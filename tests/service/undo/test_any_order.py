"""Imports, corrections, renames, merges, deletes, undo, redo, export and import, in any order."""

import random
from collections import Counter

import pytest

from app.config import Config
from app.repository.corpus import Corpus
from app.repository.files import RowTexts
from app.service.installation import Installation
from app.stores.memory import MemoryStore
from tests.resilience.support import next_client
from tests.service.undo.reference import Reference
from tests.support.calls import counts, upload
from tests.support.missing import sized

TEXTS = [f"text {number}" for number in range(6)]


class Team:
    """Does each thing to the app and to the reference."""

    def __init__(self, seed):
        self.installation = Installation(Config(store=""), MemoryStore())
        self.client = next_client(self.installation)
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

    def correct_and_undo(self, chance):
        """The reference is not told, so all that follows must go as if this had not happened."""
        text, name = chance.choice(TEXTS), chance.choice([*self.expected.living(), "a typo"])
        reply = self.send("POST", "/corrections", json={"text": text, "category": name})
        assert self.client.delete(reply.headers["Link"][1:].partition(">")[0]).status_code == 200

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
        """Of one that has only examples. A row's text would stay, which the reference does not follow."""
        for category in self.categories(1):
            classifier = self.installation.catalog.read(self.url.rpartition("/")[2])
            rows, identity = RowTexts(classifier), classifier.head.taxonomy.find(category.name)
            documents = Corpus(classifier).documents(lambda label, wanted=identity: wanted in label)
            if any(rows.in_files(each) or rows.has_own(each) for each in documents):
                return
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
            self.undo_within_bounds(self.undo_links[change])
            self.expected.undo(change)

    def undo_within_bounds(self, id):
        """It takes no more than its entry said."""
        said, before = self.send("GET", f"/changes/{id}").json, self.by_id()
        reply = self.send("DELETE", f"/changes/{id}").json
        after = self.by_id()
        assert len(before.keys() - after.keys()) <= said["removes"]
        if said["kind"] == "import":
            assert sum(after.get(id, each) != each for id, each in before.items()) <= said["resets"]
        return reply

    def by_id(self):
        return {each["id"]: each for each in self.send("GET", "/documents").json}

    def undo_and_redo(self):
        """The reference is not told, so all that follows must go as if this had not happened."""
        open_changes = [self.undo_links[each] for each in self.expected.changes if not each.undone]
        chosen = self.chance.sample(open_changes, min(self.chance.randint(1, 3), len(open_changes)))
        for redo in reversed([self.undo_within_bounds(id)["redo"] for id in chosen]):
            assert self.client.delete(redo).json["undone"] is False

    def toggle(self):
        """Undo or redo any change, which the reference cannot follow."""
        for change in self.chance.sample(listed := self.send("GET", "/changes").json, min(len(listed), 1)):
            reply = self.client.delete(change["redo"] or change["href"])
            assert reply.status_code in ((200, 409) if change["kind"] in ("rename", "merge") else (200,))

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
    Team.undo_and_redo: 4,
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


@pytest.mark.parametrize("seed", range(sized(15, 40)))
def test_the_app_agrees_with_the_reference(seed):
    team, slips = Team(seed), random.Random(seed)
    for step in team.chance.choices(list(WEIGHTS), list(WEIGHTS.values()), k=30):
        print(step.__name__, team.expected.listing())
        step(team)
        if slips.random() < 0.3:
            team.correct_and_undo(slips)
        team.check()


@pytest.mark.parametrize("seed", range(sized(6, 20)))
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
    for _ in range(2):
        redos = []
        for id, before in reversed(states.items()):
            after, undone = state(), send("DELETE", f"/changes/{id}").json
            assert (undone["kept"], state()) == (0, before)
            redos.append((undone["redo"], after))
        for redo, after in reversed(redos):
            assert (team.client.delete(redo).json["kept"], state()) == (0, after)


@pytest.mark.parametrize("seed", range(sized(6, 20)))
def test_undoing_and_redoing_in_any_order_keeps_later_work_and_true_counts(seed):
    team, own = Team(seed), set()
    steps = [Team.import_rows, Team.move, Team.delete, Team.rename, Team.merge, Team.delete_category]
    for step in [Team.import_rows, *team.chance.choices(steps, [4, 1, 1, 1, 1, 1], k=8)]:
        step(team)
    for number in range(25):
        team.toggle()
        if team.chance.random() < 0.2:
            own.add(text := f"typed {number}")
            team.send("POST", "/documents", json={"text": text, "category": team.chance.choice(team.names)})
        documents = team.send("GET", "/documents").json
        assert own <= {each["text"] for each in documents}
        assert (
            len({each["id"] for each in documents})
            == len(documents)
            == team.send("GET", "").json["documents"]
        )
        used = Counter(link["id"] for each in documents for link in each["categories"])
        assert +Counter(counts(team.client, team.url)) == used
