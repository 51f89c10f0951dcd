"""Someone who uses the pages or the JSON API, of a server or of the Lambda handler."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..bench import Bench
from ..clients import Client, cold_start, json_body
from ..interfaces import Api
from ..processes import Cost, in_turn, measured, median
from .material import CHECK_SIZE, FIELD, Features, Material, Office, correct_last_row, require_all

_READS = {
    "List": "documents",
    "Report": "report",
    "Review": "review/suspects",
    "Export": "export?format=csv",
}
_REPEAT_SECONDS = 0.3


@dataclass
class WebUser:
    bench: Bench
    api: Api
    start_another: Callable[[], AbstractContextManager[Client]]

    def features(self, material: Material) -> Features:
        api, id = self.api, self.bench.fresh_name()
        return {
            "Import": partial(self._import, id, material.examples, material.documents),
            "Train": partial(self._once, api.train, id),
            "Classify": partial(self._repeated, api.classify, id, material.text),
            "With evidence": partial(self._repeated, partial(api.classify, explain=True), id, material.text),
            "Batch": partial(self._repeated, api.sort_file, id, material.unsorted),
            **{feature: partial(self._repeated, api.get, id, path) for feature, path in _READS.items()},
            # Another word each time, since the server remembers its last search.
            "Search": partial(self._repeated, lambda: api.get(id, f"documents?q={self.bench.fresh_name()}")),
            "Cold start": lambda: cold_start(
                self.start_another(), lambda new: type(api)(new).classify(id, material.text)
            ),
            "Correct, then classify": partial(self._once, api.correct, id, material.correction),
        }

    def routines(self, office: Office) -> Features:
        api, records, pile = self.api, self.bench.fresh_name(), self.bench.fresh_name()

        def learn_fields() -> None:
            api.create(records, "linear")
            api.import_file(records, office.with_fields, field_column=FIELD)
            api.train(records)

        def add_rule() -> None:
            api.add(records, "rules", office.rule)
            api.classify(records, office.rule["contains"])

        def split_pile() -> None:
            api.create(pile, "auto")
            for name, description in office.categories.items():
                api.add(pile, "categories", {"id": name, "description": description})
            api.import_file(pile, office.pile)
            api.train(pile)
            api.get(pile, "split")

        def check() -> None:
            drawn = api.draw_check(pile, CHECK_SIZE)
            api.get(pile, f"checks/{drawn['id']}")
            api.answer_check(drawn, office.labels)

        def find() -> None:
            api.get(pile, f"review/uncategorised?find={min(office.categories)}&limit=10")
            api.get(pile, f"review/progress?find={min(office.categories)}")

        def code_survey() -> None:
            survey = self.bench.fresh_name()
            settings = {"multi_label": True, "tone": True, "categories": list(office.categories)}
            api.client.request("POST", "/classifiers", json_body({"id": survey, **settings}))
            api.keep_file(survey, office.survey)
            api.train(survey)
            api.count_shares(survey)

        return {
            "Fields": partial(self._once, learn_fields),
            "Rule": partial(self._once, add_rule),
            "Workbook": partial(self._round_trip, records, office),
            "Names and pile": partial(self._once, split_pile),
            "Results": partial(self._once, api.count_shares, pile),
            "Themes": partial(self._once, api.find_themes, pile),
            "Find": partial(self._once, find),
            "Spot check": partial(self._once, check),
            "Topics and tones": partial(self._once, code_survey),
        }

    def import_anew(self, file: Path, documents: int) -> Cost:
        id = self.bench.fresh_name()
        cost = self._import(id, file, documents)
        self.api.delete(id)  # or its training might slow the next job
        return cost

    def train_anew(self, file: Path, algorithm: str) -> Cost:
        id = self.bench.fresh_name()
        self.api.create(id, algorithm)
        Api(self.api.client).import_file(id, file)
        return self._once(self.api.train, id)

    def _import(self, id: str, file: Path, documents: int) -> Cost:
        self.api.create(id, "linear")
        cost = self._once(self.api.import_file, id, file)
        require_all(self.api.count(id), documents)
        return cost

    def _round_trip(self, id: str, office: Office) -> Cost:
        out, before = self.bench.fresh_path(".xlsx"), self.api.count(id)
        sorting = self._once(lambda: out.write_bytes(self.api.sort_file(id, office.workbook)))
        teaching = self._once(self.api.import_file, id, correct_last_row(out, office))
        require_all(self.api.count(id), before + 1)
        return in_turn(sorting, teaching, self._once(self.api.train, id))

    def _once(self, action: Callable[..., object], *arguments: object) -> Cost:
        return measured(self.api.client.process.pid, partial(action, *arguments))

    def _repeated(self, action: Callable[..., object], *arguments: object) -> Cost:
        return median(partial(self._once, action, *arguments), self.bench.repeats, _REPEAT_SECONDS)
