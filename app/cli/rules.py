"""`sortwell rules`."""

from typing import TYPE_CHECKING

import click

from .options import json_option, with_installation
from .terminal import print_json, say

if TYPE_CHECKING:
    from ..service.installation import Installation


@click.command()
@click.argument("name")
@click.option("--add", nargs=2, multiple=True, metavar="TEXT CATEGORY", help="Add a rule. May be repeated.")
@click.option("--field", metavar="F", help="With --add, the field to look in, if not the text.")
@click.option("--dry-run", is_flag=True, help="With --add, only count what it matches and contradicts.")
@click.option("--delete", multiple=True, metavar="ID", help="Delete a rule. May be repeated.")
@json_option
@with_installation
def rules(
    installation: "Installation",
    name: str,
    add: tuple[tuple[str, str], ...],
    field: str | None,
    dry_run: bool,
    delete: tuple[str, ...],
    as_json: bool,
) -> None:
    """List a classifier's rules in the order in which they apply, or add or delete some."""
    from ..records.rules import NewRule
    from ..service.classifiers import open_classifier
    from ..service.rules import editing
    from ..service.rules.tallies import RuleCounts

    if ((field or dry_run) and not add) or (dry_run and delete):
        raise click.UsageError("--field and --dry-run go with --add alone.")
    classifier = open_classifier(installation.catalog, name)

    def show(id: str | None, rule: NewRule, counts: RuleCounts) -> None:
        sure = not counts.is_doubtful(classifier.head.settings)
        if as_json:
            said = {"id": id, "contains": rule.contains, "category": rule.category, "field": rule.field}
            print_json(said | {"matches": counts.matches, "contradicts": counts.contradicts, "sure": sure})
        else:
            where = f" in {rule.field}" if rule.field else ""
            found = f"matches {counts.matches:,}, contradicts {counts.contradicts:,}"
            found += "" if sure else ", not sure"
            say(f"{id or 'Not added:'}  “{rule.contains}”{where} is {rule.category} ({found})")

    typed = [NewRule(contains, category, field) for contains, category in add]
    if dry_run:
        for each in typed:
            show(None, each, editing.try_rule(classifier, each))
        return
    for id in delete:
        editing.delete_rule(classifier, id)
    for rule, counts in editing.add_rules(classifier, typed) if add else editing.list_rules(classifier):
        show(rule.id, rule, counts)
