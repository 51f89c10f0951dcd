"""What classifying a document gives."""

from typing import Literal

from msgspec import UNSET, Struct, UnsetType

Verdict = Literal["sure", "unsure", "none"]
Reason = Literal["empty", "unrecognised", "no_match", "unreadable"]


class Ranked(Struct, gc=False):
    id: str
    likelihood: float


class Evidence(Struct, gc=False):
    """Words that spoke for (positive weight) or against the answer. Offsets count code points."""

    text: str
    start: int
    end: int
    weight: float


class Similar(Struct):
    """A stored example that resembles the classified text."""

    id: str
    text: str
    categories: list[str]
    similarity: float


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
    evidence: list[Evidence] | UnsetType = UNSET
    similar: list[Similar] | UnsetType = UNSET
    problem: str | UnsetType = UNSET  # why a file is unreadable
    # "person" marks a row of a sheet whose text someone has already categorised.
    source: Literal["person", "rule"] | UnsetType = UNSET
