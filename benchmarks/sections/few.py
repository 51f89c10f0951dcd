"""Accuracy with few examples or none, and in other languages."""

from collections.abc import Sequence
from statistics import mean

from ..bench import Bench
from ..learners import SETFIT, print_missing
from ..scores import accuracy, choice_of, share_right
from ..tables import met, print_head, print_heading, print_row

SETFIT_SETS = ("stackoverflow@10", "sib-eng_Latn@10")  # it takes minutes for each

_LANGUAGES = ("eng_Latn", "deu_Latn", "spa_Latn", "rus_Cyrl", "hin_Deva", "zho_Hans")
_PROJECTS = ("bitcoin", "opencv", "react", "tensorflow", "vscode")
# A target is that of one set, or of the mean of a family.
_FAMILIES = {
    "sib-*@0+pile": [f"sib-{language}@0+pile" for language in _LANGUAGES],
    "sib-*@10": [f"sib-{language}@10" for language in _LANGUAGES],
    "issues-*": [f"issues-{project}" for project in _PROJECTS],
}
_NAMES_TARGETS = {
    "stackoverflow@0+pile": 87.0,
    "clinc@0+pile": 80.0,
    "banking77@0+pile": 68.0,
    "sib-*@0+pile": 83.1,
    "20news@0+pile": 70.0,
    "policy@0+pile": 46.0,
}
_EXAMPLES_TARGETS = {
    "reviews@10": 85.0,
    "stackoverflow@10": 87.0,
    "sib-eng_Latn@10": 83.0,
    "sib-*@10": 81.0,
    "issues-*": 80.5,
    "hint3-powerplay11": 67.5,
}
_LEARNT_IN, _TESTED_IN, _ACROSS_TARGET = "sib-deu_Latn", "sib-spa_Latn", 78.0


def report_names(bench: Bench) -> None:
    print_heading(
        "Names and a pile",
        "`auto` gets the names of the categories, and the training texts without their labels. The "
        "categories of `20news` also have the descriptions in its `names.json`. Figures are percent of test "
        "documents whose first-ranked category is right.",
    )
    _print_targets(bench, _NAMES_TARGETS, peers=())


def report_examples(bench: Bench) -> None:
    print_heading(
        "Some examples",
        "`auto` gets examples and no pile. Figures are percent of the test documents that have a category "
        "whose first-ranked category is right.",
    )
    print_missing(SETFIT)
    _print_targets(bench, _EXAMPLES_TARGETS, peers=[SETFIT])
    if bench.among([_LEARNT_IN]) and bench.has(_TESTED_IN):
        other = bench.dataset(_TESTED_IN)
        score = share_right(other.rows.test, bench.answers(_LEARNT_IN, file=other.test))
        title = f"`{_LEARNT_IN}`, tested on `{_TESTED_IN}`"
        print_row(title, "–", *_judged(score, _ACROSS_TARGET), choice_of(bench, _LEARNT_IN))


def _print_targets(bench: Bench, targets: dict[str, float], peers: Sequence[str]) -> None:
    print_head("Set", *peers, "`auto`", "Target", "Met", "`auto` chose")
    for title, target in targets.items():
        family = _FAMILIES.get(title, [title])
        for name in (names := bench.among(family)):
            if name == title or name not in targets:
                running = bench.peers(name, peers) if name in SETFIT_SETS else []
                theirs = [f"{accuracy(bench, name, peer):.1f}" if peer in running else "–" for peer in peers]
                ours = _judged(accuracy(bench, name), targets.get(name))
                print_row(f"`{name}`", *theirs, *ours, choice_of(bench, name))
        if title in _FAMILIES and names == family:
            score = round(mean(accuracy(bench, name) for name in family), 1)
            print_row(f"`{title}`, mean of {len(family)}", *("–" for _ in peers), *_judged(score, target), "")


def _judged(score: float, target: float | None) -> tuple[str, str, str]:
    return (
        (f"{score:.1f}", "", "")
        if target is None
        else (f"{score:.1f}", f"{target:.1f}", met(score >= target))
    )
