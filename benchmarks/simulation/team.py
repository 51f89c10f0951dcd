"""What a team does with a classifier, through the app's routes, and what is then true of its rows."""

import io
import random
from collections.abc import Callable
from typing import Any

from werkzeug.test import TestResponse

from app.config import Config
from app.service.installation import Installation
from app.stores.memory import MemoryStore
from app.web.application import build_app

from .world import GROUPS, KINDS, Row, World, group_of

_FIRST_EXAMPLES = 6  # of each category
_MOST_FILES = 3


class Team:
    def __init__(self, seed: int, rows: int, *, several: bool, tone: bool = False) -> None:
        self.chance, self._rows, self._tone = random.Random(seed), rows, tone
        self.world = World(self.chance, several)
        self.client = build_app(Installation(Config(store=""), MemoryStore())).test_client()
        settings = {"id": "c", "algorithm": "linear", "multi_label": several, "tone": tone}
        self.url = self.client.post("/classifiers", json=settings).location
        self.files: dict[str, list[Row]] = {}  # by the path of each kept file
        self.sorted: dict[str, list[Row]] = {}  # by the path of each job
        self.posted: list[Row] = []
        self._keys: dict[str, dict[str, str]] = {}  # by a coder's name, the header with their key
        self._undos: list[tuple[str, Callable[[], None]]] = []  # each with what it does to the truth
        self._checks: list[str] = []
        for name in self.world.names:
            self._teach(name, _FIRST_EXAMPLES)

    @property
    def rows(self) -> list[Row]:
        return [*self.posted, *(row for rows in self.files.values() for row in rows)]

    def send(self, method: str, path: str, **arguments: Any) -> TestResponse:
        reply = self.client.open(path if "//" in path else self.url + path, method=method, **arguments)
        assert reply.status_code < 300, (method, path, reply.text)
        return reply

    def get(self, path: str, **query: Any) -> Any:
        return self.send("GET", path, query_string=query).json

    def key_of(self, name: str) -> dict[str, str]:
        if name not in self._keys:
            key = self.send("POST", "/keys", json={"scope": "teach", "name": name}).get_json()["key"]
            self._keys[name] = {"Authorization": f"Bearer {key}"}
        return self._keys[name]

    # Rows.

    def add_file(self) -> None:
        if len(self.files) < _MOST_FILES:
            rows = self._new_rows()
            self.files[f"/files/{self._upload('/files', rows).get_json()['id']}"] = rows

    def add_a_file_again(self) -> None:
        """In another order, and with one more column."""
        for path in self._some(self.files):
            self.chance.shuffle(self.files[path])
            assert self._upload("/files", self.files[path], note="again").get_json()["href"].endswith(path)

    def delete_file(self) -> None:
        for path in self._some(self.files) if len(self.files) > 1 else ():
            rows = self.files.pop(path)
            self._undoable(self.send("DELETE", path), lambda: self.files.update({path: rows}))  # noqa: B023

    def post_rows(self) -> None:
        rows = [Row(each.text, None) for each in self._new_rows()[: self.chance.choice([5, 100])]]
        self.send("POST", "/documents", json=[each.text for each in rows])
        self.send("POST", "/documents", json={"text": rows[0].text})
        self.posted += [*rows, rows[0]]

    def sort_file(self) -> None:
        rows = self._new_rows()
        reply = self._upload("/classify", rows, headers={"Accept": "text/html"})
        self.sorted = {reply.location.removeprefix("/classifiers/c"): rows}

    # Labels.

    def check(self) -> None:
        """It is often left unfinished."""
        kind, _, id = self.chance.choice(["/", *self.files, *self.sorted])[1:].partition("/")
        wanted = {"size": 120, "seed": self.chance.getrandbits(32)} | ({kind[:-1]: id} if id else {})
        reply = self.client.post(f"{self.url}/checks", json=wanted)
        if reply.status_code != 409:  # all is labelled
            self._checks.append(reply.get_json()["href"])
            self._answer(
                self._checks[-1], reply.get_json()["documents"][: self.chance.choice([10, 30, 60, 120])]
            )

    def go_on_with_a_check(self) -> None:
        for check in self._some(self._checks):
            self._answer(check, [each for each in self.get(check)["documents"] if each["open"]][:30])

    def look_over_checks(self) -> None:
        for check in self._checks:
            self._answer(check, [each for each in self.get(check)["documents"] if each["outdated"]])

    def correct_a_bar(self) -> None:
        """Only the wrong texts, so that these labels are as unlike a random sample as can be."""
        self._label_in_a_bar(lambda row: sorted(row["categories"]) != self.world.truth(row["text"]))

    def confirm_a_bar(self) -> None:
        self._label_in_a_bar(lambda row: sorted(row["categories"]) == self.world.truth(row["text"]))

    # Categories.

    def add_category(self) -> None:
        for kind in self._some([kind for kind in KINDS if not self.world.categories.get(kind)]):
            name = self.world.categories[kind] = f"{kind} {len(self.world.kinds_of)}"
            self.send("POST", "/categories", json={"id": name})
            self._teach(kind, self.chance.choice([0, 4]))
            self._undos.clear()  # an earlier undo could bring back a second category for this kind

    def merge(self) -> None:
        if len(self.world.names) > 3:
            source, target = self.chance.sample(self.world.names, 2)
            self._recategorise(source, target, self.send("PUT", f"/categories/{source}", json={"id": target}))

    def regroup(self) -> None:
        """Two categories go into one group, or out of theirs."""
        group = self.chance.choice([*GROUPS, *GROUPS, ""])
        for name in self.chance.sample(self.world.names, 2):
            if group_of(name) != group:
                reply = self.send("PUT", f"/categories/{name}", json={"group": group})
                self._recategorise(name, reply.get_json()["id"], reply)

    def delete_category(self) -> None:
        if len(self.world.names) > 3:
            name = self.chance.choice(self.world.names)
            self._recategorise(name, None, self.send("DELETE", f"/categories/{name}"))

    def undo(self) -> None:
        if self._undos:
            link, take_back = self._undos.pop()
            self.send("DELETE", link)
            take_back()

    # What answers.

    def pin(self) -> None:
        self.send("PUT", "/pin", json={"model": self.send("POST", "/train").get_json()["model"]})

    def unpin(self) -> None:
        self.send("DELETE", "/pin")

    def add_rule(self) -> None:
        """As often wrong as right."""
        word = self.chance.choice(self.rows).text.split()[0]
        self.client.post(
            f"{self.url}/rules", json={"contains": word, "category": self.chance.choice(self.world.names)}
        )

    def _some(self, choices: Any) -> list[Any]:
        return self.chance.sample(list(choices), min(len(choices), 1))

    def _new_rows(self) -> list[Row]:
        return self.world.rows(self._rows, [each.text for each in self.rows])

    def _upload(self, path: str, rows: list[Row], note: str = "", **arguments: Any) -> TestResponse:
        lines = [
            f"text,sent{note and ',note'}",
            *(f"{text},{month}-15{note and ',x'}" for text, month in rows),
        ]
        file = io.BytesIO("\n".join(lines).encode()), "rows.csv"
        form = {"file": file, "text_column": "text", "category_column": ""}
        reply = self.client.post(self.url + path, data=form, **arguments)
        assert reply.status_code < 400, reply.text
        return reply

    def _teach(self, kind: str, count: int) -> None:
        for text in (self.world.text(kind) for _ in range(count)):
            self.send("POST", "/documents", json={"text": text, "categories": self.world.truth(text)})

    def _answer(self, check: str, documents: list[dict[str, Any]]) -> None:
        self.send("PUT", check, json={"answers": list(map(self._true_answer, documents))})

    def _true_answer(self, document: dict[str, Any]) -> dict[str, Any]:
        names, tone = self.world.truth(document["text"]), self.world.tone(document["text"])
        tones = {"tones": dict.fromkeys(names, tone)} if self._tone else {}
        return {"id": document["id"], "categories": names} | tones

    def _label_in_a_bar(self, is_chosen: Callable[[dict[str, Any]], bool]) -> None:
        category = self.chance.choice([*self.world.names, "(none)"])
        rows = self.get("/results/texts", category=category, limit=self.chance.choice([30, 1000]))
        answers = [self._true_answer(row) for row in rows if is_chosen(row)]
        assert self.send("PUT", "/review", json={"answers": answers}).get_json()["refused"] == []

    def _recategorise(self, name: str, successor: str | None, reply: TestResponse) -> None:
        before = dict(self.world.categories)
        self.world.categories.update({kind: successor for kind, each in before.items() if each == name})
        self._undoable(reply, lambda: self.world.categories.update(before))

    def _undoable(self, reply: TestResponse, take_back: Callable[[], None]) -> None:
        self._undos.append((reply.headers["Link"][1:].partition(">")[0], take_back))
