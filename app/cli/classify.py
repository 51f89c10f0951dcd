"""`sortwell classify`."""

import json
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from ..records.tones import spell_tones
from .options import indicators_option, json_option, with_installation, with_read_options
from .paths import paths_of, sources_of, user_path
from .terminal import percent, print_json, say, show_progress, warn, warn_of, written

if TYPE_CHECKING:
    from ..ingest.sources import Source
    from ..jobs.state import Output
    from ..records.imports import ReadOptions
    from ..records.results import Result
    from ..service.installation import Installation
    from ..service.training.trainer import Trainer

FORMATS: dict[str, "Output"] = {
    ".csv": "csv", ".tsv": "csv", ".xlsx": "xlsx", ".xlsm": "xlsx", ".jsonl": "jsonl", ".json": "json",
    ".zip": "zip",
}  # fmt: skip


@click.command()
@click.argument("name")
@click.argument("files", nargs=-1, metavar="[FILE | -]...")
@click.option("--text", metavar="T", help="One text, in place of a file.")
@click.option(
    "--field", "fields", multiple=True, metavar="NAME=VALUE", help="With --text, one of its fields."
)
@click.option("-o", "--output", type=user_path, metavar="OUT", help=f"A file to write: {', '.join(FORMATS)}.")
@click.option(
    "--copy-to", type=user_path, metavar="DIR", help="Copy documents into a folder for each category."
)
@click.option("--top", type=click.IntRange(0), default=5, help="How many categories to rank; 0 for all.")
@click.option("--explain", is_flag=True, help="With --text, show the words that decided.")
@indicators_option
@with_read_options(categories=False)
@json_option
@with_installation
def classify(
    installation: "Installation",
    name: str,
    files: tuple[str, ...],
    text: str | None,
    fields: tuple[str, ...],
    output: Path | None,
    copy_to: Path | None,
    top: int,
    explain: bool,
    indicators: bool,
    options: "ReadOptions",
    as_json: bool,
) -> None:
    """Sort a text, the rows of a table, or documents. Without a file, standard input is read."""
    from ..records.documents import Document
    from ..records.fields import fields_of
    from ..service import classifying
    from ..service.classifiers import open_classifier

    if text is not None and (files or copy_to):
        raise click.UsageError("Give either --text or a file.")
    if output and copy_to:
        raise click.UsageError("Give either -o or --copy-to.")
    if text is None and not files and sys.stdin.isatty():
        raise click.UsageError("Name a file to sort, or give --text.")
    if output and not as_json and output.suffix.lower() not in FORMATS:
        raise click.UsageError(f"The name of the output must end in one of {', '.join(FORMATS)}.")
    if output and any(path.resolve() == output.resolve() for path in paths_of(files)):
        raise click.UsageError("The output would replace the file that is being sorted. Choose another name.")
    if copy_to and any(copy_to.resolve().is_relative_to(path.resolve()) for path in paths_of(files)):
        raise click.UsageError(
            "The copies would land among the files being sorted. Choose a folder outside them."
        )
    if explain and (text is None or output):
        raise click.UsageError("--explain goes with --text, and prints its answer.")
    if fields and (text is None or output or not all("=" in each for each in fields)):
        raise click.UsageError("--field NAME=VALUE goes with --text, and prints its answer.")
    trainer = installation.trainer(open_classifier(installation.catalog, name))
    if text is None:
        _sort_files(trainer, sources_of(files or ["-"]), options, output, copy_to, top, as_json, indicators)
        return
    text = text.encode(errors="replace").decode()  # an argument may hold stray bytes
    if output:
        from ..ingest.sources import bytes_source

        source = bytes_source("text.jsonl", json.dumps({"text": text}).encode())
        _sort_files(trainer, [source], options, output, copy_to, top, as_json, indicators)
        return
    named = (each.encode(errors="replace").decode().split("=", 1) for each in fields)
    document = Document(text, fields=fields_of(dict(named)))
    [result] = classifying.classify(trainer, [document], top=top, explain=explain)
    (print_json if as_json else partial(_print_result, text))(result)


