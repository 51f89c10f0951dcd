"""`sortwell find`."""

from typing import TYPE_CHECKING

import click

from ..records.finding import DEFAULT_NAME, DEFAULT_TARGET
from .options import json_option, with_installation
from .terminal import print_json, say, warn

if TYPE_CHECKING:
    from ..records.finding import SearchProgress
    from ..repository.classifier import Classifier
    from ..service.installation import Installation

_SHOWN_CHARACTERS = 4000


@click.command()
@click.argument("name")
@click.argument("category", default=DEFAULT_NAME)
@click.option("--describe", default="", metavar="TEXT", help="What you are looking for.")
@click.option("--example", default="", metavar="TEXT", help="One text of the kind.")
@click.option("--file", metavar="ID", help="A kept file, in place of all rows.")
@click.option(
    "--target",
    type=click.FloatRange(0.01, 1),
    default=DEFAULT_TARGET,
    help="The share to find; 0.9 by default.",
)
@click.option("--next", "count", type=click.IntRange(1, 1000), metavar="N", help="Print the next texts.")
@click.option("--yes", multiple=True, metavar="ID", help="A text that is of the category. May be repeated.")
@click.option("--no", multiple=True, metavar="ID", help="A text that is not. May be repeated.")
@click.option("--progress", "only_progress", is_flag=True, help="Print how many are found, and ask nothing.")
@json_option
@with_installation
def find(
    installation: "Installation",
    name: str,
    category: str,
    describe: str,
    example: str,
    file: str | None,
    target: float,
    count: int | None,
    yes: tuple[str, ...],
    no: tuple[str, ...],
    only_progress: bool,
    as_json: bool,
) -> None:
    """Read the likeliest texts of one category first, and answer y or n, until enough are found."""
    from ..service.classifiers import open_classifier
    from ..service.finding.offering import next_texts
    from ..service.finding.progress import search_progress
    from ..service.finding.search import open_search, start_search

    if twice := set(yes) & set(no):
        raise click.UsageError(f"The text {min(twice)} has both --yes and --no.")
    classifier = open_classifier(installation.catalog, name)
    if describe or example or not classifier.head.taxonomy.categories:
        category = start_search(classifier, category, describe, example)
    _store(classifier, category, dict.fromkeys(yes, True) | dict.fromkeys(no, False))
    if count:
        for each in next_texts(open_search(classifier, category, file), installation.encoders, count):
            if as_json:
                print_json({"id": each.id, "text": each.text})
            else:
                say(f"{each.id}  {_shown(each.text)}")
        return
    if not (yes or no or only_progress or as_json):
        _ask(installation, classifier, category, file, target)
    progress = search_progress(open_search(classifier, category, file), target)
    print_json(progress) if as_json else say(_told(progress))


def _ask(
    installation: "Installation", classifier: "Classifier", category: str, file: str | None, target: float
) -> None:
    """Each answer is stored as it is given."""
    from ..service.finding.offering import next_texts
    from ..service.finding.progress import search_progress
    from ..service.finding.search import open_search

    choices = click.Choice(["y", "n", "q"], case_sensitive=False)
    while texts := next_texts(search := open_search(classifier, category, file), installation.encoders, 1):
        warn(_told(search_progress(search, target)))
        warn("")
        warn(_shown(texts[0].text))
        answer = click.prompt("Is it one? Yes, no or quit", type=choices, err=True)
        if answer == "q":
            return
        _store(classifier, category, {texts[0].id: answer == "y"})


def _store(classifier: "Classifier", category: str, answers: dict[str, bool]) -> None:
    from ..service.labelling import Answer, store_answers

    given = [Answer(id, [category] if is_wanted else [], about=category) for id, is_wanted in answers.items()]
    if given and (refused := store_answers(classifier, given)):
        raise click.ClickException(f"The answer for {refused[0].id} was not stored. {refused[0].detail}")


def _shown(text: str) -> str:
    return " ".join(text[:_SHOWN_CHARACTERS].split())


def _told(progress: "SearchProgress") -> str:
    counts = f"Found {progress.found:,} in {progress.read:,} read, with {progress.unread:,} unread."
    return " ".join(filter(None, [counts, progress.statement, progress.advice]))
