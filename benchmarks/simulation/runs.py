"""The kinds of sequence, and how often the ranges hold in each.

python -m benchmarks.simulation.runs
"""

from collections.abc import Callable
from statistics import fmean
from typing import NamedTuple

from ..tables import judged, print_head, print_heading, print_judged
from .audit import Range, check_agreement, check_export, shown_ranges
from .coders import check_in_pairs, give_up_on_ben, go_on_coding, settle
from .searching import search, shown_bounds
from .team import Team
from .world import group_of

Step = Callable[[Team], None]

_CHECKING: list[Step] = [Team.check, Team.go_on_with_a_check]
_ROWS: list[Step] = [
    Team.add_file,
    Team.add_a_file_again,
    Team.post_rows,
    Team.sort_file,
    Team.delete_file,
    Team.undo,
]
_LABELS: list[Step] = [Team.correct_a_bar, Team.correct_a_bar, Team.confirm_a_bar]
_CATEGORIES: list[Step] = [
    *(Team.add_category, Team.merge, Team.delete_category),
    *(Team.undo, Team.undo, Team.look_over_checks, Team.look_over_checks, Team.correct_a_bar),
]
_ANSWERS: list[Step] = [Team.pin, Team.unpin, Team.add_rule, Team.correct_a_bar]
_ALL = [*_ROWS, *_LABELS, *_CATEGORIES, *_ANSWERS, *_CHECKING]
_SEARCHING = [*_ALL, *[search] * 12]
_CODING: list[Step] = [check_in_pairs, go_on_coding, go_on_coding, settle, settle, give_up_on_ben]


class Kind(NamedTuple):
    steps: list[Step]
    several: bool = False
    checking: list[Step] = _CHECKING  # the first of them begins each run
    tone: bool = False
    groups: bool = False


KINDS = {
    "Partial checks": Kind([]),
    "Files that come and go": Kind([*_ROWS, Team.check]),
    "Purposeful corrections": Kind(_LABELS),
    "Changing categories": Kind(_CATEGORIES),
    "Pins and rules": Kind(_ANSWERS),
    "All of these": Kind(_ALL),
    "Two coders, amid other changes": Kind([*_CATEGORIES, Team.pin, Team.post_rows], checking=_CODING),
    "All, with several categories a text": Kind(_ALL, several=True),
    "Searches, amid all of these": Kind(_SEARCHING),
    "Searches, with several categories a text": Kind(_SEARCHING, several=True),
    "All, with tones": Kind(_ALL, tone=True),
    "All, with several categories and tones": Kind(_ALL, several=True, tone=True),
    "All, with groups": Kind([*_ALL, Team.regroup, Team.regroup], groups=True),
    "All, with groups, several categories and tones": Kind(
        [*_ALL, Team.regroup, Team.regroup], several=True, tone=True, groups=True
    ),
}


def run(kind: Kind, seed: int, steps: int = 10, rows: int = 600) -> list[Range]:
    """Every range that was shown. It raises AssertionError if two counts of one thing differ."""
    team, ranges = Team(seed, rows, several=kind.several, tone=kind.tone), list[Range]()
    team.add_file()
    while kind.groups and not any(map(group_of, team.world.names)):
        team.regroup()
    chosen = team.chance.choices([*kind.steps, *kind.checking], k=steps)
    for step in [kind.checking[0], *chosen, Team.look_over_checks]:
        step(team)
        ranges += shown_ranges(team)
        ranges += shown_bounds(team) if search in kind.steps else ()
        if team.chance.random() < 0.2:
            check_agreement(team)
    check_agreement(team)
    check_export(team)
    return ranges


def report(runs: int = 100) -> None:
    print_heading(
        "Ranges in use",
        f"{runs:,} runs of twelve steps for each kind, on files of 600 rows. Each cell is the percentage of "
        "open ranges that held the truth. In every run, all interfaces agreed on every count. "
        "With groups or else tones, the shares are those of the groups, or of each category's tones.",
    )
    print_head(
        "Sequences",
        "Ranges",
        "Width of a share's",
        "Shares",
        "By month",
        "Differences",
        "Bounds of searches",
        "Wrong closed ones",
        "Met",
    )
    for name, kind in KINDS.items():
        ranges = [each for seed in range(runs) for each in run(kind, seed)]
        held = (
            judged(100 * fmean(each.holds for each in ranges if each.of == of), ".1f", least=90)
            for of in ("group" if kind.groups else "tone" if kind.tone else "share", "month", "difference")
        )
        bounds = [each.holds for each in ranges if each.of == "bound"]
        bounded = judged(100 * fmean(bounds), ".1f", least=95) if bounds else ("", True)
        closed = judged(sum(each.of.startswith("closed") for each in ranges), "d", most=0)
        width = fmean(each.width for each in ranges if each.of == "share")
        print_judged([name, f"{len(ranges):,}", f"{100 * width:.1f}"], [*held, bounded, closed])


if __name__ == "__main__":
    report()