def _sort_files(
    trainer: "Trainer",
    sources: list["Source"],
    options: "ReadOptions",
    output: Path | None,
    copy_to: Path | None,
    top: int,
    as_json: bool,
    indicators: bool,
) -> None:
    from ..service.classifying import open_sorter
    from ..service.sorting import outputs
    from ..service.sorting.files import sort_batches
    from ..service.sorting.unsorted import open_unsorted

    format = "zip" if copy_to else FORMATS.get(output.suffix.lower(), "json") if output else "csv"
    as_json = as_json and (format in ("json", "jsonl") or not (output or copy_to))
    unsorted = open_unsorted(
        trainer.classifier, sources, options, "json" if as_json else format, indicators=indicators
    )
    if output and output.suffix.lower() == ".tsv":
        unsorted = replace(unsorted, separator="\t")
    batches = sort_batches(open_sorter(trainer), unsorted, top, people=True, on_progress=show_progress)
    if copy_to:
        summary = outputs.copy_sorted(copy_to, unsorted, batches)
    else:
        with written(output) as out:
            if as_json:
                summary = outputs.write_result_lines(out, unsorted, batches)
            else:
                summary = outputs.write_sorted(out, unsorted, batches)
                check_workbook_name(output, Path(summary.filename).suffix)
    warn_of(summary.problems, max(summary.unreadable, len(summary.problems)))
    if summary.notice:
        warn(summary.notice)
    if unsorted.notice and unsorted.notice not in (summary.notice or ""):
        warn(unsorted.notice)
    if summary.corrections:
        warn(f"To teach the corrections, run: sortwell train {unsorted.classifier} FILE")
    if output or copy_to:
        counts = f"{summary.sure:,} sure, {summary.unsure:,} unsure, {summary.none:,} with no category"
        counts += f", {summary.unreadable:,} unreadable" if summary.unreadable else ""
        warn(f"Sorted {summary.rows:,} into {output or copy_to}: {counts}.")


def check_workbook_name(output: Path | None, needed: str) -> None:
    """Excel refuses a workbook whose name is wrong about its macros."""
    if output and needed in (".xlsx", ".xlsm") and output.suffix.lower() != needed:
        macros = "has macros" if needed == ".xlsm" else "has no macros"
        raise click.UsageError(f"The workbook {macros}, so the name of the output must end in {needed}.")


def _print_result(text: str, result: "Result") -> None:
    say(f"{result.verdict}: {', '.join(result.categories) or result.reason}")
    if result.group and result.group.id:
        say(f"{result.group.verdict} of the group: {result.group.id}")
    if result.tone:
        say(
            f"Tone: {result.tone}"
            + (f" ({spell_tones(result.tones or {})})" if len(result.tones or ()) > 1 else "")
        )
    for mention in result.mentions or ():
        say(f"{mention.category}: “{' '.join(text[mention.start : mention.end].split())}”")
    if result.unsure:
        say(f"To check: {', '.join(result.unsure)}")
    if result.rule:
        say(f"By the rule “{result.rule.contains}”. The model alone would say:")
    elif result.votes:
        votes = (f"{' | '.join(each.categories) or 'none'} {each.votes:,}" for each in result.votes)
        say(f"By your own votes on this text ({', '.join(votes)}). The model alone would say:")
    for ranked in result.ranking if result.verdict != "none" else ():
        say(f"{percent(ranked.likelihood):>8}  {ranked.id}")
    for category, found in (result.evidence_by_category or {"": result.evidence or []}).items():
        if category and found:
            say(f"Why {category}:")
        for evidence in found:
            where = f" in {evidence.field}" if evidence.field else ""
            say(f"{'for' if evidence.weight > 0 else 'against':>8}  “{evidence.text}”{where}")
