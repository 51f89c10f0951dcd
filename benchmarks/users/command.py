"""Someone who uses the command line, which starts a process for each step."""

import csv
import json
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..bench import Bench
from ..formats import as_csv
from ..processes import SORTWELL, Cost, Variables, in_turn, run
from .material import FIELD, Features, Material, Office, correct_last_row, require_all

_LONGEST_ARGUMENT = 30_000  # characters; a longer text reaches the command as a file


@dataclass
class CommandUser:
    bench: Bench
    store: Variables

    def features(self, material: Material) -> Features:
        id, out = self.bench.fresh_name(), self.bench.fresh_path(".csv")
        short = len(material.text) <= _LONGEST_ARGUMENT
        text = ["--text", material.text] if short else [str(self.bench.write([{"text": material.text}]))]
        classify = partial(self._run, "classify", id, *text, "--json")

        def correct() -> Cost:
            return in_turn(self._run("train", id, self.bench.write([material.correction])), classify())

        return {
            "Train": partial(self._run, "train", id, material.examples, "--algorithm", "linear"),
            "Classify": classify,
            **({"With evidence": partial(classify, "--explain")} if short else {}),
            "Batch": partial(self._run, "classify", id, material.unsorted, "-o", out),
            "Report": partial(self._run, "evaluate", id),
            "Export": partial(self._run, "export", id, out),
            "Correct, then classify": correct,
        }

    def routines(self, office: Office) -> Features:
        records, pile = self.bench.fresh_name(), self.bench.fresh_name()
        fields = ("--field-column", FIELD, "--algorithm", "linear")
        added = [f"--add-category={name}={text}" for name, text in office.categories.items()]

        def add_rule() -> Cost:
            adding = self._run("rules", records, "--add", *office.rule.values())
            return in_turn(adding, self._run("classify", records, "--text", office.rule["contains"]))

        def round_trip() -> Cost:
            sorting = self._run(
                "classify", records, office.workbook, "-o", out := self.bench.fresh_path(".xlsx")
            )
            output, teaching = self.bench.sortwell(
                "train", records, correct_last_row(out, office), store=self.store
            )
            require_all(json.loads(output)["import"]["added"], 1)
            return in_turn(sorting, teaching)

        def code_survey() -> Cost:
            survey, names = self.bench.fresh_name(), (f"--add-category={name}" for name in office.categories)
            learning = self._run(
                "train", survey, office.survey, *names, "--set=multi_label=true", "--set=tone=true"
            )
            return in_turn(learning, self._run("results", survey))

        return {
            "Fields": partial(self._run, "train", records, office.with_fields, *fields),
            "Rule": add_rule,
            "Workbook": round_trip,
            "Names and pile": partial(self._run, "train", pile, office.pile, *added),
            "Results": partial(self._run, "results", pile),
            "Themes": partial(self._run, "themes", "--classifier", pile),
            "Find": partial(self._run, "find", pile, min(office.categories), "--next", "10"),
            "Spot check": partial(self._check, pile, office),
            "Topics and tones": code_survey,
        }

    def import_anew(self, file: Path, documents: int) -> Cost:
        arguments = ("train", self.bench.fresh_name(), str(file), "--algorithm", "linear")
        output, cost = self.bench.sortwell(*arguments, store=self.store)
        require_all(json.loads(output)["import"]["added"], documents)
        return cost

    def train_anew(self, file: Path, algorithm: str) -> Cost:
        return self.bench.train(file, algorithm, self.store).cost

    def _check(self, id: str, office: Office) -> Cost:
        drawing = self._run("spot-check", "draw", id, "-o", sheet := self.bench.fresh_path(".csv"))
        with sheet.open(encoding="utf-8-sig", newline="") as lines:
            rows = [row | {"category": office.labels[row["text"]][0]} for row in csv.DictReader(lines)]
        sheet.write_bytes(as_csv(rows))
        return in_turn(drawing, self._run("spot-check", "answer", id, sheet))

    def _run(self, *arguments: str | Path) -> Cost:
        return run([SORTWELL, *arguments], self.store).cost
