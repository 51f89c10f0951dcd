"""Writing for a person at a terminal, and to files."""

import io
import os
import re
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import IO, TYPE_CHECKING

import click

from ..errors import Invalid

if TYPE_CHECKING:
    from ..records.checks import CheckFigures
    from ..records.downloads import Download
    from ..records.imports import ImportSummary, Problem
    from ..records.reports import Advice, Report
    from ..records.split import Split

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_LISTED = 20
_QUOTED, _QUOTED_CHARACTERS = 2, 100  # texts of each category


def write_utf8() -> None:
    """Windows gives pipes and files its ANSI code page, which lacks most of the world's letters."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace"
            )


_steps: deque[tuple[float, float]] = deque(maxlen=5)  # of the work in hand: a share, and when it was reached


def printable(text: str) -> str:
    """People's text must not steer the terminal."""
    return _CONTROL.sub(lambda match: repr(match[0])[1:-1], text)


def say(text: str = "") -> None:
    show_progress(None)
    click.echo(printable(text))


def warn(text: str) -> None:
    show_progress(None)
    click.echo(printable(text), err=True)


def show_progress(share: float | None) -> None:
    """None clears the line. The time left goes by the last few steps, since stages differ in their pace."""
    if share is None or (_steps and share < _steps[-1][0]):
        _steps.clear()
    if share is None:
        _rewrite_line("")
        return
    _steps.append((share, now := time.monotonic()))
    earlier, then = _steps[0]
    seconds = (now - then) * (1 - share) / (share - earlier) if share > earlier else 0
    left = f", about {timedelta(seconds=round(seconds))} left" if seconds >= 1 else ""
    _rewrite_line(f"Working… {share:.0%}{left}")


def download_display() -> Callable[["Download"], None]:
    from ..records.downloads import by_quarters

    return (lambda download: _rewrite_line(str(download))) if sys.stderr.isatty() else by_quarters(warn)


def _rewrite_line(text: str) -> None:
    if sys.stderr.isatty():
        click.echo(f"\r\x1b[K{text}", err=True, nl=False)


def print_json(value: object) -> None:
    import msgspec

    show_progress(None)
    click.echo(msgspec.json.encode(value))


def percent(share: float | None) -> str:
    return "-" if share is None else f"{share:.1%}"


def warn_of(problems: Sequence["Problem"], total: int) -> None:
    for problem in problems[:_LISTED]:
        place = ", ".join(filter(None, [problem.file or "", (problem.row and f"row {problem.row}") or ""]))
        warn(f"{place[:1].upper()}{place[1:]}: {problem.reason}")
    if total > _LISTED:
        warn(f"… and {total - _LISTED:,} more.")


def print_import(summary: "ImportSummary") -> None:
    if summary.defined:
        say(f"Took {len(summary.defined):,} categories from a code frame. To read it as texts, add --texts.")
        if not summary.rows:
            return
    columns = f"text in {' + '.join(summary.text_columns)}"
    if summary.category_columns:
        columns += f", categories in {', '.join(summary.category_columns)}"
    if summary.field_columns:
        columns += f", fields in {', '.join(summary.field_columns)}"
    say(f"Read {summary.rows:,} rows ({columns}).")
    say(f"Added {summary.added:,}, already known {summary.duplicates:,}, skipped {summary.skipped:,}.")
    if summary.repeats:
        say(f"Repeated rows that count as further votes: {summary.repeats:,}.")
    for spelling, name in list(summary.merged.items())[:_LISTED]:
        say(f"“{spelling}” was taken as “{name}”.")
    for note in summary.notes:
        say(note)


def print_check(check: "CheckFigures") -> None:
    say(f"On a random sample of your real texts ({check.answered:,} of {check.size:,} answered):")
    for label, each in (
        ("right answers", check.accuracy),
        ("right when sure", check.sure_right),
        ("answers that are sure", check.sure_share),
        ("texts that fit no category", check.none_share),
        *([("right tones", check.tones_right)] if check.tones_right else []),
    ):
        say(f"  {label:<27}{percent(each.value):>6}  ({percent(each.low)} to {percent(each.high)})")
    for label, found in (("kappa, model and people", check.kappa), ("alpha, among the coders", check.alpha)):
        if found and found.value is not None:
            say(f"  {label:<27}{found.value:>6.2f}  ({found.low:.2f} to {found.high:.2f})")
    if check.people:
        say(f"Answered by {', '.join(f'{each.name} ({each.answered:,})' for each in check.people)}.")
        say(f"Texts that wait for a coder: {check.waiting:,}. Disagreements to settle: {check.disputed:,}.")
    if check.untoned:
        say(f"Answers that need a tone before the tones are measured: {check.untoned:,}.")
    if check.withheld:
        say("The model's figures would give other coders' answers away, and come once you catch up.")


