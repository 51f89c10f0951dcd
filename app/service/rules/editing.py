"""Listing, trying, adding and deleting a classifier's rules."""

from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ...errors import Invalid, NotFound, TooLarge
from ...records import limits
from ...records.fields import field_key
from ...records.ids import new_id
from ...records.rules import NewRule, Rule, check_rule, fold
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.draft import Draft, write
from ...repository.head import Head
from ...repository.rules import load_rules, with_rules
from .matching import Rulebook
from .tallies import RuleCounts, living, tally

_CACHED_RULE_BYTES = 1000
_NO_RULE = "There is no such rule. It may have been deleted."


class Listed(NamedTuple):
    rule: Rule  # with its category's name
    tally: RuleCounts


def open_rulebook(classifier: Classifier) -> Rulebook:
    """The rules that apply, with the names that their categories have now."""

    def load() -> Rulebook:
        head = classifier.head
        return Rulebook(_named(head, rule) for rule in living(load_rules(classifier, head), head.taxonomy))

    head = classifier.head
    if not head.memory.rules:
        return Rulebook()
    return classifier.objects.get(
        (head.incarnation, "rulebook"),
        head.revision,
        lambda: classifier.reading(load),
        lambda rulebook: _CACHED_RULE_BYTES * len(rulebook.rules),
    )


def typed_rules(classifier: Classifier) -> list[NewRule]:
    """Oldest first, so that adding them again gives the same order."""
    rules = sorted(open_rulebook(classifier).rules, key=lambda rule: rule.number)
    return [NewRule(rule.contains, rule.category, rule.field) for rule in rules]


def list_rules(classifier: Classifier, id: str | None = None) -> list[Listed]:
    """In the order in which they apply: all, or the one with this id."""

    def read() -> list[Listed]:
        head = classifier.head
        wanted = [rule for rule in load_rules(classifier, head) if id in (None, rule.id)]
        rules = Rulebook(living(wanted, head.taxonomy)).rules
        if id and not rules:
            raise NotFound(_NO_RULE)
        tallies = tally(rules, Corpus(classifier).documents() if rules else ())
        return [Listed(_named(head, rule), tallies[rule.id]) for rule in rules]

    return classifier.reading(read)


def try_rule(classifier: Classifier, typed: NewRule) -> RuleCounts:
    """What a rule would match and contradict. Without a category it contradicts nothing."""
    check_rule(typed)
    identity = classifier.head.taxonomy.find(typed.category)
    rule = Rule(typed.contains, identity or "", typed.field, id="", number=0)
    [counts] = classifier.reading(lambda: tally([rule], Corpus(classifier).documents())).values()
    return counts if typed.category.strip() else RuleCounts(counts.matches)


def add_rules(classifier: Classifier, typed: Sequence[NewRule]) -> list[Listed]:
    """All or none. A new category is made, unless the list is locked."""

    def edit(draft: Draft) -> list[tuple[Rule, RuleCounts]]:
        stored = load_rules(classifier, draft.head)
        rules = drafted(draft, stored, typed)
        tallies = tally(rules, draft.corpus.documents())
        judged = [replace(rule, doubted=tallies[rule.id].is_doubtful(draft.head.settings)) for rule in rules]
        draft.head = with_rules(classifier, draft.head, [*stored, *judged])
        return [(rule, tallies[rule.id]) for rule in judged]

    return [Listed(_named(classifier.head, rule), counts) for rule, counts in write(classifier, edit)]


def drafted(draft: Draft, stored: Sequence[Rule], typed: Sequence[NewRule]) -> list[Rule]:
    """A rule for each typed one. One that is there already keeps its id, and counts as the newest."""

    def meaning(rule: Rule) -> tuple[str, str | None, str]:
        return fold(rule.contains), rule.field and field_key(rule.field), rule.category

    known = {meaning(rule): rule.id for rule in living(stored, draft.taxonomy)}
    rules = []
    for number, each in enumerate(typed, stored[-1].number + 1 if stored else 1):
        check_rule(each)
        if draft.taxonomy.means_none(each.category):
            raise Invalid("A rule needs a category. Name the one that a matching text gets.")
        [identity] = draft.category_ids([each.category])
        rule = Rule(each.contains.strip(), identity, each.field and each.field.strip(), id="", number=number)
        rules.append(replace(rule, id=known.setdefault(meaning(rule), new_id())))
        if len(known) > limits.RULES:
            raise TooLarge(f"A classifier can have at most {limits.RULES:,} rules. Delete some first.")
    return rules


def delete_rule(classifier: Classifier, id: str) -> None:
    def change(head: Head) -> Head:
        rules = load_rules(classifier, head)
        if all(rule.id != id for rule in rules):
            raise NotFound(_NO_RULE)
        return with_rules(classifier, head, [rule for rule in rules if rule.id != id])

    classifier.update(change)


def _named(head: Head, rule: Rule) -> Rule:
    return replace(rule, category=head.taxonomy.categories[rule.category].name)
