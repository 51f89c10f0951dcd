"""From groups of leaves to themes as they are shown: names, sizes, words and examples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_hexdigest

from ...engine.arrays import Ints
from ...engine.text.mail import own_words
from ...engine.themes.naming import SHOWN, Namer
from ...errors import NotFound
from ...records.themes import Theme, Themes
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.themes import Finding, Group, Proposal, load_finding

_EXAMPLE_CHARACTERS = 2_000


class Described(NamedTuple):
    group: Group
    theme: Theme
    typical: list[int]  # places among the survey's exemplars


class Survey:
    """A finding, with the texts from which its themes are described."""

    def __init__(self, id: str, finding: Finding, present: Ints, texts: Sequence[str]) -> None:
        """`present` holds the places of the documents that exist, and `texts` the exemplars among them."""
        self.id, self.gaps, self.suggested, self._note = id, finding.gaps, finding.suggested, finding.note
        numbers, leaves, exemplars = map(np.array, (finding.numbers, finding.leaves, finding.exemplars))
        exemplars = exemplars[np.isin(exemplars, present)]
        self.exemplars: list[int] = numbers[exemplars].tolist()
        self._numbers, self._leaves = numbers[present], leaves[present]
        self._repeats, self.of_passages = np.array(finding.repeats)[present], bool(finding.spans)
        order = self._leaves.argsort(kind="stable")
        self._places = np.split(order, self._leaves[order].searchsorted(np.arange(len(self.gaps) + 1)))[1:]
        self._texts = [text[:_EXAMPLE_CHARACTERS] for text in texts]
        self._namer = Namer(self._texts, leaves[exemplars])

    def size_of(self, group: Group) -> int:
        return self._rows(np.concatenate([self._places[leaf] for leaf in group.leaves]))

    def _rows(self, places: Ints) -> int:
        """A document counts once, however many of its passages are among these."""
        _, firsts = np.unique(self._numbers[places], return_index=True)
        return int(self._repeats[places[firsts]].sum())

    def members(self, group: Group) -> list[int]:
        """The rising numbers of its documents."""
        numbers: list[int] = np.unique(self._numbers[np.isin(self._leaves, group.leaves)]).tolist()
        return numbers

    def id_of(self, group: Group) -> str:
        """It stands for these very texts, so a page that is out of date cannot change another theme."""
        return xxh3_64_hexdigest(f"{self.id} {group.leaves}".encode())

    def describe(self, groups: Sequence[Group]) -> list[Described]:
        """The largest first. One whose texts have all been deleted is left out."""
        ordered = sorted(filter(self.size_of, groups), key=lambda group: (-self.size_of(group), group.leaves))
        descriptions = self._namer.describe(
            [each.leaves for each in ordered], [each.name for each in ordered]
        )
        return [
            Described(
                group,
                Theme(
                    id=self.id_of(group),
                    name=name,
                    words=words,
                    size=self.size_of(group),
                    examples=[self._texts[place] for place in typical[:SHOWN]],
                    splittable=len(group.leaves) > 1,
                    edited=group.edited,
                ),
                typical,
            )
            for group, (name, words, typical) in zip(ordered, descriptions, strict=True)
        ]

    def summarise(self, described: Sequence[Described]) -> Themes:
        texts = self._rows(np.arange(len(self._leaves)))
        return Themes(
            themes=[each.theme for each in described if not each.group.dropped],
            dropped=[each.theme for each in described if each.group.dropped],
            texts=texts,
            unthemed=texts - self._rows(np.concatenate(self._places)),
            suggested=self.suggested,
            most=len(self._places),
            multi_label=self.of_passages,
            notes=[self._note] if self._note else [],
        )


def open_survey(classifier: Classifier, proposal: Proposal) -> Survey:
    """Of the documents as they are now, so that a deleted text is never shown and names nothing."""

    def load() -> Survey:
        finding = load_finding(classifier, proposal.finding) if proposal.finding else None
        corpus = Corpus(classifier)
        present = np.flatnonzero(np.isin(finding.numbers if finding else [], corpus.numbers().astype(int)))
        if finding is None or not len(present):
            raise NotFound("No themes have been found here in the last week. Find them first.")
        wanted: dict[int, list[int]] = {}
        for place in finding.exemplars:
            wanted.setdefault(finding.numbers[place], []).append(place)
        texts = {
            place: _unit(finding, place, each.text)
            for each in corpus.fetch(wanted)
            for place in wanted[each.number]
        }
        return Survey(
            proposal.finding, finding, present, [texts[at] for at in finding.exemplars if at in texts]
        )

    def cached() -> Survey:
        head = classifier.head
        slot, version = (head.incarnation, "themes"), (proposal.finding, head.segments)
        return classifier.objects.get(slot, version, load, lambda it: 3_000 * len(it.exemplars))

    return classifier.reading(cached)


def _unit(finding: Finding, place: int, text: str) -> str:
    return own_words(text)[slice(*finding.spans[place])] if finding.spans else text[:_EXAMPLE_CHARACTERS]


def find_theme(described: Sequence[Described], id: str) -> Described:
    if found := next((each for each in described if each.theme.id == id), None):
        return found
    raise NotFound("That theme is no longer on the list, which has changed. Load the list again.")
