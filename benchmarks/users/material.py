"""The features that are timed, and the generated files that they are used on."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import openpyxl

from ..bench import Bench
from ..formats import as_csv, as_xlsx
from ..generated import Shape, generate
from ..jsonl import Row
from ..processes import Cost, Failed

# In the order of use. The correction and the check are last, because they may leave a training running.
FEATURES = (
    "Import", "Train", "Classify", "With evidence", "Batch", "List", "Search", "Report", "Review", "Export",
    "Cold start", "Correct, then classify",
)  # fmt: skip
ROUTINES = (
    "Fields",
    "Rule",
    "Workbook",
    "Names and pile",
    "Results",
    "Themes",
    "Find",
    "Spot check",
    "Topics and tones",
)
FIELD, CHECK_SIZE = "desk", 100
LARGEST_BATCH = 20_000

Features = dict[str, Callable[[], Cost]]


class Material(NamedTuple):
    examples: Path
    documents: int  # in `examples`
    unsorted: Path
    text: str
    correction: Row


class Office(NamedTuple):
    """What the routines are used on."""

    with_fields: Path  # examples
    workbook: Path  # of texts to sort
    pile: Path  # the same texts
    labels: dict[str, list[str]]  # by those texts
    survey: Path  # a third as many texts, each with three passages
    categories: dict[str, str]  # with their descriptions
    rule: Row


def make_material(bench: Bench, shape: Shape) -> Material:
    shape = _sized(bench, shape)
    unseen = generate(shape._replace(documents=min(shape.documents, LARGEST_BATCH)), seed=1)
    return Material(
        examples=save(bench, ".csv", as_csv(generate(shape))),
        documents=shape.documents,
        unsorted=save(bench, ".csv", as_csv([{"text": row["text"]} for row in unseen])),
        text=unseen[0]["text"],
        correction=unseen[0] | {"category": unseen[1]["category"]},
    )


def make_office(bench: Bench, shape: Shape) -> Office:
    examples, unseen = (generate(_sized(bench, shape), seed) for seed in range(2))
    texts = [{"text": row["text"]} for row in unseen]
    said = [row["text"] for row in examples]
    return Office(
        with_fields=save(
            bench, ".csv", as_csv([row | {FIELD: str(at % 4)} for at, row in enumerate(examples)])
        ),
        workbook=save(bench, ".xlsx", as_xlsx(texts)),
        pile=save(bench, ".csv", as_csv(texts)),
        labels={row["text"]: [row["category"]] for row in unseen},
        survey=save(
            bench, ".csv", as_csv([{"text": ". ".join(said[at : at + 3])} for at in range(0, len(said), 3)])
        ),
        categories={row["category"]: row["text"] for row in examples},
        rule={"contains": examples[0]["text"], "category": examples[0]["category"]},
    )


def save(bench: Bench, suffix: str, content: bytes) -> Path:
    path = bench.fresh_path(suffix)
    path.write_bytes(content)
    return path


def correct_last_row(workbook: Path, office: Office) -> Path:
    """Gives that row of a sorted workbook another category."""
    book = openpyxl.load_workbook(workbook)
    header, *_, last = book.worksheets[0].rows
    cell = last[[each.value for each in header].index("category")]
    cell.value = next(name for name in office.categories if name != cell.value)
    book.save(workbook)
    return workbook


def require_all(stored: int, documents: int) -> None:
    if stored != documents:
        raise Failed(f"{stored:,} of {documents:,} documents were imported.")


def _sized(bench: Bench, shape: Shape) -> Shape:
    return shape._replace(documents=bench.size(shape.documents), words=bench.size(shape.words))
