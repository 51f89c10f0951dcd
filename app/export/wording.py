"""The figures in words, which the page, the picture, the workbook and the command line share."""

import re
from collections.abc import Sequence
from datetime import date
from typing import NamedTuple

from ..records.checks import Estimate
from ..records.documents import NONE_NAME
from ..records.shares import Breakdown, Difference, Shares, Standing, Subgroup
from . import tones

NO_CATEGORY = "No category"
STANDINGS: dict[Standing, str] = {
    "labelled": "Labelled by a person",
    "sure": "Sure guess",
    "unsure": "Unsure guess",
    "none": "Fits no category",
}
MANY_COMPARISONS = "Where nothing truly differs, up to 1 comparison in 20 can still seem more than chance."

_FORBIDDEN_IN_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Comparison(NamedTuple):
    """One category's corrected share in two subgroups."""

    category: str
    subgroup: str
    against: str
    share: float
    other_share: float
    difference: Difference

    @property
    def range(self) -> tuple[float, float, float]:
        """The difference, and the ends of its 95% range."""
        return self.difference.value, self.difference.low, self.difference.high

    @property
    def verdict(self) -> str:
        return "More than chance" if self.difference.beyond_chance else "Could be chance"

    @property
    def sentence(self) -> str:
        ours, theirs = percent(self.share, 1), percent(self.other_share, 1)
        return f"“{self.category}” is {ours} in {self.subgroup}, against {theirs} in {self.against}."


def one_line(words: str) -> str:
    return " ".join(_FORBIDDEN_IN_XML.sub(" ", words).split())


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def percent(share: float, digits: int = 0) -> str:
    """Some is never rounded to none, nor most to all."""
    least = 10 ** -(digits + 2)
    if 0 < share < least / 2:
        return f"<{least:.{digits}%}"
    return f"{min(share, 1 - least) if share < 1 else 1:.{digits}%}"


def span(estimate: Estimate, digits: int = 0) -> str:
    return f"{100 * estimate.low:.{digits}f}–{percent(estimate.high, digits)}"


def has_ranges(shares: Shares) -> bool:
    """Shares that are not corrected have none, and neither have those that are exact."""
    return any(each.estimate and each.estimate.low < each.estimate.high for each in shares.rows)


def is_exact(shares: Shares) -> bool:
    return shares.none.estimate is not None and not has_ranges(shares)


def measure(shares: Shares) -> str:
    """The name of the figure that the charts show."""
    return "Corrected share" if has_ranges(shares) else "Share" if is_exact(shares) else "Share as sorted"


def basis(shares: Shares) -> str:
    """What the figures rest on."""
    if is_exact(shares):
        return "People labelled every text."
    if shares.checks:
        answered = counted(sum(each.answered for each in shares.checks), "text")
        return f"Corrected for the model’s mistakes with a spot check of {answered}."
    if has_ranges(shares):
        return "People labelled nearly every text, and the ranges allow for the rest."
    return "These shares count guesses too, and are not corrected for the model’s mistakes."


def subtitle(shares: Shares) -> str:
    several = " A text can have several categories." if shares.multi_label else ""
    return f"{counted(shares.documents, 'row')}. {basis(shares)}{several}"


def non_answers(shares: Shares) -> str:
    rows = counted(shares.non_answers, "row is a non-answer", "rows are non-answers")
    return f"{rows}, such as “n/a”, and counted under “{NO_CATEGORY}”."


def subgroup_title(breakdown: Breakdown, value: str) -> str:
    """Such as “Mar 2026” for a month."""
    if breakdown.period in ("day", "week", "month") and value[0].isdecimal():
        day = date.fromisoformat(f"{value}-01"[:10])
        return f"{day:%b %Y}" if breakdown.period == "month" else f"{day.day} {day:%b %Y}"
    return value


