"""`sortwell themes`."""

import sys
from typing import TYPE_CHECKING

import click

from ..records import limits
from .options import json_option, with_installation, with_read_options
from .paths import sources_of
from .terminal import print_json, say, show_progress, warn, warn_of, written

if TYPE_CHECKING:
    from ..records.imports import ReadOptions
    from ..records.themes import Themes
    from ..service.installation import Installation

_EXAMPLE_CHARACTERS = 100


@click.command()
@click.argument("files", nargs=-1, metavar="[FILE | -]...")
@click.option("--count", type=click.IntRange(2, limits.THEMES), metavar="N", help="How many themes.")
@click.option("--classifier", "name", metavar="NAME", help="Look at its uncategorised documents instead.")
@click.option("--unmatched", is_flag=True, help="With --classifier, only at those that fit no category.")
@click.option("--accept", is_flag=True, help="With --classifier, make categories of the themes.")
@click.option("--passages/--whole-texts", default=None, help="Whether a text can be in several themes.")
@with_read_options(categories=False)
@json_option
@with_installation
def themes(
    installation: "Installation",
    files: tuple[str, ...],
    count: int | None,
    name: str | None,
    unmatched: bool,
    accept: bool,
    passages: bool | None,
    options: "ReadOptions",
    as_json: bool,
) -> None:
    """Find the themes in some texts. With --json, print each row's theme. It needs no classifier."""
    if name and files:
        raise click.UsageError("Give either --classifier or a file.")
    if not name and (unmatched or accept):
        raise click.UsageError("--unmatched and --accept go with --classifier.")
    if name:
        found = _of_classifier(installation, name, count, passages, unmatched=unmatched, accept=accept)
        (print_json if as_json else _print_themes)(found)
    elif files or not sys.stdin.isatty():
        _of_files(installation, files or ("-",), options, count, passages, as_json=as_json)
    else:
        raise click.UsageError("Name a file of texts, or give --classifier.")


def _of_files(
    installation: "Installation",
    files: tuple[str, ...],
    options: "ReadOptions",
    count: int | None,
    passages: bool | None,
    *,
    as_json: bool,
) -> None:
    import msgspec

    from ..service.imports.readings import texts_of_files
    from ..service.themes.finding import find_among_texts

    texts, problems = texts_of_files(sources_of(files), options)
    warn_of(problems, len(problems))
    found = find_among_texts(texts, installation.encoders.encode, count, show_progress, passages)
    if count and len(found.themes) < count:
        warn(f"These texts give at most {len(found.themes):,} themes.")
    if not as_json:
        _print_themes(found)
        return
    show_progress(None)
    with written(None) as out:
        rows = (
            {"theme": name, "themes": names} if found.multi_label else {"theme": name}
            for name, names in zip(found.names, found.all_names, strict=True)
        )
        out.write(msgspec.json.Encoder().encode_lines(rows))
    for note in found.notes:
        warn(note)


def _of_classifier(
    installation: "Installation",
    name: str,
    count: int | None,
    passages: bool | None,
    *,
    unmatched: bool,
    accept: bool,
) -> "Themes":
    from ..jobs.state import FindThemes
    from ..repository.themes import load_proposal
    from ..service.classifiers import open_classifier
    from ..service.themes.accepting import accept_themes
    from ..service.themes.finding import start_finding
    from ..service.themes.matching import themes_of

    classifier = open_classifier(installation.catalog, name)
    queue, task = (
        installation.jobs(classifier),
        FindThemes(count, "unmatched" if unmatched else "uncategorised", multi_label=passages),
    )
    job = queue.poll(start_finding(classifier, queue, task))
    if job.state != "done":
        raise job.failure()
    if accept:
        warn(f"Accepted as categories: {len(accept_themes(classifier)[0]):,}.")
    return themes_of(classifier, load_proposal(classifier))


def _print_themes(found: "Themes") -> None:
    for theme in found.themes:
        say(f"{theme.size:>7,}  {theme.name}")
        say(f"{'':9}{', '.join(theme.words)}")
        for example in theme.examples[:1]:
            say(f"{'':9}“{' '.join(example.split())[:_EXAMPLE_CHARACTERS]}”")
    if found.unthemed:
        say(f"{found.unthemed:>7,}  fit no theme")
    for note in found.notes:
        warn(note)
