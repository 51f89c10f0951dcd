"""What several commands share: their options, and opening the store."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import click

from .terminal import download_display, show_progress

Command = Callable[..., None]

config_option = click.option("--config", "config_file", metavar="FILE", help="A SortDC config.yaml.")
indicators_option = click.option("--indicators", is_flag=True, help="Add a 0/1 column for each category.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def with_installation(command: Command) -> Command:
    """Passes the command an `installation`, in which every job runs in the foreground."""

    @config_option
    @wraps(command)
    def opened(config_file: str | None, **arguments: Any) -> None:
        from ..config import load_config
        from ..service.installation import Installation

        installation: Installation = Installation(load_config(config_file))
        installation.runners.on_progress = show_progress
        installation.encoders.on_download = download_display()
        try:
            command(installation=installation, **arguments)
        finally:
            show_progress(None)

    return opened


def with_read_options(*, categories: bool) -> Callable[[Command], Command]:
    """Passes the command `options` that say how to read its files."""
    declared = [
        click.option(
            "--text-column", multiple=True, metavar="C", help="A column with the text. Repeat to join."
        ),
        click.option(
            "--field-column",
            multiple=True,
            metavar="C",
            help="Another column that helps to decide; '' for none.",
        ),
        click.option("--id-column", metavar="C", help="A column whose ids the documents take."),
        click.option(
            "--sheet",
            multiple=True,
            metavar="NAME",
            help="A workbook's sheet. Repeat it, or give '*' for all.",
        ),
        click.option("--header/--no-header", default=None, help="Whether the first row names the columns."),
        click.option("--lines", is_flag=True, help="A text file holds one text a line."),
    ]
    if categories:
        declared += [
            click.option(
                "--category-column", multiple=True, metavar="C", help="A column with categories; '' for none."
            ),
            click.option("--sheet-as-category", is_flag=True, help="A sheet's name is its rows' category."),
            click.option("--category", help="One category for everything in the files."),
            click.option(
                "--multi-label/--single-label", default=None, help="Whether “a, b” is two categories."
            ),
            click.option(
                "--grouped/--flat", default=None, help="Whether two category columns are group and category."
            ),
            click.option(
                "--code-frame/--texts", default=None, help="Whether a table lists categories and definitions."
            ),
        ]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def reading(
            text_column: tuple[str, ...],
            field_column: tuple[str, ...],
            category_column: tuple[str, ...] = (),
            **arguments: Any,
        ) -> None:
            from ..records.imports import ReadOptions

            given = {name: arguments.pop(name) for name in ReadOptions.__struct_fields__ if name in arguments}
            named = tuple(filter(None, category_column)) if category_column else None
            fields = tuple(filter(None, field_column)) if field_column else None
            options = ReadOptions(
                text_columns=text_column or None, category_columns=named, field_columns=fields, **given
            )
            command(options=options, **arguments)

        for option in reversed(declared):
            reading = option(reading)
        return reading

    return decorate
