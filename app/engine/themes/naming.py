"""Describes themes: a name, top terms and typical texts for each."""

from collections.abc import Sequence
from itertools import chain, count
from typing import NamedTuple

import numpy as np

from ...records.documents import category_key
from ...records.limits import NAME_CHARACTERS
from ..arrays import Floats, Ints
from ..diagnostics.top_terms import term_merits
from .clustering import memberships
from .phrases import find_phrases

_WORDS = 8
_TYPICAL = 20
SHOWN = 3  # of the typical texts
_CANDIDATES = 40
_PHRASE_BONUS = 1.4  # “exchange rate” reads better than “rate”
# A name has a second part if that tells the theme at least this well, beside 1 for the first, or if the
# theme has less than this share of the texts with the first.
_SECOND_PART, _OWN_SHARE = 0.4, 0.6
_MOST_PARTS = 4
_BETWEEN = " · "  # a comma would part one category into two in a sheet
_UNNAMED_CHARACTERS = 30


class Description(NamedTuple):
    name: str
    words: list[str]
    typical: list[int]  # texts that between them cover the theme, the best to show first


class Namer:
    """Reads the texts once, and then describes any grouping of their leaves quickly."""

    def __init__(self, texts: Sequence[str], leaves: Ints) -> None:
        """The texts that fit their themes best come first."""
        self._texts, self._leaves, self._phrases = texts, leaves, find_phrases(texts)
        self._frequencies = self._phrases.counts.column_counts()
        self._bonus = np.array([_PHRASE_BONUS if len(stems) > 1 else 1 for stems in self._phrases.stems])

    def describe(self, groups: Sequence[Sequence[int]], given: Sequence[str]) -> list[Description]:
        """`given` is each group's name, or "". No two names are alike; earlier groups get shorter ones."""
        labels = np.full(len(self._leaves), -1)
        for label, leaves in enumerate(groups):
            labels[np.isin(self._leaves, leaves)] = label
        merits = term_merits(self._phrases.counts, memberships(labels, len(groups)))
        used, descriptions = set(map(category_key, given)), []
        for label in range(len(groups)):
            own = merits.part(slice(label, label + 1))
            terms = self._top_terms(own.columns, own.values * self._bonus[own.columns])
            members = np.flatnonzero(labels == label)
            typical = self._typical(members, list(terms)[:2])
            name = given[label] or self._name(terms, members, used)
            used.add(category_key(name))
            descriptions.append(Description(name, [self._phrases.spellings[at] for at in terms], typical))
        return descriptions

    def _top_terms(self, phrases: Ints, merits: Floats) -> dict[int, float]:
        """The merits of the best phrases that have no word in common."""
        terms, seen = dict[int, float](), set[str]()
        for at in (-merits).argsort(kind="stable")[:_CANDIDATES].tolist():
            stems = self._phrases.stems[phrases[at]]
            if len(terms) < _WORDS and seen.isdisjoint(stems):
                terms[int(phrases[at])] = float(merits[at])
                seen.update(stems)
        return terms

    def _typical(self, members: Ints, phrases: list[int]) -> list[int]:
        """Each leaf gives its best texts, in proportion to its size."""
        leaves = self._leaves[members]
        by_leaf = leaves.argsort(kind="stable")
        ranks = np.arange(len(members)) - leaves[by_leaf].searchsorted(leaves[by_leaf])
        shares = (ranks + 0.5) / np.bincount(leaves)[leaves[by_leaf]]
        chosen = members[by_leaf[np.sort(shares.argsort(kind="stable")[:_TYPICAL])]]
        counts = self._phrases.counts.take(chosen)
        matches = counts.keep_entries(np.isin(counts.columns, phrases)).lengths
        # From each stretch of the tree, show the text that has most of the phrases, and then fits best.
        ranked = list(zip((-matches).tolist(), chosen.tolist(), strict=True))
        stretches = np.array_split(np.arange(len(chosen)), SHOWN)
        shown = sorted(min(ranked[at] for at in stretch) for stretch in stretches if len(stretch))
        return list(dict.fromkeys(text for _, text in [*shown, *ranked]))

    def _name(self, terms: dict[int, float], members: Ints, used: set[str]) -> str:
        parts = [self._phrases.spellings[at] for at in terms]
        if not parts:
            opening = " ".join(self._texts[members[0]].split()) if len(members) else ""
            parts = [opening[:_UNNAMED_CHARACTERS].strip() or "…"]
        fewest = 1 if len(parts) < 2 or self._first_suffices(terms, members) else 2
        names = [_capitalised(_BETWEEN.join(parts[:size])) for size in range(fewest, _MOST_PARTS + 1)]
        numbered = (f"{names[0]} {number}" for number in count(2))
        fitting = (name for name in names if len(name) <= NAME_CHARACTERS)
        return next(name for name in chain(fitting, numbered) if category_key(name) not in used)

    def _first_suffices(self, terms: dict[int, float], members: Ints) -> bool:
        first, second, *_ = terms
        inside = np.count_nonzero(self._phrases.counts.take(members).columns == first)
        is_own = bool(inside >= _OWN_SHARE * self._frequencies[first])
        return is_own and terms[second] < _SECOND_PART * terms[first]


def _capitalised(name: str) -> str:
    """“iPhone” stays as it is."""
    return name[0].upper() + name[1:] if name[:2].islower() else name
