"""Accuracy with few examples or none, and in other languages."""

from collections.abc import Sequence
from statistics import mean

from ..baseline import METHOD
from ..bench import Bench
from ..learners import SETFIT, print_missing
from ..scores import accuracy, choice_of, share_right
from ..tables import judged, print_head, print_heading, print_row

SETFIT_SETS = ("stackoverflow@10", "sib-eng_Latn@10")  # it takes minutes for each

_LANGUAGES = ("eng_Latn", "deu_Latn", "spa_Latn", "rus_Cyrl", "hin_Deva", "zho_Hans")
_PROJECTS = ("bitcoin", "opencv", "react", "tensorflow", "vscode")
# Release 0.2.0 published the score of one set, or the mean of a family.
_FAMILIES = {
    "sib-*@0+pile": [f"sib-{language}@0+pile" for language in _LANGUAGES],
    "sib-*@10": [f"sib-{language}@10" for language in _LANGUAGES],
    "issues-*": [f"issues-{project}" for project in _PROJECTS],
}
_NAMES_RELEASED = {
    "stackoverflow@0+pile": 88.5,
    "clinc@0+pile": 78.5,
    "banking77@0+pile": 68.4,
    "sib-*@0+pile": 83.2,
    "20news@0+pile": 71.3,
}
_EXAMPLES_RELEASED = {
    "reviews@10": 89.5,
    "stackoverflow@10": 87.7,
    "sib-eng_Latn@10": 85.3,
    "sib-*@10": 83.5,
    "issues-*": 79.2,
    "hint3-powerplay11": 68.0,
}
_LEARNT_IN, _TESTED_IN, _ACROSS_RELEASED = "sib-deu_Latn", "sib-spa_Latn", 91.2
_VAGUE_NAMES, _VAGUE_NAMES_TARGET = "policy@0+pile", 46.0


def report_names(bench: Bench) -> None:
    print_heading(
        "Names and a pile",
        "`auto` gets the names of the categories, and the training texts without their labels. The "
        "categories of `20news` also have the descriptions in its `names.json`. Figures are percent of test "
        f"documents whose first-ranked category is right. {METHOD}",
    )
    _print_scores(bench, _NAMES_RELEASED, peers=())
    for name in bench.among([_VAGUE_NAMES]):
        ours, _ = judged(accuracy(bench, name), ".1f", _VAGUE_NAMES_TARGET)
        print_row(f"`{name}`", ours, choice_of(bench, name))


def report_examples(bench: Bench) -> None:
    print_heading(
        "Some examples",
        "`auto` gets examples and no pile. Figures are percent of the test documents that have a category "
        f"whose first-ranked category is right. {METHOD}",
    )
    print_missing(SETFIT)
    _print_scores(bench, _EXAMPLES_RELEASED, peers=[SETFIT])
    if bench.among([_LEARNT_IN]) and bench.has(_TESTED_IN):
        other = bench.dataset(_TESTED_IN)
        score = share_right(other.rows.test, bench.answers(_LEARNT_IN, file=other.test))
        ours, _ = bench.baseline.compare(score, _ACROSS_RELEASED)
        print_row(f"`{_LEARNT_IN}`, tested on `{_TESTED_IN}`", "–", ours, choice_of(bench, _LEARNT_IN))


def _print_scores(bench: Bench, released: dict[str, float], peers: Sequence[str]) -> None:
    print_head("Set", *peers, "`auto`", "`auto` chose")
    for title, before in released.items():
        family = _FAMILIES.get(title, [title])
        for name in (names := bench.among(family)):
            if name == title or name not in released:
                running = bench.peers(name, peers) if name in SETFIT_SETS else []
                theirs = [f"{accuracy(bench, name, peer):.1f}" if peer in running else "–" for peer in peers]
                score = accuracy(bench, name)
                ours, _ = bench.baseline.compare(score, before) if name == title else judged(score, ".1f")
                print_row(f"`{name}`", *theirs, ours, choice_of(bench, name))
        if title in _FAMILIES and names == family:
            ours, _ = bench.baseline.compare(mean(accuracy(bench, name) for name in family), before)
            print_row(f"`{title}`, mean of {len(family)}", *("–" for _ in peers), ours, "")
