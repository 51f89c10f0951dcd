"""The table that a command works on: that of a file on disk, of a kept file, or of all rows."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from .paths import sources_of
from .terminal import show_progress

if TYPE_CHECKING:
    from ..records.imports import ReadOptions
    from ..service.classifying import Sorter
    from ..service.table.table import Table
    from ..service.training.trainer import Trainer


def table_for(
    trainer: "Trainer",
    paths: Sequence[str],
    options: "ReadOptions",
    kept: str | None,
    *,
    examples: bool = False,
    with_texts: bool = False,
) -> tuple["Table", "Sorter"]:
    from ..service.classifying import open_sorter
    from ..service.sorting.tables import table_of_file
    from ..service.sorting.unsorted import open_unsorted
    from ..service.table.opening import Scope, open_table

    if not paths:
        return open_table(trainer, Scope(kept, examples=examples))[:2]
    if kept:
        raise click.UsageError("Give either a file or --file, which names a kept one.")
    unsorted, sorter = (
        open_unsorted(trainer.classifier, sources_of(paths), options, "csv"),
        open_sorter(trainer),
    )
    return table_of_file(sorter, unsorted, show_progress, with_texts=with_texts), sorter
