"""Fits the engine's constants again, one at a time, on splits of the training files."""

import pkgutil
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import click

from .tables import print_head, print_row
from .validation import TASKS, Validation

_FACTORS = (0.5, 0.7, 1.4, 2)


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("names", nargs=-1, required=True)
def main(data: Path, names: tuple[str, ...]) -> None:
    """Print the mean score with each constant scaled down and up, and its best value.

    NAMES are numbers in app.engine, such as algorithms.linear._LEARNING_RATE.
    """
    validation = Validation(data, TASKS)
    usual = mean(validation.scores().values())
    print_head("Constant", "Now", *(f"× {factor}" for factor in _FACTORS), "Best")
    for name in names:
        now, gains = pkgutil.resolve_name(f"app.engine.{name}"), []
        values = [type(now)(now * factor) for factor in _FACTORS]
        for value in values:
            with patch(f"app.engine.{name}", value):
                gains.append(mean(validation.scores().values()) - usual)
        best = values[gains.index(max(gains))] if max(gains) > 0 else now
        print_row(f"`{name}`", f"{now:g}", *(f"{gain:+.2f}" for gain in gains), f"{best:g}")


if __name__ == "__main__":
    main()
