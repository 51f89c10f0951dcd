"""The benchmark command."""

import compileall
import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

import click

from . import shares
from .bench import Bench
from .machine import describe_machine
from .processes import SORTWELL, run
from .sections import (
    ablation,
    accuracy,
    checks,
    features,
    few,
    finding,
    groups,
    labelling,
    load,
    mail,
    piles,
    rare,
    records,
    speed,
    stopping,
    tables,
    themes,
    tone,
    topics,
    trust,
)
from .sections.speed import meaning
from .simulation import runs as simulation
from .stores import isolate

SECTIONS: dict[str, Callable[[Bench], None]] = {
    "accuracy": accuracy.report,
    "ablation": ablation.report,
    "trust": trust.report,
    "names": few.report_names,
    "piles": piles.report,
    "examples": few.report_examples,
    "checks": checks.report,
    "records": records.report,
    "groups": groups.report,
    "mail": mail.report,
    "themes": themes.report,
    "topics": topics.report,
    "tone": tone.report,
    "finding": finding.report,
    "stopping": stopping.report,
    "rare": rare.report,
    "shares": lambda bench: shares.report(bench.size(1000)),
    "ranges": lambda bench: simulation.report(bench.size(100)),
    "tables": tables.report,
    "speed": speed.report,
    "auto": meaning.report,
    "labelling": labelling.report,
    "features": features.report,
    "load": load.report,
}


@click.command()
@click.argument("data", type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path))
@click.argument("sections", nargs=-1, type=click.Choice(list(SECTIONS)))
@click.option(
    "--set",
    "sets",
    multiple=True,
    metavar="PATTERN",
    help="Use only these sets, such as 'sib-*'. May be repeated.",
)
@click.option(
    "--without",
    multiple=True,
    metavar="PATTERN",
    help="Leave out sets or peers, such as '20news@0+pile', 'SetFit' or '*SVM on cooking'. May be repeated.",
)
@click.option("--repeats", type=click.IntRange(1, 7), default=3, show_default=True, help="Of each quick job.")
@click.option("--load-seconds", type=click.IntRange(1, 3600), default=300, show_default=True)
@click.option("--quick", is_flag=True, help="Shrink every input, to see that the benchmark itself works.")
def main(
    data: Path,
    sections: tuple[str, ...],
    sets: tuple[str, ...],
    without: tuple[str, ...],
    repeats: int,
    load_seconds: int,
    quick: bool,
) -> None:
    """Measure Sortwell beside its peers, and print Markdown tables: all sections, or those named.

    DATA holds a folder for each set, with train.jsonl.gz and test.jsonl.gz, whose lines are
    {"id", "text", "labels"}. Sets that it lacks are left out. It needs Linux, MinIO, and the
    packages of the `dev` and `benchmarks` extras.
    """
    isolate()
    compileall.compile_dir(Path(__file__).parents[1] / "app", quiet=1)  # as pip did for the peers
    print(
        describe_machine() + (" **The inputs are shrunk, so these figures mean nothing.**" if quick else "")
    )
    with ExitStack() as cleanup:
        scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        bench = Bench(data, scratch, cleanup, sets, without, repeats, load_seconds, quick)
        if "SORTWELL_ENCODER" not in os.environ:
            run([SORTWELL, "encoders", "fetch"], bench.folder)  # so that no download is timed
        failed = [name for name in sections or SECTIONS if not _completes(name, bench)]
    bench.baseline.report()
    if failed:
        raise click.ClickException(f"These sections did not finish: {', '.join(failed)}.")


def _completes(section: str, bench: Bench) -> bool:
    start = time.monotonic()
    try:
        SECTIONS[section](bench)
    except Exception:  # one section's fault must not cost a long run the others
        traceback.print_exc()
        return False
    print(f"({section} took {time.monotonic() - start:.0f} s)", file=sys.stderr)
    return True


if __name__ == "__main__":
    main()
