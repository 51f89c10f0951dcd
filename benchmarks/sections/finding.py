"""How early a search offers the wanted texts, and how long a whole screening takes, beside ASReview."""

import json
import resource
from functools import partial
from statistics import fmean

from ..bench import Bench
from ..jsonl import Row
from ..learners import ASREVIEW, print_missing, program_of
from ..processes import Command, Cost, module, run, side_by_side
from ..screening import SCREENS, Pile, known_pair, load_pile, mean_position
from ..tables import judged, print_head, print_heading, print_row
from .speed.ratios import print_faster, print_speed_head

_OTHERS = ("policy", "cooking", "stackoverflow", "sib-deu_Latn")
_ALGORITHMS = ("linear", "auto")
_STARTS, _MOST_POSITION, _LEAST_SPEED = 5, 7.3, 2


def report(bench: Bench) -> None:
    print_heading(
        "Finding",
        "The mean position of the wanted texts in the order of reading, in percent of the pile. Both sides "
        "start from the same known text of each kind, and learn after every ten. Times are CPU time.",
    )
    print_missing(ASREVIEW)
    print_head("Set", ASREVIEW, *(f"`{each}`" for each in _ALGORITHMS))
    screens = [_print_positions(bench, name, _STARTS) for name in bench.among(SCREENS)]
    if len(screens) == len(SCREENS):
        *others, auto = map(fmean, zip(*screens, strict=True))
        cells = [*(f"{each:.1f}" for each in others), judged(auto, ".1f", most=_MOST_POSITION)[0]]
        print_row("Mean", *[""] * (len(others) < len(_ALGORITHMS)), *cells)
    for name in bench.among(_OTHERS):
        _print_positions(bench, name, 1)
    print_speed_head()
    for name in bench.among(SCREENS):
        if bench.peers(name, [ASREVIEW]):
            _print_speed(bench, name)


def _programs(bench: Bench, name: str) -> list[Command]:
    peers = [program_of(peer) for peer in bench.peers(name, [ASREVIEW])]
    return [*peers, *(module("programs.screen", algorithm) for algorithm in _ALGORITHMS)]


def _searches(pile: Pile, starts: int) -> list[Row]:
    return [
        {"category": name, "description": description, "known": known_pair(pile.wanted(name), seed)}
        for name, description in pile.sought.items()
        for seed in range(starts)
    ]


def _print_positions(bench: Bench, name: str, starts: int) -> list[float]:
    pile = load_pile(bench.data, name)
    searches, figures = _searches(pile, 1 if bench.quick else starts), []
    files = bench.write(pile.rows), bench.write(searches)
    for program in _programs(bench, name):
        orders = map(json.loads, run([*program, *files]).output.splitlines())
        wanted = (pile.wanted(each["category"]) for each in searches)
        figures.append(fmean(mean_position(*pair) for pair in zip(orders, wanted, strict=True)))
    print_row(f"`{name}`", *[""] * (len(figures) == len(_ALGORITHMS)), *(f"{each:.1f}" for each in figures))
    return figures


def _print_speed(bench: Bench, name: str) -> None:
    pile = load_pile(bench.data, name)
    arguments = bench.write(pile.rows), bench.write(_searches(pile, 1)), "all"
    measures = [partial(_cpu_cost, [*program, *arguments]) for program in _programs(bench, name)]
    theirs, *ours = side_by_side(measures, bench.repeats)
    for algorithm, cost in zip(_ALGORITHMS, ours, strict=True):
        print_faster(f"Read all of `{name}` with `{algorithm}`", cost, ASREVIEW, theirs, _LEAST_SPEED)


def _cpu_cost(command: Command) -> Cost:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = run(command).cost.peak
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return Cost(after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, peak)
