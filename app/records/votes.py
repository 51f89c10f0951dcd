"""Labels as votes: what people have said of one text, and how far that can be trusted."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol

from .documents import NONE, Label
from .settings import least_sure_likelihood
from .tones import TonePairs, Tones

_NEARLY_ALWAYS = 0.85  # of a text's votes; a label with as many is not in dispute
# Counted as repeated texts on which everyone agreed, so that a slip or two does not discredit every label.
_BENEFIT_OF_THE_DOUBT = 40
_LEAST_WITNESSES = 0.25  # of all texts; where fewer repeat, the rest of that share count as agreed


class Voter(Protocol):
    @property
    def text_key(self) -> int: ...

    @property
    def repeats(self) -> int: ...

    @property
    def checked(self) -> bool: ...

    @property
    def unconsidered(self) -> tuple[str, ...]: ...

    @property
    def label(self) -> Label: ...

    @property
    def tones(self) -> Tones | None: ...


class Vote(NamedTuple):
    label: Label
    votes: int
    checked: bool  # a person has confirmed or corrected it
    unconsidered: tuple[str, ...] = ()  # categories that have come since, and might change it
    tones: TonePairs = ()

    @property
    def is_toned(self) -> bool:
        """Whether each of its categories has a tone."""
        return self.label == NONE or len(self.tones) == len(self.label)


def count_votes(documents: Sequence[Voter]) -> list[Vote]:
    """Of one text's documents, oldest first. Most votes come first, then a checked label, then the newer.

    Labels that were given with today's categories to choose from set older ones aside.
    """
    labelled = [each for each in documents if each.label]
    votes: dict[frozenset[str], Vote] = {}
    for each in reversed([each for each in labelled if not each.unconsidered] or labelled):
        known = votes.get(frozenset(each.label), Vote(each.label, 0, False, each.unconsidered))
        votes[frozenset(each.label)] = known._replace(
            votes=known.votes + each.repeats,
            checked=known.checked or each.checked,
            tones=tuple((each.tones | dict(known.tones)).items()) if each.tones else known.tones,
        )
    return sorted(votes.values(), key=lambda vote: (-vote.votes, not vote.checked))


def is_disputed(votes: Sequence[Vote]) -> bool:
    return len(votes) > 1 and votes[0].votes < _NEARLY_ALWAYS * sum(vote.votes for vote in votes)


def repeated_texts(documents: Sequence[Voter]) -> Iterable[list[Vote]]:
    """The votes on each text that has several."""
    copies = Counter(each.text_key for each in documents)
    by_text: dict[int, list[Voter]] = {}
    for each in documents:
        if each.repeats > 1 or copies[each.text_key] > 1:
            by_text.setdefault(each.text_key, []).append(each)
    return map(count_votes, by_text.values())


def disagreement(examples: Sequence[Voter]) -> float:
    """How often two votes on the same text differ, with every repeated text counting the same."""
    chances, texts = [], len({each.text_key for each in examples})
    for votes in repeated_texts(examples):
        total = sum(vote.votes for vote in votes)
        chances.append(1 - sum(vote.votes * (vote.votes - 1) for vote in votes) / (total * (total - 1)))
    return sum(chances) / max(len(chances) + _BENEFIT_OF_THE_DOUBT, _LEAST_WITNESSES * texts)


def is_settled(votes: Sequence[Vote], disagreement: float, target: float) -> bool:
    """Whether the first label has enough votes, and few enough against it, for a sure answer.

    In a Pólya urn whose first two draws differ with chance d, labels not yet seen hold d / (1 - d) votes.
    """
    unseen, own, total = disagreement / (1 - disagreement), votes[0].votes, sum(vote.votes for vote in votes)
    return own / (own + unseen) >= target and own / (total + unseen) >= least_sure_likelihood(target)
