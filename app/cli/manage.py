"""`sortwell list`, `sortwell export` and `sortwell cleanup`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from .options import with_installation
from .paths import user_path
from .terminal import percent, say, written

if TYPE_CHECKING:
    from ..service.installation import Installation


@click.command("list")
@with_installation
def list_classifiers(installation: "Installation") -> None:
    """List the classifiers."""
    from ..service import classifiers

    for classifier in classifiers.list_classifiers(installation.catalog):
        if isinstance(classifier, classifiers.Unopened):
            say(f"{classifier.id}: cannot be opened. {classifier.error}")
            continue
        head = classifier.head
        headline = head.in_use.answered_right if head.in_use else None
        accuracy = "not measured yet" if headline is None else f"{percent(headline)} right"
        say(f"{head.id}: {head.documents:,} documents, {len(head.categories):,} categories, {accuracy}")
        if classifier.loss:
            say(f"{head.id}: {classifier.loss}")


@click.command()
@click.argument("name")
@click.argument("output", type=user_path, metavar="OUT")
@click.option("--files", is_flag=True, help="In a .sortwell file: also the kept files, whole.")
@with_installation
def export(installation: "Installation", name: str, output: Path, files: bool) -> None:
    """Write a classifier's documents to a .csv, .xlsx or .jsonl file, or all of it to a .sortwell file."""
    from ..service.classifiers import open_classifier
    from ..service.exporting import FORMATS, export_as

    format = output.suffix.lower()[1:]
    if format not in FORMATS:
        raise click.UsageError(f"The name of the output must end in one of .{', .'.join(FORMATS)}.")
    classifier = open_classifier(installation.catalog, name)
    with written(output) as out:
        export_as(classifier, out, format, files=files)
    if classifier.loss:
        raise click.ClickException(f"{classifier.loss} All the others are in {output}.")


@click.command()
@with_installation
def cleanup(installation: "Installation") -> None:
    """Compact the store and remove what has expired. A running server does this by itself."""
    installation.sweep(force=True)
