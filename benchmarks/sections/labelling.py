"""How Review keeps up with one fast typist in a real browser, and with eight people at once."""

import shutil
import sys
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from statistics import median
from typing import Any

from playwright.sync_api import sync_playwright

from ..bench import Bench
from ..clients import LOOPBACK, Body, Server, json_body, server
from ..datasets import labels_by_text
from ..interfaces import Api
from ..jsonl import Row
from ..processes import Failed, memory
from ..tables import duration, megabytes, met, print_head, print_heading, print_row
from .speed.meaning import PILE

_KEYS, _KEY_PAUSE = 100, 0.2
_UNSEEN_SECONDS = 0.1
_PEOPLE, _ANSWERS, _ANSWER_PAUSE = 8, 40, 0.5
_DECK, _REFILL_BELOW = 60, 40  # as the page has them
# Notes the seconds from each key to the first frame that has another text.
_STOPWATCH = """() => {
  const shown = () => document.querySelector("[data-part=card]:not([hidden]) [data-part=text]")?.textContent;
  window.waits = [];
  addEventListener("keydown", (event) => {
    const before = shown();
    const look = () => {
      if (shown() && shown() !== before) waits.push((performance.now() - event.timeStamp) / 1000);
      else requestAnimationFrame(look);
    };
    requestAnimationFrame(look);
  }, true);
}"""


@dataclass
class Labeller:
    """One person, who sends the requests that Review's page sends."""

    client: Server
    url: str
    key: str
    labelled: list[str] = field(default_factory=list)
    fetches: list[float] = field(default_factory=list)  # seconds, as are the next
    saves: list[float] = field(default_factory=list)
    faults: int = 0

    def work(self, labels: dict[str, list[str]], answers: int) -> None:
        deck: list[Row] = []
        for _ in range(answers):
            try:
                if len(deck) < _REFILL_BELOW:
                    deck = self._send(self.fetches, "GET", f"/uncategorised?limit={_DECK}&wait=0")
                time.sleep(_ANSWER_PAUSE)
                card = deck.pop(0)
                answer = {"id": card["id"], "categories": labels[card["text"].strip()], "expected": [None]}
                self.labelled.append(card["id"])
                self.faults += len(
                    self._send(self.saves, "PUT", "", json_body({"answers": [answer]}))["refused"]
                )
            except Failed as error:
                print(error, file=sys.stderr)
                self.faults += 1

    def _send(self, times: list[float], method: str, path: str, body: Body | None = None) -> Any:
        start = time.perf_counter()
        reply = self.client.request(
            method, f"{self.url}/review{path}", body, authorization=f"Bearer {self.key}"
        )
        times.append(time.perf_counter() - start)
        return reply.json()


def report(bench: Bench) -> None:
    for name in bench.among([PILE]):
        larger = bench.tenfold(name)
        print_heading(
            "Labelling",
            "`auto` has the names of `banking77`'s categories, and a pile of "
            f"{len(bench.dataset(larger).rows.train):,} texts. In Chromium, one person presses a key every "
            f"{_KEY_PAUSE:g} s. Then {_PEOPLE} people, each with a key of their own, label a text every "
            f"{_ANSWER_PAUSE:g} s over HTTP. The server learns meanwhile. All share the same cores.",
        )
        print_head("What", "Measured", "Target", "Met")
        with _served(bench, larger) as (client, id):
            _type_in_review(bench, client, id)
        with _served(bench, larger) as (client, id):
            [alone] = _label(bench, client, id, 1)
        with _served(bench, larger) as (client, id):
            _label_together(bench, client, id, alone)


@contextmanager
def _served(bench: Bench, name: str) -> Iterator[tuple[Server, str]]:
    model = bench.copy(bench.model(name))
    with server(model.store) as client:
        yield client, model.name


def _type_in_review(bench: Bench, client: Server, id: str) -> None:
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        print_row("A key in Review", "Left out, because Chromium is not installed", "", "")
        return
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program).new_page()
        page.set_default_timeout(120_000)
        start = time.perf_counter()
        page.goto(f"http://{LOOPBACK}:{client.port}/classifiers/{id}/review/uncategorised")
        page.locator("[data-part=card]").wait_for()
        print_row("Open Review on a new server", duration(time.perf_counter() - start), "", "")
        page.evaluate(_STOPWATCH)
        for pressed in range(5 if bench.quick else _KEYS):
            page.keyboard.press(str(pressed % 9 + 1))
            page.wait_for_function("(pressed) => waits.length > pressed", arg=pressed)
            time.sleep(_KEY_PAUSE)
        waits = page.evaluate("waits")
    what = f"A key in Review to the next text on screen, {len(waits)} times"
    print_row(
        what, _spread(waits), f"Slowest ≤ {duration(_UNSEEN_SECONDS)}", met(max(waits) <= _UNSEEN_SECONDS)
    )


def _label(bench: Bench, client: Server, id: str, team: int) -> list[Labeller]:
    url, labels = f"/classifiers/{id}", labels_by_text(bench.dataset(bench.tenfold("banking77")).rows.train)
    asked = (json_body({"scope": "teach", "name": f"Person {number}"}) for number in range(team))
    people = [
        Labeller(client, url, client.request("POST", f"{url}/keys", body).json()["key"]) for body in asked
    ]
    with ThreadPoolExecutor(team) as pool:
        list(pool.map(partial(Labeller.work, labels=labels, answers=3 if bench.quick else _ANSWERS), people))
    return people


def _label_together(bench: Bench, client: Server, id: str, alone: Labeller) -> None:
    people = _label(bench, client, id, _PEOPLE)
    given = Counter(each for person in people for each in person.labelled)
    stored = sum(category["documents"] for category in Api(client).read(id, "categories"))
    for what, count in (
        (f"errors and refusals in {given.total()} answers", sum(person.faults for person in people)),
        ("texts that were labelled twice", given.total() - len(given)),
        ("labels that were lost", len(given) - stored),
    ):
        print_row(f"{_PEOPLE} people: {what}", str(count), "0", met(not count))
    print_row("Save an answer", _spread([each for person in people for each in person.saves]), "", "")
    fetches, most = [each for person in people for each in person.fetches], 3 * median(alone.fetches)
    print_row("Fetch the next texts, alone", _spread(alone.fetches), "", "")
    print_row(
        f"The same with {_PEOPLE} people", _spread(fetches), "Median ≤ 3×", met(median(fetches) <= most)
    )
    print_row("The server's peak memory", megabytes(memory(client.process.pid, "VmHWM")), "", "")


def _spread(seconds: list[float]) -> str:
    return f"Median {duration(median(seconds))}, slowest {duration(max(seconds))}"
