"""Rows with the answer that each has now: a person's word, else a rule's, else the model's."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from threading import Lock
from typing import Any, NamedTuple, TypeVar

import numpy as np
from cachetools import LRUCache

from ...engine.arrays import Flags, Ints, Keys
from ...records.access import allows
from ...records.documents import Label
from ...records.results import GroupAnswer, Result
from ...records.shares import Standing, standing_of
from ...records.tones import TonePairs
from ...records.votes import Vote
from ...repository.answers import Answers, Guess
from ...repository.texts import Texts, stored_texts
from ..answering import conceal_source, follow_renames, follow_votes, needs_model
from ..classifying import Sorter
from ..group_answers import follow_group, is_sure_of_group
from .rows import RowSet

T = TypeVar("T")

_REMEMBERED_FIGURES = 12
_NO_GUESS = Guess("none", (), "no_match", "neutral")  # for a text on which people's word settles everything


class Answer(NamedTuple):
    """Categories are identities."""

    categories: tuple[str, ...]
    standing: Standing | None  # None while the text waits for the model
    label: Label = ()  # what people have said
    unconsidered: tuple[str, ...] = ()  # categories that have come since, and might change that
    tones: TonePairs = ()  # of the categories
    is_toned: bool = False  # people have given each category of the label a tone
    sure_of_group: bool = False
    non_answer: bool = False  # if the model has seen the text

    @property
    def is_known(self) -> bool:
        return bool(self.label) and not self.unconsidered

    @property
    def are_tones_known(self) -> bool:
        return self.is_known and self.is_toned

    @property
    def group_standing(self) -> Standing | None:
        """A row can be sure of its group while unsure of its category."""
        return "sure" if self.standing == "unsure" and self.sure_of_group else self.standing


@dataclass(frozen=True, kw_only=True)
class Table:
    rows: RowSet
    answers: list[Answer]
    answer_of: Ints  # (texts,) a place among the answers
    bare: Keys  # (texts,) the keys without the fields
    lacking: Flags  # (texts,) whether the model in use has yet to answer it
    names: dict[str, str]  # of the categories, by identity
    multi_label: bool
    has_tones: bool
    _figures: LRUCache[Hashable, Any] = field(default_factory=lambda: LRUCache(_REMEMBERED_FIGURES))
    _lock: Lock = field(default_factory=Lock)

    @property
    def size(self) -> int:
        """With room for what is remembered."""
        return 64 * len(self.rows.numbers) + 64 * len(self.rows.keys) + 300 * len(self.answers)

    @cached_property
    def row_answers(self) -> Ints:
        """(rows,) a place among the answers."""
        return self.answer_of[self.rows.text_of]

    @property
    def answered(self) -> int:
        """How many texts have their answer of today."""
        return int((~self.lacking).sum())

    def where(self, test: Callable[[Answer], object]) -> Flags:
        """(texts,) whether each one's answer passes a test."""
        return np.array([bool(test(each)) for each in self.answers], bool)[self.answer_of]

    def known(self, *, tones: bool) -> Flags:
        """(texts,) whether people's word settles each one's categories and, if asked, their tones too."""
        return self.where(lambda answer: answer.are_tones_known if tones else answer.is_known)

    def remembered(self, name: Hashable, work_out: Callable[[], T]) -> T:
        """A table never changes, so neither does anything that follows from it."""
        with self._lock:
            value: T | None = self._figures.get(name)
        if value is None:
            value = work_out()
            with self._lock:
                self._figures[name] = value
        return value


def open_texts(sorter: Sorter, texts: Texts, keys: Keys) -> Flags:
    """Whether the model has a say in the answer to each of these texts."""
    with_tones = sorter.model.tone is not None
    return np.array([needs_model(each, with_tones=with_tones) for each in texts.votes], bool)[
        texts.votes_on(keys)
    ]


def answered_table(sorter: Sorter, rows: RowSet, cached: Answers) -> Table:
    """Texts share few pairs of a guess and votes, so each pair takes the answering path once."""
    classifier = sorter.classifier
    texts, taxonomy = stored_texts(classifier), classifier.head.taxonomy
    places, is_open = cached.find(rows.keys), open_texts(sorter, texts, rows.keys)
    is_cached = places >= 0
    entries = cached.entries.take(places[is_cached])
    votes_of, bare = texts.votes_on(rows.keys), rows.bare.copy()
    for fallback in ("shared", "bare"):
        votes_of[is_cached] = np.where(
            votes_of[is_cached], votes_of[is_cached], texts.votes_on(entries[fallback])
        )
    bare[is_cached] = entries["bare"]

    guesses: list[Guess | None] = [None, _NO_GUESS, *cached.guesses]
    guess_of = np.zeros(len(rows.keys), np.int64)
    guess_of[is_cached] = 2 + entries["guess"]
    guess_of[~is_open & ~is_cached] = 1
    pairs, pair_of = np.unique(guess_of * len(texts.votes) + votes_of, return_inverse=True)
    answers: dict[Answer, int] = {}
    answer_of_pairs = [
        answers.setdefault(_answer(sorter, guesses[guess], texts.votes[votes]), len(answers))
        for guess, votes in (divmod(pair, len(texts.votes)) for pair in pairs.tolist())
    ]
    return Table(
        rows=rows,
        answers=list(answers),
        answer_of=np.array(answer_of_pairs, np.int64)[pair_of],
        bare=bare,
        lacking=is_open & cached.lacks(rows.keys, sorter.version),
        names={identity: each.name for identity, each in taxonomy.categories.items()},
        multi_label=classifier.head.multi_label,
        has_tones=sorter.model.tone is not None,
    )


def _answer(sorter: Sorter, guess: Guess | None, votes: Sequence[Vote]) -> Answer:
    if guess is None:
        return Answer((), None)
    head = sorter.classifier.head
    result = Result(guess.verdict, list(guess.categories), guess.reason, [])
    if sorter.model.multi_label:
        result.unsure = []
    if sorter.model.tone and guess.tone:
        result.tone, result.tones = guess.tone, dict(guess.tones)
    groups = head.taxonomy.groups_by_identity
    if guess.sure_of_group:
        result.group = GroupAnswer(groups.get(guess.categories[0]), 1, "sure")
    follow_renames(result, {identity: head.taxonomy.follow(identity) for identity in guess.categories})
    vote = follow_votes(result, votes, sorter.people, sorter.model) if votes else None
    if not sorter.model.multi_label:
        follow_group(result, groups)
    if not allows(sorter.classifier.caller.level, "teach"):
        conceal_source(result)
        vote = None
    answer = Answer(
        tuple(result.categories),
        standing_of(result),
        tones=tuple((result.tones or {}).items()),
        sure_of_group=is_sure_of_group(result),
        non_answer=guess.non_answer,
    )
    if vote is None:
        return answer
    return answer._replace(label=vote.label, unconsidered=vote.unconsidered, is_toned=vote.is_toned)