def print_report(report: "Report") -> None:
    say(report.choice)
    if rare := report.rare:
        low, high = map(percent, rare.interval)
        say(f"{rare} ({low} to {high}). {percent(rare.common_share)} of the texts are “{rare.common}”.")
    if report.check:
        print_check(report.check)
    place = "On the test file" if report.measured_on == "test_file" else "On your examples"
    if report.accuracy is None and not report.check:
        checked = "too few texts have" if report.documents else "no text has"
        say(f"It does not know its accuracy yet: {checked} been checked by a person.")
    elif report.accuracy is None:
        say("There are too few examples to tell how often it is right on them.")
    elif report.answered_right_interval:
        low, high = map(percent, report.answered_right_interval)
        total = report.judged + report.out_of_scope
        say(f"{place}: right on {percent(report.answered_right)} of {total:,} documents ({low} to {high}).")
    if report.accuracy != report.answered_right:
        say(f"Of those with a category, its first guess is right on {percent(report.accuracy)}.")
    if report.multi_label:
        say(f"F1: {percent(report.micro_f1)} micro, {percent(report.macro_f1)} macro.")
    if report.sure_share:
        say(f"Sure of {percent(report.sure_share)}, and then right on {percent(report.sure_precision)}.")
    if report.documents:
        _print_categories(report)
    for note in [*report.notes, *(each.text for each in report.advice if _is_worth_saying(each, report))]:
        say(note)


def _is_worth_saying(advice: "Advice", report: "Report") -> bool:
    return advice.kind in ("describe", "add_texts", "several") or bool(advice.category and report.documents)


def _print_categories(report: "Report") -> None:
    largest = sorted(report.categories, key=lambda category: -category.documents)[:_LISTED]
    width = min(max(len("category"), *(len(category.id) for category in largest)), 40)
    say()
    is_measured = report.accuracy is not None  # what is too few for the whole is too few for a part
    say(f"{'category':<{width}}  documents{'  precision  recall' if is_measured else ''}")
    for each in largest:
        figures = f"  {percent(each.precision):>9}  {percent(each.recall):>6}" if is_measured else ""
        say(f"{each.id:<{width}}  {each.documents:>9,}{figures}")
    if len(report.categories) > _LISTED:
        say(f"… and {len(report.categories) - _LISTED:,} more, which --json lists.")


def print_split(split: "Split") -> None:
    sample = f", estimated from a random {split.sampled:,}" if split.sampled < split.pile else ""
    say()
    say(f"Its guesses for the {split.pile:,} texts that have no category{sample}:")
    largest = sorted(split.categories, key=lambda part: -part.documents)[:_LISTED]
    for part in [*largest, *([split.none] if split.none.documents else [])]:
        say(f"{part.share:>6.1%}  {part.id or 'None of these'} ({part.documents:,})")
        for guess in part.texts[:_QUOTED]:
            say(f"          {' '.join(guess.text.split())[:_QUOTED_CHARACTERS]}")
    if len(split.categories) > _LISTED:
        say(f"… and {len(split.categories) - _LISTED:,} more, which --json lists.")
    if split.moved and split.moved.documents:
        say(f"Texts that have moved since the split was last shown: {split.moved.documents:,}.")


@contextmanager
def written(path: Path | None) -> Iterator[IO[bytes]]:
    """A file that takes the place of `path` only once it is whole. Without a path, standard output."""
    if path is None or (path.exists() and not path.is_file() and not path.is_dir()):
        with click.open_file(str(path or "-"), "wb") as stream:
            yield stream
        return
    partial = path.with_name(f".{path.name}.{os.getpid()}.part")
    try:
        with partial.open("wb") as out:
            yield out
        partial.replace(path)
    except OSError as error:
        raise Invalid(f"{path} cannot be written: {error.strerror}.") from None
    finally:
        partial.unlink(missing_ok=True)
