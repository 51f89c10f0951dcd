"""A classifier's rules."""

from typing import Annotated

from flask import Blueprint, Response
from msgspec import Meta, Struct

from ...records import limits
from ...records.rules import NewRule
from ...repository.classifier import Classifier
from ...repository.head import Head
from ...service.rules import editing
from ...service.rules.tallies import RuleCounts
from .. import inputs
from ..links import href
from ..operations import C, route, trainer
from ..paging import listed
from ..picking import refuse_unpicked
from ..replies import Deleted, DocumentOut, Link, document_out
from ..requests import Category, category_name
from ..responder import done, encoded, respond, wants_html

blueprint = Blueprint("rules", __name__)

RULES = f"{C}/rules"

Contains = Annotated[str, Meta(description=f"Plain text, of up to {limits.RULE_CHARACTERS} characters.")]
Field = Annotated[str, Meta(description="The field to look in, if not the text.")]


class RuleIn(Struct, forbid_unknown_fields=True):
    contains: Contains
    category: Category
    field: Field | None = None

    def rule(self) -> NewRule:
        return NewRule(self.contains, category_name(self.category), self.field or None)


class TrialQuery(Struct):
    contains: Contains = ""
    category: str = ""
    field: Field = ""


class TrialOut(Struct):
    """Of the stored texts. `sure` is false if the examples often contradict the rule."""

    matches: int
    contradicts: int
    sure: bool
    contradicted: list[DocumentOut]  # the first few


class RuleOut(Link):
    contains: str
    category: str
    field: str | None
    matches: int
    contradicts: int
    sure: bool


@route(blueprint, "GET", RULES, access="teach", replies={200: list[RuleOut]})
def list_rules(classifier: Classifier) -> Response:
    """The rules, in the order in which they apply: the longest first, then the newest."""
    found = [_rule_out(classifier.head, each) for each in editing.list_rules(classifier)]
    return listed(respond(found, "rules.html"), len(found))


@route(blueprint, "GET", f"{RULES}/trial", access="teach", query=TrialQuery, replies={200: TrialOut})
def try_rule(classifier: Classifier, query: TrialQuery) -> Response:
    """How many stored texts a rule would match and contradict. Nothing is stored."""
    typed = NewRule(query.contains, query.category, query.field.strip() or None)
    untyped = wants_html() and not query.contains.strip()
    counts, head = RuleCounts() if untyped else editing.try_rule(classifier, typed), classifier.head
    contradicted = [document_out(head, each) for each in counts.contradicted]
    out = TrialOut(counts.matches, counts.contradicts, not counts.is_doubtful(head.settings), contradicted)
    return respond(out, "rule_trial.html", query=query)


@route(
    blueprint,
    "POST",
    RULES,
    access="manage",
    body=RuleIn | list[RuleIn],
    replies={201: (RuleOut, list[RuleOut])},
)
def add_rules(classifier: Classifier) -> Response:
    """Add a rule, or an array of them. Letter case and accents are ignored."""
    given = inputs.body(RuleIn | list[RuleIn], RuleIn)
    many = isinstance(given, list)
    rules = [each.rule() for each in (given if many else [given])]
    refuse_unpicked(classifier.head.taxonomy, [each.category for each in rules])
    added = editing.add_rules(classifier, rules)
    trainer(classifier).after_write()
    out = [_rule_out(classifier.head, each) for each in added]
    return done(out if many else out[0], "The rule is added.", 201, location=None if many else out[0].href)


@route(blueprint, "GET", f"{RULES}/<rule>", access="teach", replies={200: RuleOut})
def show_rule(classifier: Classifier, rule: str) -> Response:
    """One rule."""
    if wants_html():
        return list_rules(classifier)
    return encoded(_rule_out(classifier.head, editing.list_rules(classifier, rule)[0]))


@route(blueprint, "DELETE", f"{RULES}/<rule>", access="manage", replies={200: Deleted})
def delete_rule(classifier: Classifier, rule: str) -> Response:
    """Delete a rule."""
    editing.delete_rule(classifier, rule)
    return done(Deleted(rule), "The rule is deleted.")


def _rule_out(head: Head, listed: editing.Listed) -> RuleOut:
    rule, counts = listed
    return RuleOut(
        rule.id,
        href(head, "rules", rule.id),
        rule.contains,
        rule.category,
        rule.field,
        counts.matches,
        counts.contradicts,
        sure=not counts.is_doubtful(head.settings),
    )
