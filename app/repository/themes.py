"""Proposed themes as they are stored. They refer to documents by number, and hold none of their words."""

from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from ..errors import Damaged, NotFound
from ..records.themes import Among
from ..stores.protocol import Changed
from .classifier import Classifier
from .sealing import get_sealed, seal, unseal

_PROPOSAL = "themes/proposal"


class Finding(Struct, frozen=True):
    """What one search found. It never changes."""

    gaps: list[float]  # of the tree of themes
    suggested: int
    note: str
    numbers: list[int]  # of the documents, rising
    repeats: list[int]  # of each
    leaves: list[int]  # of each, or -1
    exemplars: list[int]  # places among the documents
    # For themes of passages, a document is listed once for each. These are their places in its own words.
    spans: list[tuple[int, int]] = []


class Group(Struct, frozen=True, omit_defaults=True):
    """A theme, as the leaves of the tree that make it up."""

    leaves: tuple[int, ...]
    name: str = ""  # if a person has given one
    edited: bool = False
    dropped: bool = False
    parts: tuple["Group", ...] = ()  # that were merged into it


class Proposal(Struct, frozen=True, kw_only=True):
    """The themes as a person has arranged them so far."""

    finding: str = ""  # the id of the job that made it
    among: Among = "uncategorised"
    file: str | None = None  # whose rows were looked among, if not all
    groups: tuple[Group, ...] = ()
    next_number: int = 0  # the head's, when the documents were read
    awaited: str = ""  # the id of a job whose themes will take the place of these


def store_finding(classifier: Classifier, id: str, finding: Finding) -> None:
    classifier.store.put(classifier.key("tmp", f"themes/{id}"), seal(finding))


def load_finding(classifier: Classifier, id: str) -> Finding | None:
    """None if it has expired or is damaged, since it can be found again."""
    with suppress(NotFound, Damaged):
        return get_sealed(classifier.store, classifier.key("tmp", f"themes/{id}"), Finding)
    return None


def load_proposal(classifier: Classifier) -> Proposal:
    return _read(classifier)[0]


def change_proposal(classifier: Classifier, change: Callable[[Proposal], Proposal]) -> Proposal:
    """`change` is called again whenever another writer gets in first."""
    before, version = _read(classifier)
    while (after := change(before)) != before:
        with suppress(Changed):
            classifier.store.swap(classifier.key("tmp", _PROPOSAL), seal(after), version)
            break
        before, version = _read(classifier)
        if before == after:  # only the reply was lost
            break
    return after


def _read(classifier: Classifier) -> tuple[Proposal, str | None]:
    key, version = classifier.key("tmp", _PROPOSAL), None
    with suppress(NotFound, Damaged):
        data, version = classifier.store.get_versioned(key)
        return unseal(data, Proposal, key), version
    return Proposal(), version
