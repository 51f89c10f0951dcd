"""Fits the engine's tuned constants again, on splits of the training files."""

from fnmatch import fnmatchcase
from pathlib import Path
from statistics import mean
from unittest.mock import patch

import click

from app.engine import tuned

from .tables import print_head, print_row
from .validation import TASKS, Validation

_FACTORS = (0.7, 1.4)
_LEAST_GAIN = 0.1  # points; less is chance


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("pattern", default="*")
def main(data: Path, pattern: str) -> None:
    """Try each constant of app/engine/tuned.py lower and higher, and print its best value.

    This is one round of coordinate ascent, so each is tried beside the best values of those before it.
    PATTERN chooses some of them, such as 'PILE_*'.
    """
    names = [name for name in vars(tuned) if name.isupper() and fnmatchcase(name, pattern)]
    if not names:
        raise click.BadParameter("No tuned constant has such a name.", param_hint="PATTERN")
    tasks = [task for task in TASKS if any(task.uses(_part_of(name)) for name in names)]
    validation = Validation(data, tasks)
    print_head("Constant", "Now", *(f"× {factor}" for factor in _FACTORS), "Best")
    for name in names:
        now = getattr(tuned, name)
        values = [type(now)(now * factor) for factor in _FACTORS]
        trials = [validation.gains(_part_of(name), patch.object(tuned, name, value)) for value in values]
        gains = [mean(trial.values() or [0]) for trial in trials]
        if max(gains) >= _LEAST_GAIN:
            setattr(tuned, name, values[gains.index(max(gains))])
            del validation.usual
        print_row(f"`{name}`", f"{now:g}", *(f"{gain:+.2f}" for gain in gains), f"{getattr(tuned, name):g}")


def _part_of(constant: str) -> str:
    return constant.partition("_")[0]


if __name__ == "__main__":
    main()
