"""`sortwell spot-check`."""

import time
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..errors import NotFound
from ..records.documents import NONE_NAME
from .options import json_option, with_installation, with_read_options
from .paths import sources_of, user_path
from .tables import table_for
from .terminal import print_check, print_json, say, warn, written

if TYPE_CHECKING:
    from ..records.imports import ReadOptions
    from ..repository.classifier import Classifier
    from ..repository.head import CheckRef
    from ..service.installation import Installation

_SHOWN_CHARACTERS = 2000


@click.group("spot-check")
def spot_check() -> None:
    """Find out how often a classifier is right, on a random sample of your real texts."""


@spot_check.command()
@click.argument("name")
@click.argument("file", required=False)
@click.option("--file", "kept", metavar="ID", help="A kept file, in place of all rows.")
@click.option("--size", type=click.IntRange(1), metavar="N", help="How many texts; 100 by default.")
@click.option("--seed", type=int, metavar="N", help="Makes the draw repeatable.")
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
    output: Path | None,
    options: "ReadOptions",
    as_json: bool,
) -> None:
    """Draw texts from the unlabelled rows, or from a file."""
    from ..export.documents import write_documents
    from ..records.checks import DEFAULT_SIZE
    from ..records.documents import Document
    from ..service.checks.figures import open_check
    from ..service.classifiers import open_classifier
    from ..service.table.drawing import draw_check

    if output and output.suffix.lower() not in (".csv", ".xlsx"):
        raise click.UsageError("The name of the output must end in .csv or .xlsx.")
    classifier, size = open_classifier(installation.catalog, name), size or DEFAULT_SIZE
    trainer = installation.trainer(classifier)
    table, sorter = table_for(trainer, [file] if file else [], options, kept, with_texts=True)
    ref = draw_check(sorter, trainer.jobs, table, size, seed)
    documents = [Document(each.text, id=each.id) for each in open_check(classifier, ref).documents]
    if output:
        with written(output) as out:
            is_csv = output.suffix.lower() == ".csv"
            write_documents(out, "csv" if is_csv else "xlsx", documents, classifier.head.multi_label)
    if as_json:
        print_json({"id": ref.id, "documents": [{"id": each.id, "text": each.text} for each in documents]})
    else:
        step = f"Fill in {output} from the top, then run" if output else "To answer them, run"
        say(
            f"Drew {len(documents):,} texts. {step}: sortwell spot-check answer {name} {output or ''}".strip()
        )


@spot_check.command()
@click.argument("name")
@click.argument("sheet", required=False)
@click.option("--check", "id", metavar="ID", help="An earlier spot check, in place of the latest.")
@json_option
@with_installation
def answer(installation: "Installation", name: str, sheet: str | None, id: str | None, as_json: bool) -> None:
    """Answer from a filled-in sheet, or else text by text. Type (none) where no category fits."""
    from ..service.checks.answers import answer_check, answers_in_sheet
    from ..service.checks.figures import open_check
    from ..service.classifiers import open_classifier

    classifier = open_classifier(installation.catalog, name)
    ref = _chosen(classifier, id)
    if sheet:
        answer_check(classifier, ref.id, answers_in_sheet(classifier, sources_of([sheet])))
    else:
        _ask(classifier, ref)
    (print_json if as_json else print_check)(open_check(classifier, _chosen(classifier, ref.id)).figures)


@spot_check.command("list")
@click.argument("name")
@json_option
@with_installation
def list_checks(installation: "Installation", name: str, as_json: bool) -> None:
    """List the spot checks with their figures, newest first."""
    from ..service.checks.figures import checks_of, open_check
    from ..service.classifiers import open_classifier

    classifier = open_classifier(installation.catalog, name)
    for ref in checks_of(classifier.head):
        if not as_json:
            say(f"{ref.id}  {time.strftime('%Y-%m-%d %H:%M', time.localtime(ref.created))}  {ref.file or ''}")
        (print_json if as_json else print_check)(open_check(classifier, ref).figures)


def _chosen(classifier: "Classifier", id: str | None) -> "CheckRef":
    from ..repository.checks import find_check
    from ..service.checks.figures import checks_of

    if id is not None:
        return find_check(classifier.head, id)
    if not (refs := checks_of(classifier.head)):
        raise NotFound("There is no spot check yet. Draw one with “sortwell spot-check draw”.")
    return refs[0]


def _ask(classifier: "Classifier", ref: "CheckRef") -> None:
    """Each answer is stored as it is given."""
    from ..service.checks.answers import answer_check
    from ..service.checks.figures import open_check

    check, taxonomy = open_check(classifier, ref), classifier.head.taxonomy
    warn(f"The categories: {', '.join(sorted(classifier.head.categories))}.")
    warn("Type one, several with | between them, or (none). An empty line stops.")
    if check.outdated:
        warn("The categories have changed. Where your earlier answer is shown, an empty line keeps it.")
    for document in (
        each for each in check.documents if each.id not in check.answers or each.id in check.outdated
    ):
        warn("")
        warn(" ".join(document.text[:_SHOWN_CHARACTERS].split()))
        earlier = (
            (" | ".join(check.answers[document.id]) or NONE_NAME) if document.id in check.answers else ""
        )
        while typed := click.prompt(
            "Category", default=earlier, show_default=bool(earlier), err=True
        ).strip():
            names = [typed] if taxonomy.find(typed) else [each.strip() for each in typed.split("|")]
            if all(name and (taxonomy.find(name) or taxonomy.means_none(name)) for name in names):
                answer_check(classifier, ref.id, {document.id: names})
                break
            warn(f"There is no category “{typed}”.")
        else:
            return
