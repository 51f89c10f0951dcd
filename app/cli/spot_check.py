"""`sortwell spot-check`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..records.checks import MOST_CODERS
from ..records.documents import check_name, tidy
from .checking import ask, check_option, chosen_check, print_outcome
from .coders import COMMANDS
from .options import json_option, with_installation, with_read_options
from .paths import sources_of, user_path
from .tables import table_for
from .terminal import print_check, print_json, say, written

if TYPE_CHECKING:
    from ..records.imports import ReadOptions
    from ..service.installation import Installation


@click.group("spot-check", commands=COMMANDS)
def spot_check() -> None:
    """Find out how often a classifier is right, on a random sample of your real texts."""


@spot_check.command()
@click.argument("name")
@click.argument("file", required=False)
@click.option("--file", "kept", metavar="ID", help="A kept file, in place of all rows.")
@click.option("--size", type=click.IntRange(1), metavar="N", help="How many texts; 100 by default.")
@click.option("--seed", type=int, metavar="N", help="Makes the draw repeatable.")
@click.option(
    "--coders",
    type=click.IntRange(1, MOST_CODERS),
    default=1,
    metavar="N",
    help="How many people answer each.",
)
@click.option("-o", "--output", type=user_path, metavar="OUT", help="A .csv or .xlsx sheet to fill in.")
@with_read_options(categories=False)
@json_option
@with_installation
def draw(
    installation: "Installation",
    name: str,
    file: str | None,
    kept: str | None,
    size: int | None,
    seed: int | None,
    coders: int,
    output: Path | None,
    options: "ReadOptions",
    as_json: bool,
) -> None:
    """Draw texts from the unlabelled rows, or from a file."""
    from ..export.documents import Extras, write_documents
    from ..records.checks import DEFAULT_SIZE
    from ..records.documents import Document
    from ..service.checks.reading import open_check
    from ..service.classifiers import open_classifier
    from ..service.table.drawing import draw_check

    if output and output.suffix.lower() not in (".csv", ".xlsx"):
        raise click.UsageError("The name of the output must end in .csv or .xlsx.")
    classifier, size = open_classifier(installation.catalog, name), size or DEFAULT_SIZE
    trainer = installation.trainer(classifier)
    table, sorter = table_for(trainer, [file] if file else [], options, kept, with_texts=True)
    ref = draw_check(sorter, trainer.jobs, table, size, seed, coders)
    documents = [Document(each.text, id=each.id) for each in open_check(classifier, ref).documents]
    if output:
        with written(output) as out:
            head, is_csv = classifier.head, output.suffix.lower() == ".csv"
            extras = Extras(tones=head.settings.tone)
            write_documents(out, "csv" if is_csv else "xlsx", documents, head.multi_label, extras=extras)
    if as_json:
        print_json({"id": ref.id, "documents": [{"id": each.id, "text": each.text} for each in documents]})
    else:
        step = f"Fill in {output} from the top, then run" if output else "To answer them, run"
        command = f"sortwell spot-check answer {name} {output or ''}".strip()
        say(f"Drew {len(documents):,} texts. {step}: {command}")
        if coders > 1:
            say(f"Each of the {coders} coders answers alone. Add --coder NAME to say whose answers they are.")


@spot_check.command()
@click.argument("name")
@click.argument("sheet", required=False)
@click.option("--coder", metavar="NAME", help="Whose answers these are, if not the owner's.")
@check_option
@json_option
@with_installation
def answer(
    installation: "Installation",
    name: str,
    sheet: str | None,
    coder: str | None,
    id: str | None,
    as_json: bool,
) -> None:
    """Answer from a filled-in sheet, or else text by text. Type (none) where no category fits."""
    from ..records.access import Caller
    from ..service.checks.answers import answer_check, answers_in_sheet
    from ..service.classifiers import open_classifier

    classifier = open_classifier(installation.catalog, name)
    if coder is not None:
        check_name(coder, "coder's name")
        classifier.caller = Caller(tidy(coder))
    check, refused = chosen_check(classifier, id), []
    check.panel.join(classifier.caller)  # nobody should type answers that cannot be taken
    if sheet:
        refused = answer_check(classifier, check.ref.id, answers_in_sheet(classifier, sources_of([sheet])))
    else:
        waiting = (each for each in check.questions(classifier.caller) if each.is_open)
        questions = [(each.document.id, each.document.text, "", each.answer) for each in waiting]
        for document, said in ask(classifier, questions):
            refused += answer_check(classifier, check.ref.id, {document: said})
    print_outcome(classifier, check.ref.id, refused, as_json)


@spot_check.command("list")
@click.argument("name")
@json_option
@with_installation
def list_checks(installation: "Installation", name: str, as_json: bool) -> None:
    """List the spot checks with their figures, newest first."""
    from ..service.checks.reading import checks_of, open_check
    from ..service.classifiers import open_classifier

    classifier = open_classifier(installation.catalog, name)
    for ref in checks_of(classifier.head):
        if not as_json:
            say(f"{ref.id}  {time.strftime('%Y-%m-%d %H:%M', time.localtime(ref.created))}  {ref.file or ''}")
        (print_json if as_json else print_check)(open_check(classifier, ref).figures)
