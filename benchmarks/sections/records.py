"""Records that repeat: a council's card payments, by the merchant alone and with their other columns."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from statistics import mean

from ..baseline import METHOD
from ..bench import Bench
from ..datasets import CARD_FIELDS, read_payments
from ..jsonl import Row, read_rows
from ..learners import CHAR_SVM, Model, classify
from ..scores import percent
from ..tables import judged, print_head, print_heading, print_judged

_TRIALS = (("The merchant", (), 57.1), ("Also cost centre, directorate and amount", CARD_FIELDS, 62.3))
_LEAST_TRUSTED = 93.5


def report(bench: Bench) -> None:
    print_heading(
        "Repeats and fields",
        "`cards` is learnt from one month and tested on later ones. Figures are percent right. The lookup "
        "gives a known merchant its commonest category, and fails on any other. The SVM gets each field as "
        "one more word, and an amount as its power of two. Trusted answers are `sure` or a person's. "
        + METHOD,
    )
    print_head("Given", "Lookup", CHAR_SVM, "Trusted share", "Sortwell", "Trusted and right", "Met")
    for name in bench.among(["cards"]):
        train, test = (bench.data / name / f"{part}.csv" for part in ("train", "test"))
        examples, tests = read_payments(train), read_payments(test)
        lookup = _right(tests, look_up(examples, tests))
        for title, fields, released in _TRIALS:
            options = [f"--field-column={field}" for field in fields]
            model = bench.train(
                train, "auto", None, "--text-column=merchant", "--category-column=category", *options
            )
            results = _answers(bench, model, test)
            firsts = [each["ranking"][0]["id"] for each in results]
            trusted = [
                each["categories"] == [row["category"]]
                for row, each in zip(tests, results, strict=True)
                if each["verdict"] == "sure" or each.get("source") == "person"
            ]
            plain = (
                lookup,
                _right(tests, _svm(bench, examples, tests, fields)),
                percent(len(trusted) / len(tests)),
            )
            print_judged(
                [title, *(f"{figure:.1f}" for figure in plain)],
                [
                    bench.baseline.compare(_right(tests, firsts), released),
                    judged(percent(mean(trusted or [0])), ".1f", _LEAST_TRUSTED),
                ],
            )


def look_up(examples: Sequence[Row], tests: Sequence[Row]) -> list[str | None]:
    counts = Counter((row["merchant"], row["category"]) for row in examples)
    commonest = dict(pair for pair, _ in reversed(counts.most_common()))
    return [commonest.get(row["merchant"]) for row in tests]


def _svm(bench: Bench, examples: Sequence[Row], tests: Sequence[Row], fields: Sequence[str]) -> list[str]:
    def word(field: str, value: str) -> str:
        value = str(int(math.log2(abs(float(value)) + 1))) if field == "amount" else value
        return "".join(filter(str.isalnum, field[0] + value))

    def written(rows: Sequence[Row]) -> Path:
        texts = (" ".join([row["merchant"], *(word(field, row[field]) for field in fields)]) for row in rows)
        return bench.write(
            {"id": "", "text": text, "labels": [row["category"]]}
            for text, row in zip(texts, rows, strict=True)
        )

    return [
        each["labels"][0]
        for each in _answers(bench, bench.train(written(examples), CHAR_SVM), written(tests))
    ]


def _answers(bench: Bench, model: Model, file: Path) -> list[Row]:
    classify(model, file, out := bench.fresh_path())
    return read_rows(out)


def _right(tests: Sequence[Row], given: Sequence[str | None]) -> float:
    return percent(mean(row["category"] == name for row, name in zip(tests, given, strict=True)))
