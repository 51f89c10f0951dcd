"""The commands of `sortwell spot-check` that are for several coders."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from .checking import ask, check_option, chosen_check, print_outcome, spelled
from .options import json_option, with_installation
from .paths import sources_of, user_path
from .terminal import print_json, say, warn, written

if TYPE_CHECKING:
    from ..export.sheets import Format
    from ..records.checks import Disagreement
    from ..service.installation import Installation

_FORMATS: dict[str, "Format"] = {".csv": "csv", ".xlsx": "xlsx", ".jsonl": "jsonl"}


@click.command()
@click.argument("name")
@check_option
@json_option
@with_installation
def disagreements(installation: "Installation", name: str, id: str | None, as_json: bool) -> None:
    """List the texts on which the coders differ."""
    from ..service.checks import comparing
    from ..service.classifiers import open_classifier

    classifier = open_classifier(installation.catalog, name)
    found = comparing.disagreements(classifier, chosen_check(classifier, id))
    for each in found:
        if as_json:
            print_json(each)
        else:
            say(f"{each.id}  {' '.join(each.text.split())[:200]}")
            settled = "" if each.is_open else f"; settled as {spelled(each.categories, each.tones)}"
            say(f"  {_said(each)}{settled}")
    if not found:
        warn("There is no disagreement.")


@click.command()
@click.argument("name")
@click.argument("sheet", required=False)
@check_option
@json_option
@with_installation
def settle(installation: "Installation", name: str, sheet: str | None, id: str | None, as_json: bool) -> None:
    """Settle the disagreements from a filled-in export, or else text by text."""
    from ..service.checks import answers, comparing
    from ..service.classifiers import open_classifier

    classifier = open_classifier(installation.catalog, name)
    check, refused = chosen_check(classifier, id), []
    if sheet:
        column = "categories" if classifier.head.multi_label else "category"
        given = answers.answers_in_sheet(classifier, sources_of([sheet]), column)
        refused = answers.settle_check(classifier, check.ref.id, given)
    else:
        found = (each for each in comparing.disagreements(classifier, check) if each.is_open)
        for document, said in ask(classifier, [(e.id, e.text, _said(e), e.categories) for e in found]):
            refused += answers.settle_check(classifier, check.ref.id, {document: said})
    print_outcome(classifier, check.ref.id, refused, as_json)


@click.command()
@click.argument("name")
@check_option
@json_option
@with_installation
def close(installation: "Installation", name: str, id: str | None, as_json: bool) -> None:
    """Wait for no more coders, and count the answers that are there."""
    from ..service.checks.answers import close_check
    from ..service.classifiers import open_classifier

    classifier = open_classifier(installation.catalog, name)
    ref = chosen_check(classifier, id).ref
    close_check(classifier, ref.id)
    print_outcome(classifier, ref.id, [], as_json)


@click.command()
@click.argument("name")
@click.argument("out", type=user_path)
@check_option
@with_installation
def export(installation: "Installation", name: str, out: Path, id: str | None) -> None:
    """Write each coder's answers to a .csv, .xlsx or .jsonl file."""
    from ..service.checks.comparing import write_answers
    from ..service.classifiers import open_classifier

    if out.suffix.lower() not in _FORMATS:
        raise click.UsageError("The name of the output must end in .csv, .xlsx or .jsonl.")
    classifier = open_classifier(installation.catalog, name)
    check = chosen_check(classifier, id)
    with written(out) as file:
        write_answers(classifier, check, file, _FORMATS[out.suffix.lower()])
    say(f"Wrote the answers to {len(check.complete):,} texts to {out}.")


COMMANDS = (disagreements, settle, close, export)


def _said(disagreement: "Disagreement") -> str:
    return "; ".join(f"{each.coder}: {spelled(each.categories, each.tones)}" for each in disagreement.answers)
