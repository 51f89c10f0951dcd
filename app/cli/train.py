"""`sortwell train` and `sortwell evaluate`."""

import json
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import click

from ..errors import Conflict, NotFound
from .options import json_option, with_installation, with_read_options
from .paths import sources_of
from .terminal import print_import, print_json, print_report, print_split, show_progress, warn, warn_of

if TYPE_CHECKING:
    from ..records.imports import ReadOptions
    from ..records.reports import Report
    from ..service.installation import Installation


@click.command()
@click.argument("name")
@click.argument("files", nargs=-1, metavar="[FILE...]")
@click.option(
    "--add-category",
    "added",
    multiple=True,
    metavar="NAME[=DESCRIPTION]",
    help="A category, which needs no examples. Repeat it for each.",
)
@click.option("--algorithm", metavar="A", help="auto (the default), linear, semantic, sortdc or bar.")
@click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Any other setting.")
@with_read_options(categories=True)
@json_option
@with_installation
def train(
    installation: "Installation",
    name: str,
    files: tuple[str, ...],
    added: tuple[str, ...],
    algorithm: str | None,
    assignments: tuple[str, ...],
    options: "ReadOptions",
    as_json: bool,
) -> None:
    """Add categories, examples or unlabelled texts to a classifier, creating it if need be, and train it."""
    from ..records.settings import Settings
    from ..records.taxonomy import Category, check_category
    from ..service import classifiers
    from ..service.categories import add_categories
    from ..service.imports.importing import import_files
    from ..service.reports import final_report
    from ..service.table.split import split_pile

    settings = dict(map(_setting, assignments)) | ({"algorithm": algorithm} if algorithm else {})
    descriptions = {category: text for category, _, text in (each.partition("=") for each in added)}
    # What is wrong is refused before anything is stored.
    classifiers.merged_settings(Settings(), settings)
    for category, text in descriptions.items():
        check_category(Category(category, text))
    sources = sources_of(files) if files else []
    if not (sources or descriptions):
        _require_existing(installation, name)
    with classifiers.opened_or_created(installation.catalog, name, settings) as classifier:
        add_categories(classifier, descriptions)
        summary = import_files(classifier, sources, options, on_progress=show_progress) if sources else None
    classifiers.change_settings(classifier, settings)
    if summary:
        warn_of(summary.problems, summary.skipped)
        if not as_json:
            print_import(summary)
    trainer, report, split = installation.trainer(classifier), None, None
    try:
        report = final_report(trainer)
    except Conflict as error:
        warn(error.detail)
    if report and classifier.head.uncategorised:
        split = split_pile(trainer)
    if as_json:
        print_json({"import": summary, "report": report, "split": split})
    elif report:
        print_report(report)
        if split:
            print_split(split)


@click.command()
@click.argument("name")
@click.argument("file", required=False)
@click.option(
    "--fail-under",
    type=click.FloatRange(0, 1),
    metavar="X",
    help="Exit with 1 if the accuracy (micro-F1 if multi-label) is below X, from 0 to 1.",
)
@with_read_options(categories=True)
@json_option
@with_installation
def evaluate(
    installation: "Installation",
    name: str,
    file: str | None,
    fail_under: float | None,
    options: "ReadOptions",
    as_json: bool,
) -> None:
    """Say how good a classifier is: on a test file, or else on its own held-out examples."""
    from ..service import reports
    from ..service.classifiers import open_classifier
    from ..service.imports.readings import documents_to_test

    classifier = open_classifier(installation.catalog, name)
    trainer = installation.trainer(classifier)
    if file is None:
        report = reports.current_report(trainer)
    else:
        report = reports.evaluate(trainer, *documents_to_test(classifier, sources_of([file]), options))
    (print_json if as_json else print_report)(report)
    if fail_under is not None:
        _require_score(report, fail_under)


def _require_score(report: "Report", least: float) -> None:
    name, score = ("micro-F1", report.micro_f1) if report.multi_label else ("accuracy", report.accuracy)
    if score is None:
        raise Conflict(f"There are too few examples to measure the {name}. Add some, or name a test file.")
    if not score >= least:
        raise Conflict(f"The {name} is {score:.4f}, which is below {least:g}.")


def _require_existing(installation: "Installation", name: str) -> None:
    from ..service.classifiers import open_classifier

    try:
        open_classifier(installation.catalog, name)
    except NotFound:
        raise click.UsageError(
            f"There is no classifier “{name}” yet. Give a FILE or --add-category."
        ) from None


def _setting(assignment: str) -> tuple[str, Any]:
    key, equals, value = assignment.partition("=")
    if not equals:
        raise click.BadParameter("Write a setting as KEY=VALUE, such as stemming=true.", param_hint="--set")
    with suppress(ValueError):
        return key, value if key == "name" else json.loads(value)
    return key, value
