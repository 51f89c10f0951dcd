"""What classifying a document gives."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

from .tones import Tone

Verdict = Literal["sure", "unsure", "none"]
Reason = Literal["empty", "unrecognised", "no_match", "non_answer", "unreadable", "left_out"]


class Ranked(Struct, gc=False):
    id: str
    likelihood: float


class GroupAnswer(Struct, gc=False):
    """The group of a result's category. `id` is null, and the verdict `none`, if that is in no group."""

    id: str | None
    likelihood: float  # the model's, of all its categories together
    verdict: Verdict


class Evidence(Struct, gc=False):
    """Words that spoke for (positive weight) or against the answer. Offsets count code points."""

    text: str
    start: int
    end: int
    weight: float
    field: str | UnsetType = UNSET  # whose value they are in, if not in the text


class Mention(Struct, gc=False):
    """A passage that earned a category. Offsets count code points."""

    category: str
    start: int
    end: int


class Similar(Struct):
    """A stored example that resembles the classified text."""

    id: str
    text: str
    categories: list[str]
    similarity: float


class Votes(Struct, gc=False):
    """How often people have given the text these categories. None means “none of these”."""

    categories: list[str]
    votes: int


class RuleUsed(Struct, gc=False):
    id: str
    contains: str
    field: str | None


class Correction(Struct, gc=False, omit_defaults=True):
    """What a person has put in a sorted file, in place of Sortwell's `guess`."""

    categories: list[str]
    guess: list[str]
    tones: tuple[str, str] | None = None  # if they changed those: the cell, and the guess beside it


class Result(Struct, gc=False):
    """`pending` is the number of changes that model number `model` has not learnt yet."""

    verdict: Verdict
    categories: list[str]
    reason: Reason | None
    ranking: list[Ranked]
    model: int = 0
    pending: int = 0
    id: str | UnsetType = UNSET
    # With several categories a document: those, given or not, that a person should check.
    unsure: list[str] | UnsetType = UNSET
    mentions: list[Mention] | UnsetType = UNSET  # with several categories a document; in the text's order
    group: GroupAnswer | UnsetType = UNSET  # with one category a document, if the classifier has groups
    evidence: list[Evidence] | UnsetType = UNSET
    evidence_by_category: dict[str, list[Evidence]] | UnsetType = UNSET  # with several categories a document
    tone: Tone | UnsetType = UNSET  # of the whole text, if the setting `tone` is on
    tones: dict[str, Tone] | UnsetType = UNSET  # and of each category that is given
    similar: list[Similar] | UnsetType = UNSET
    problem: str | UnsetType = UNSET  # why a file or row is unreadable
    source: Literal["person", "rule"] | UnsetType = UNSET  # of the categories, unless that is the model
    votes: list[Votes] | UnsetType = UNSET  # if people have categorised this very text; most votes first
    rule: RuleUsed | UnsetType = UNSET
    correction: Correction | UnsetType = UNSET  # in the file that is being sorted, and not learnt yet