def comparisons(breakdown: Breakdown, only: str | None = None) -> list[Comparison]:
    """Those that are more than chance come first, and the largest of them first."""
    subgroups = {each.value: each for each in breakdown.subgroups}

    def title(subgroup: Subgroup) -> str:
        name = subgroup_title(breakdown, subgroup.value)
        return f"the week of {name}" if breakdown.period == "week" and name != subgroup.value else name

    found = []
    for subgroup in breakdown.subgroups:
        for name, difference in subgroup.differences.items():
            other = subgroups[subgroup.against or ""]
            ours, theirs = (each.estimates[name].value or 0 for each in (subgroup, other))
            if only in (None, name) and (ours or theirs):
                category = NO_CATEGORY if name == NONE_NAME else name
                found.append(Comparison(category, title(subgroup), title(other), ours, theirs, difference))
    return sorted(found, key=lambda each: (not each.difference.beyond_chance, -abs(each.difference.value)))


def outcome(found: Sequence[Comparison]) -> str:
    beyond = sum(each.difference.beyond_chance for each in found)
    if not beyond:
        return "Every difference here could be chance. That does not prove that the subgroups are alike."
    are = "is" if beyond == 1 else "are"
    return f"Of {counted(len(found), 'difference')}, {beyond:,} {are} more than chance. {MANY_COMPARISONS}"


def method(shares: Shares) -> list[str]:
    """Paragraphs that a report can cite."""
    paragraphs = [_what_was_counted(shares)]
    if not has_ranges(shares):
        paragraphs.append(basis(shares))
    elif not shares.checks:
        paragraphs.append(
            "Each range runs from the least to the most that a share could be, "
            "whatever the categories of the texts that people have not settled."
        )
    else:
        answered = counted(sum(each.answered for each in shares.checks), "text")
        paragraphs += [
            f"In a spot check, people labelled {answered} that were drawn at random. For each category, this "
            "sample shows how often it had been given wrongly and how often it had been missed, before the "
            "model learnt from the sample. The shares are corrected by these two rates, and texts that "
            "people labelled count as they were labelled. This is the post-stratified form of "
            "prediction-powered inference.",
            "The 95% ranges combine Wilson intervals of the two rates. They allow for the model’s mistakes "
            "in these texts, and take people’s labels as right. They do not say how well these texts stand "
            "for any others.",
        ]
    if shares.tone:
        paragraphs.append(f"{tones.METHOD} {tones.basis(shares)}")
    if shares.breakdown and shares.checks and has_ranges(shares):
        paragraphs.append(
            "Each subgroup of the breakdown is corrected with the sampled texts that are in it. "
            "A subgroup that has few of them leans on the rates of all texts."
        )
    if shares.breakdown and any(subgroup.differences for subgroup in shares.breakdown.subgroups):
        paragraphs.append(
            "A difference between two subgroups is called more than chance if its 95% range leaves out zero "
            "(Newcombe’s method). That range allows for the doubt in each share, and for chance in which "
            f"texts each subgroup happened to get. {MANY_COMPARISONS}"
        )
    return paragraphs


def _what_was_counted(shares: Shares) -> str:
    categories = counted(len(shares.categories), "category", "categories")
    sentences = [
        f"Sortwell sorted {counted(shares.documents, 'row')} of “{shares.name}” into {categories}.",
        "Every row counts, also if its text repeats.",
    ]
    if guessed := shares.documents - shares.labelled:
        sentences.append(
            f"People labelled {shares.labelled:,}. A model or a rule sorted the other {guessed:,}, "
            f"and was unsure of {shares.unsure:,}."
        )
    if shares.multi_label:
        sentences.append("A text can have several categories, so the shares can add up to more than 100%.")
    if shares.groups:
        sentences.append("A row counts once in a group, however many of its categories it has.")
    if shares.non_answers:
        sentences.append(non_answers(shares))
    left_out = {
        "without a readable text": shares.blank,
        "whose text has been deleted": shares.deleted,
        "that came as examples": shares.examples,
    }
    sentences += [f"Rows {which} are left out ({rows:,})." for which, rows in left_out.items() if rows]
    return " ".join(sentences)
