"""`sortwell results`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .options import json_option, with_installation, with_read_options
from .paths import paths_of, user_path
from .tables import table_for
from .terminal import percent, print_json, say, written

if TYPE_CHECKING:
    from ..records.imports import ReadOptions
    from ..records.shares import Breakdown, Share, Shares, Subgroup
    from ..service.installation import Installation

_FORMATS = (".csv", ".xlsx", ".svg")
_NAME_WIDTH = 40
_LISTED_IN_SUBGROUP = 4


@click.command()
@click.argument("name")
@click.argument("files", nargs=-1, metavar="[FILE | -]...")
@click.option("--by", metavar="C", help="A column or field to break the shares down by.")
@click.option("--period", type=click.Choice(["day", "week", "month", "quarter", "year"]), help="For dates.")
@click.option("--dates", type=click.Choice(["dmy", "mdy", "ymd"]), help="Their order, if it is unclear.")
@click.option("--decimals", type=click.Choice(["point", "comma"]), help="The mark in amounts such as 1,250.")
@click.option("--against", metavar="SUBGROUP", help="The subgroup that the others are compared with.")
@click.option("--compare", metavar="SUBGROUP", help="The one subgroup to compare, in place of all.")
@click.option("--only", metavar="CATEGORY", help="The one category that a breakdown's chart shows.")
@click.option("--groups", is_flag=True, help="Write the chart or the sheet of the groups.")
@click.option("--title", default="", help="The title of the chart or the workbook.")
@click.option("--file", "kept", metavar="ID", help="A kept file, in place of all rows.")
@click.option("--examples", is_flag=True, help="Of all rows: also count those posted with a category.")
@click.option(
    "-o", "--output", type=user_path, metavar="OUT", help="A .csv sheet, .xlsx workbook or .svg chart."
)
@with_read_options(categories=False)
@json_option
@with_installation
def results(
    installation: "Installation",
    name: str,
    files: tuple[str, ...],
    kept: str | None,
    examples: bool,
    output: Path | None,
    options: "ReadOptions",
    as_json: bool,
    title: str,
    only: str | None,
    groups: bool,
    **division: Any,
) -> None:
    """Show the share of each category in a file, or else among all stored rows."""
    from ..records.shares import Division, Showing
    from ..service.classifiers import open_classifier
    from ..service.table.figures import shares_of
    from ..service.table.handouts import write_figures

    if output and output.suffix.lower() not in _FORMATS:
        raise click.UsageError(f"The name of the output must end in one of {', '.join(_FORMATS)}.")
    if output and any(path.resolve() == output.resolve() for path in paths_of(files)):
        raise click.UsageError(
            "The output would replace the file that is being counted. Choose another name."
        )
    classifier = open_classifier(installation.catalog, name)
    table, _ = table_for(installation.trainer(classifier), files, options, kept, examples=examples)
    shares = shares_of(classifier, table, Division(**division))
    if output:
        with written(output) as out:
            showing = Showing(title=title, only=only, groups=groups, **division)
            write_figures(out, classifier, table, shares, showing, output.suffix.lower()[1:])
    (print_json if as_json else _print_shares)(shares)


def _print_shares(shares: "Shares") -> None:
    from ..export.wording import non_answers

    say(f"{shares.name}: {shares.documents:,} rows.")
    if shares.checks:
        answered = sum(each.answered for each in shares.checks)
        say(f"Corrected for the model's mistakes with spot checks of {answered:,} texts.")
    elif shares.outdated_check:
        say(
            "The categories have changed since the spot check. Answer it again, and it corrects these shares."
        )
    elif not shares.none.estimate:
        say("These shares count guesses too. A spot check would correct them.")
    if shares.non_answers:
        say(non_answers(shares))
    if shares.groups:
        _print_table("group", shares.groups)
    _print_table("category", shares.rows)
    if shares.tone:
        _print_tones(shares)
    if shares.breakdown:
        _print_breakdown(shares.breakdown)
        _print_differences(shares.breakdown)


def _print_table(heading: str, shares: list["Share"]) -> None:
    width = _width(heading, shares)
    say()
    corrected = "  corrected  95% range" if shares[0].estimate else ""
    say(f"{heading:<{width}}      texts   labelled       sure     unsure   share{corrected}")
    for each in shares:
        counts = "".join(f"{count:>11,}" for count in (each.documents, each.labelled, each.sure, each.unsure))
        line = f"{each.key:<{width}}{counts}{percent(each.share):>8}"
        if found := each.estimate:
            line += f"{percent(found.value):>11}  {percent(found.low)} to {percent(found.high)}"
        say(line)


def _print_tones(shares: "Shares") -> None:
    from ..export import tones
    from ..export.wording import span

    width = _width("category", shares.rows)
    say()
    say("The tones, as corrected shares of all rows:" if tones.are_measured(shares) else tones.GUESSED)
    for share in shares.categories:
        parts = (
            f"{tone} {percent(best)} ({span(estimate, 1) if estimate else rows})"
            for tone, rows, best, estimate in tones.tones_of(share)
        )
        say(f"{share.key:<{width}}  {', '.join(parts)}")


def _width(heading: str, shares: list["Share"]) -> int:
    return min(max(len(heading), *(len(each.key) for each in shares)), _NAME_WIDTH)


def _print_breakdown(breakdown: "Breakdown") -> None:
    from ..records.shares import Subgroup

    is_corrected = any(subgroup.estimates for subgroup in breakdown.subgroups)
    say()
    say(f"The largest categories by {breakdown.column}, {'corrected' if is_corrected else 'as sorted'}:")
    width = min(max(map(len, breakdown.places), default=0), _NAME_WIDTH)
    subgroups = {each.value: each for each in breakdown.subgroups}
    for subgroup in (subgroups.get(value) or Subgroup(value, 0, {}, 0, 0) for value in breakdown.places):
        sizes = {
            name: each.value for name, each in subgroup.estimates.items() if each.value
        } or subgroup.categories
        largest = sorted(sizes, key=lambda name: -sizes[name])[:_LISTED_IN_SUBGROUP]
        named = ", ".join(_share_in(subgroup, each) for each in largest)
        say(f"{subgroup.value:<{width}}{subgroup.documents:>11,}  {named}")


def _print_differences(breakdown: "Breakdown") -> None:
    from ..export.wording import comparisons, outcome

    if found := comparisons(breakdown):
        say()
        say(outcome(found))
    is_one_pair = len({each.subgroup for each in found}) == 1
    for each in found:
        if is_one_pair or each.difference.beyond_chance:
            say(f"{each.sentence} {each.verdict}.")


def _share_in(subgroup: "Subgroup", category: str) -> str:
    if found := subgroup.estimates.get(category):
        return f"{category} {percent(found.value)} ({percent(found.low)} to {percent(found.high)})"
    return f"{category} {percent(subgroup.count(category) / subgroup.documents)}"
