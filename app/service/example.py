"""Support messages to try Sortwell on. All are model-written and model-labelled."""

import csv
import io
from pathlib import Path

from ..ingest.sources import Source, bytes_source, path_sources
from ..records.checks import Said
from ..records.imports import ReadOptions
from .checks.answers import answer_check
from .checks.reading import open_check
from .imports.importing import import_files
from .table.drawing import draw_check
from .table.opening import Scope, open_table
from .training.trainer import Trainer

EXAMPLE_NAME = "Support messages (model-labelled example)"

_CHECKED = 90
_COLUMNS = ("received", "channel", "message")


def example_source() -> Source:
    """A hundred messages with their categories."""
    return path_sources([Path(__file__).with_name("example.csv")])[0]


def add_checked_file(trainer: Trainer) -> None:
    """Keep a file of other messages without their categories, and answer a spot check of it with them."""
    classifier, sheet = trainer.classifier, io.StringIO()
    with Path(__file__).with_name("example_messages.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    csv.writer(sheet).writerows([_COLUMNS, *([row[name] for name in _COLUMNS] for row in rows)])
    source = bytes_source("model-written-messages.csv", sheet.getvalue().encode())
    options = ReadOptions(text_columns=("message",), category_columns=())
    kept = import_files(classifier, [source], options, keep=True).file

    table, sorter, _ = open_table(trainer, Scope(kept))
    check = open_check(classifier, draw_check(sorter, trainer.jobs, table, _CHECKED, seed=0))
    labels = {row["message"]: [row["category"]] if row["category"] else [] for row in rows}
    answer_check(
        classifier, check.ref.id, {each.id: Said(tuple(labels[each.text])) for each in check.documents}
    )
    trainer.after_write()
