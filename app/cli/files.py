"""`sortwell files`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from .classify import FORMATS, check_workbook_name
from .options import indicators_option, json_option, with_installation, with_read_options
from .paths import sources_of, user_path
from .terminal import print_import, print_json, say, show_progress, warn, warn_of, written

if TYPE_CHECKING:
    from ..records.imports import ReadOptions
    from ..service.installation import Installation


@click.group()
def files() -> None:
    """Keep files in a classifier, and get them back with today's answers."""


@files.command()
@click.argument("name")
@click.argument("paths", nargs=-1, required=True, metavar="FILE...")
@with_read_options(categories=True)
@json_option
@with_installation
def add(
    installation: "Installation", name: str, paths: tuple[str, ...], options: "ReadOptions", as_json: bool
) -> None:
    """Keep a file whole, creating the classifier if need be. Several files are kept together, as one."""
    from ..service.classifiers import opened_or_created
    from ..service.imports.importing import import_files

    sources = sources_of(paths)
    with opened_or_created(installation.catalog, name, {}) as classifier:
        summary = import_files(classifier, sources, options, keep=True, on_progress=show_progress)
    warn_of(summary.problems, summary.skipped)
    (print_json if as_json else print_import)(summary)
    if summary.file and not as_json:
        say(f"It is kept until you delete it. Its id is {summary.file}.")


@files.command("list")
@click.argument("name")
@json_option
@with_installation
def list_files(installation: "Installation", name: str, as_json: bool) -> None:
    """List the kept files, newest first."""
    from ..repository.files import kept_files
    from ..service.classifiers import open_classifier

    for ref in reversed(kept_files(open_classifier(installation.catalog, name).head)):
        if as_json:
            print_json({"id": ref.id, "name": ref.name, "rows": ref.rows, "created": ref.created})
        else:
            created = time.strftime("%Y-%m-%d %H:%M", time.localtime(ref.created))
            say(f"{ref.id}  {created}  {ref.rows:>9,} rows  {ref.name}")


@files.command()
@click.argument("name")
@click.argument("id")
@click.option("-o", "--output", type=user_path, metavar="OUT", help=f"A file to write: {', '.join(FORMATS)}.")
@indicators_option
@with_installation
def download(installation: "Installation", name: str, id: str, output: Path | None, indicators: bool) -> None:
    """Write a kept file with today's answers. Without -o, it goes to standard output as CSV."""
    from ..jobs.state import Resort
    from ..service.classifiers import open_classifier
    from ..service.sorting.downloads import write_kept

    if output and output.suffix.lower() not in FORMATS:
        raise click.UsageError(f"The name of the output must end in one of {', '.join(FORMATS)}.")
    task = Resort(
        file=id, format=FORMATS[output.suffix.lower()] if output else "csv", top=5, indicators=indicators
    )
    trainer = installation.trainer(open_classifier(installation.catalog, name))
    with written(output) as out:
        summary = write_kept(trainer, task, out)
        check_workbook_name(output, Path(summary.filename).suffix)
    if summary.notice:
        warn(summary.notice)


@files.command()
@click.argument("name")
@click.argument("id")
@with_installation
def delete(installation: "Installation", name: str, id: str) -> None:
    """Delete a kept file. Its labelled texts stay examples."""
    from ..service.classifiers import open_classifier
    from ..service.kept_files import delete_file

    if change := delete_file(open_classifier(installation.catalog, name), id):
        say(f"{change.name}. To take that back, run: sortwell undo {name} {change.id}")
