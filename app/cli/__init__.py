"""The `sortwell` command. It works on the store directly, and imports only what each command needs."""

import os
from typing import Any

import click

from .. import __version__
from ..errors import SortwellError
from .categories import categories
from .changes import changes, redo, undo
from .check import check
from .classify import classify
from .encoders import encoders
from .files import files
from .find import find
from .manage import cleanup, export, list_classifiers
from .results import results
from .rules import rules
from .serve import serve
from .spot_check import spot_check
from .terminal import printable, write_utf8
from .themes import themes
from .train import evaluate, train


class _Commands(click.Group):
    def main(self, *arguments: Any, **options: Any) -> Any:
        # The engine spreads its work over the cores itself. Idle threads of numpy's would spin beside it.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        write_utf8()
        # On Windows click would expand `*` and `~` in a text too. paths.py does it for files alone.
        return super().main(*arguments, **options, windows_expand_args=False)

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except SortwellError as error:
            options = error.facts.get("options")
            flags = (
                [f"--{name.replace('columns', 'column').replace('_', '-')}" for name in options]
                if isinstance(options, list)
                else []
            )
            hint = f" Use {' and '.join(flags)}." if flags else ""
            raise click.ClickException(printable(error.detail + hint)) from None


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="sortwell")
def main() -> None:
    """Sort text into your own categories. SORTWELL_STORE says where classifiers are kept."""


_USING = (
    serve,
    themes,
    train,
    files,
    classify,
    find,
    results,
    evaluate,
    rules,
    spot_check,
    changes,
    undo,
    redo,
)
_MANAGING = (categories, list_classifiers, export, encoders, cleanup, check)
for command in (*_USING, *_MANAGING):
    main.add_command(command)
