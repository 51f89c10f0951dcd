"""The one path from texts to results: a person's word, then rules, then the model. It needs no store."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec import UNSET

from ..records.documents import NONE, Document, ready_tokens
from ..records.fields import Fields, field_key
from ..records.results import Mention, Ranked, Result, RuleUsed, Votes
from ..records.rules import Rule
from ..records.tones import TonePairs, combined, followed
from ..records.votes import Vote, is_settled
from ..repository.fingerprints import document_keys, fields_key
from .group_answers import follow_group, intact_groups
from .rules.matching import Rulebook

if TYPE_CHECKING:
    from ..engine.encoders import Encode
    from ..engine.model import Model


@dataclass(frozen=True)
class People:
    """What people have said."""

    votes: Callable[[Sequence[int]], Mapping[int, list[Vote]]]  # on those of some text keys that have any
    disagreement: float = 0.0  # how often two votes on one text differ
    fields: Sequence[str] = ()  # those that the examples have


@dataclass(frozen=True)
class Answerer:
    model: "Model"
    encode: "Encode"
    # For the model's categories that have changed since it was trained: the present name, or None if gone.
    renamed: Mapping[str, str | None] = field(default_factory=dict)
    people: People | None = None
    rulebook: Rulebook = field(default_factory=Rulebook)  # whose categories are names
    groups: Mapping[str, str] = field(default_factory=dict)  # of today's categories, by name

    def answer(
        self,
        documents: Sequence[Document],
        top: int | None = 5,
        *,
        explain: bool = False,
        mentions: bool = False,
    ) -> list[Result]:
        """One result for each document, ranking its `top` categories: all for 0, those given for None."""
        results = self.guess(documents, top)
        self.follow_people(documents, results)
        if mentions:
            self.add_missing_mentions(documents, results)
        for document, result in zip(documents, results, strict=True) if explain else ():
            self._explain(document, result)
        return results

    def guess(self, documents: Sequence[Document], top: int | None) -> list[Result]:
        """The answers of the rules and the model."""
        texts = [document.text for document in documents]
        fields = [document.fields for document in documents]
        results = self.model.classify(
            texts, self.encode, tokens=ready_tokens(documents), fields=fields, top=top
        )
        for document, result in zip(documents, results, strict=True):
            if document.id is not None:
                result.id = document.id
            if self.renamed:
                follow_renames(result, self.renamed)
            if self.rulebook.rules and (rules := self.rulebook.matching(document.text, document.fields)):
                _follow_rules(result, rules, self.model.multi_label)
                _follow_tones(result)
            if self.model.groups or (self.groups and not self.model.multi_label):
                follow_group(result, self.groups, self._intact_groups)
        return results

    def follow_people(self, documents: Sequence[Document], results: Sequence[Result]) -> None:
        if self.people:
            self._follow_votes(documents, results, self.people)
        if self.model.multi_label:
            self._add_mentions(documents, results, _has_other_mentions)

    def add_missing_mentions(self, documents: Sequence[Document], results: Sequence[Result]) -> None:
        """A guess has none if finding them would take much longer than the guess itself."""
        if self.model.multi_label:
            self._add_mentions(documents, results, lambda result: result.mentions is UNSET)

    def mentions(self, texts: Sequence[str], categories: Sequence[Sequence[str]]) -> list[list[Mention]]:
        """The passages of each text that are about these categories, whoever gave them."""
        learnt = [[name for each in names for name in self._learnt_as.get(each, ())] for names in categories]
        return [_renamed(each, self.renamed) for each in self.model.mentions(texts, learnt, self.encode)]

    def _add_mentions(
        self, documents: Sequence[Document], results: Sequence[Result], needs: Callable[[Result], bool]
    ) -> None:
        rows = [row for row, result in enumerate(results) if needs(result)]
        found = self.mentions(
            [documents[row].text for row in rows], [results[row].categories for row in rows]
        )
        for row, mentions in zip(rows, found, strict=True):
            results[row].mentions = mentions

    @cached_property
    def _learnt_as(self) -> dict[str | None, list[str]]:
        """For each of today's names, the model's categories. There are several after a merge."""
        learnt_as: dict[str | None, list[str]] = {}
        for name in self.model.categories:
            learnt_as.setdefault(self.renamed.get(name, name), []).append(name)
        return learnt_as

    def _follow_votes(self, documents: Sequence[Document], results: Sequence[Result], people: People) -> None:
        keys = voting_keys(documents, people)
        found = people.votes(list({key: None for each in keys for key in each}))
        for own, result in zip(keys, results, strict=True) if found else ():
            if votes := next(filter(None, map(found.get, own)), None):
                follow_votes(result, votes, people, self.model)
                if result.group is not UNSET:
                    follow_group(result, self.groups)

    @cached_property
    def _intact_groups(self) -> dict[str, str]:
        return intact_groups(self.model, self.renamed, self.groups)

    def _explain(self, document: Document, result: Result) -> None:
        """The model's evidence for the categories given, whoever gave them."""
        evidence = {
            name: self.model.explain(document.text, self._learnt_as[name][0], self.encode, document.fields)
            if name in self._learnt_as
            else []
            for name in result.categories
        }
        result.evidence = next(iter(evidence.values()), [])
        if self.model.multi_label or len(evidence) > 1:
            result.evidence_by_category = evidence


def _has_other_mentions(result: Result) -> bool:
    """Whether a person or a rule has changed its categories since its mentions were found."""
    return result.mentions is not UNSET and {each.category for each in result.mentions} != {
        *result.categories
    }


