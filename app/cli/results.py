"""`sortwell results`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from .options import json_option, with_installation, with_read_options
from .paths import paths_of, sources_of, user_path
from .terminal import percent, print_json, say, show_progress, written

if TYPE_CHECKING:
    from ..records.imports import ReadOptions
    from ..records.shares import Breakdown, Shares
    from ..service.installation import Installation

_FORMATS = (".csv", ".xlsx", ".svg")
_NAME_WIDTH = 40
_LISTED_IN_GROUP = 4


@click.command()
@click.argument("name")
@click.argument("files", nargs=-1, metavar="[FILE | -]...")
@click.option("--by", metavar="C", help="A column or field to break the shares down by.")
@click.option("--period", type=click.Choice(["day", "week", "month", "quarter", "year"]), help="For dates.")
@click.option("--dates", type=click.Choice(["dmy", "mdy", "ymd"]), help="Their order, if it is unclear.")
@click.option("--examples", is_flag=True, help="Of the pile: also count what came with a category.")
@click.option(
    "-o", "--output", type=user_path, metavar="OUT", help="A .csv or .xlsx sheet, or an .svg chart."
)
@with_read_options(categories=False)
@json_option
@with_installation
def results(
    installation: "Installation",
    name: str,
    files: tuple[str, ...],
    examples: bool,
    output: Path | None,
    options: "ReadOptions",
    as_json: bool,
    **grouping: Any,
) -> None:
    """Show the share of each category in a file, or else in the stored pile."""
    from ..export.shares import write_results_file
    from ..records.shares import Grouping
    from ..service.classifiers import open_classifier
    from ..service.results import estimates, pile
    from ..service.results.files import sort_for_census
    from ..service.results.shares import shares_of

    if output and output.suffix.lower() not in _FORMATS:
        raise click.UsageError(f"The name of the output must end in one of {', '.join(_FORMATS)}.")
    if output and any(path.resolve() == output.resolve() for path in paths_of(files)):
        raise click.UsageError(
            "The output would replace the file that is being counted. Choose another name."
        )
    classifier = open_classifier(installation.catalog, name)
    queue = installation.jobs(classifier)
    if files:
        census = sort_for_census(installation.trainer(classifier), sources_of(files), options, show_progress)
    else:
        census = pile.counted_pile(installation.trainer(classifier), float("inf"), examples=examples)
    estimates.baseline_job(classifier, queue, float("inf"))
    shares = shares_of(classifier, census, Grouping(**grouping))
    if output:
        with written(output) as out:
            write_results_file(out, output.suffix.lower()[1:], shares)
    (print_json if as_json else _print_shares)(shares)


def _print_shares(shares: "Shares") -> None:
    from ..records.documents import NONE_NAME

    say(f"{shares.name}: {shares.documents:,} texts.")
    if shares.check:
        say(f"Corrected for the model's mistakes with a spot check of {shares.check.answered:,} texts.")
    else:
        say("These shares count guesses too. A spot check would correct them.")
    width = min(max(len("category"), *(len(each.id or "") for each in shares.rows)), _NAME_WIDTH)
    say()
    corrected = "  corrected  95% range" if shares.check else ""
    say(f"{'category':<{width}}      texts   labelled       sure     unsure   share{corrected}")
    for each in shares.rows:
        counts = "".join(f"{count:>11,}" for count in (each.documents, each.labelled, each.sure, each.unsure))
        line = f"{each.id or NONE_NAME:<{width}}{counts}{percent(each.share):>8}"
        if found := each.estimate:
            line += f"{percent(found.value):>11}  {percent(found.low)} to {percent(found.high)}"
        say(line)
    if shares.breakdown:
        _print_breakdown(shares.breakdown)


def _print_breakdown(breakdown: "Breakdown") -> None:
    say()
    say(f"The largest categories by {breakdown.column}, as sorted:")
    width = min(max((len(group.value) for group in breakdown.groups), default=0), _NAME_WIDTH)
    for group in breakdown.groups:
        largest = sorted(group.categories.items(), key=lambda pair: -pair[1])[:_LISTED_IN_GROUP]
        named = ", ".join(f"{name} {percent(count / group.documents)}" for name, count in largest)
        say(f"{group.value:<{width}}{group.documents:>11,}  {named}")