def conceal_source(result: Result) -> None:
    """For a caller who may learn nothing of the examples and the rules."""
    result.source = result.votes = result.rule = UNSET


def voting_keys(documents: Sequence[Document], people: People) -> list[tuple[int, int, int]]:
    """Votes are on a text with all its fields, or else with the examples' fields, or else with none."""
    learnt = set(map(field_key, people.fields))

    def keys(key: int, fields: Fields | None) -> tuple[int, int, int]:
        if not fields:
            return key, key, key
        bare = key ^ fields_key(fields)
        shared = {name: value for name, value in fields.items() if field_key(name) in learnt}
        return key, bare ^ fields_key(shared), bare

    return list(map(keys, document_keys(documents), (each.fields for each in documents)))


def follow_renames(result: Result, renamed: Mapping[str, str | None]) -> None:
    """An older model must not answer with a category that has been renamed, merged or deleted since."""
    likelihoods: dict[str, float] = {}
    for ranked in result.ranking:
        if name := renamed.get(ranked.id, ranked.id):
            likelihoods[name] = min(likelihoods.get(name, 0) + ranked.likelihood, 1)
    result.ranking = sorted(map(Ranked, likelihoods, likelihoods.values()), key=lambda it: -it.likelihood)

    def present(names: list[str]) -> list[str]:
        return list(dict.fromkeys(filter(None, (renamed.get(name, name) for name in names))))

    result.categories = present(result.categories)
    if result.mentions:
        result.mentions = _renamed(result.mentions, renamed)
    if result.unsure:
        result.unsure = present(result.unsure)
    if result.tones:
        result.tones = followed(result.tones.items(), lambda name: renamed.get(name, name))
    if result.verdict != "none" and not result.categories:
        result.verdict, result.reason = "none", "no_match"


def _renamed(mentions: Sequence[Mention], renamed: Mapping[str, str | None]) -> list[Mention]:
    present = dict.fromkeys((renamed.get(it.category, it.category), it.start, it.end) for it in mentions)
    return [Mention(name, start, end) for name, start, end in present if name]


def needs_model(votes: Sequence[Vote], *, with_tones: bool) -> bool:
    """Whether a text's answer depends on more than its votes."""
    return len(_leading(votes)) != 1 or bool(votes[0].unconsidered) or (with_tones and not votes[0].is_toned)


def _leading(votes: Sequence[Vote]) -> list[Vote]:
    return [vote for vote in votes if (vote.votes, vote.checked) == (votes[0].votes, votes[0].checked)]


def follow_votes(result: Result, votes: Sequence[Vote], people: People, model: "Model") -> Vote:
    """The label with most votes is given, and the model breaks a tie. Returns that vote.

    It is called a person's if it is sure, or if someone has corrected or confirmed this very text.
    """
    tied = _leading(votes)
    winner = next((vote for vote in tied if set(vote.label) == set(result.categories)), tied[0])
    result.votes = [Votes([] if vote.label == NONE else list(vote.label), vote.votes) for vote in votes]
    if newer := [name for name in result.categories if name in winner.unconsidered]:
        # The person could not choose these, so their word is no word against them.
        if result.unsure is not UNSET:
            result.categories = [*filter(None, winner.label), *newer]
            result.unsure = [name for name in result.unsure if name in winner.unconsidered]
        _follow_tones(result, winner.tones)
        return winner
    result.source = result.rule = UNSET
    settled = is_settled(votes, people.disagreement, model.target_precision)
    is_sure = settled and len(tied) == 1
    if is_sure or (winner.checked and len(votes) == 1):
        result.source = "person"
    if winner.label == NONE:
        result.verdict, result.reason, result.categories = "none", "no_match", []
    else:
        result.verdict, result.reason = "sure" if is_sure else "unsure", None
        result.categories = list(winner.label)
    if result.unsure is not UNSET:
        named = dict.fromkeys(name for each in result.votes for name in each.categories)
        disputed = [name for name in named if not all(name in vote.label for vote in votes)]
        result.unsure = [] if is_sure else disputed or list(result.categories)
    _follow_tones(result, winner.tones)
    return winner


def _follow_tones(result: Result, said: TonePairs = ()) -> None:
    """Each category has the tone that a person `said`, else the model's, else that of the whole text."""
    if result.tone is UNSET:
        return
    known = (result.tones or {}) | dict(said)
    result.tones = {name: known.get(name, result.tone) for name in result.categories}
    if result.categories and dict(said).keys() >= result.tones.keys():
        result.tone = combined(result.tones.values())


def _follow_rules(result: Result, rules: list[Rule], multi_label: bool) -> None:
    """The first rule decides. With several categories all apply, beside those that the model is sure of."""
    applied = rules if multi_label else rules[:1]
    trusted = {rule.category for rule in applied if not rule.doubted}
    given = dict.fromkeys(rule.category for rule in applied)
    doubtful = [name for name in given if name not in trusted]
    if result.unsure is not UNSET:
        given |= dict.fromkeys(name for name in result.categories if name not in result.unsure)
        result.unsure = [*doubtful, *(name for name in result.unsure if name not in given)]
    is_sure = not doubtful and not result.unsure
    result.verdict, result.reason, result.categories = "sure" if is_sure else "unsure", None, list(given)
    result.source, result.rule = "rule", RuleUsed(rules[0].id, rules[0].contains, rules[0].field)
