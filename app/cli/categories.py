"""`sortwell categories`."""

from typing import TYPE_CHECKING

import click

from .options import json_option, with_installation
from .terminal import print_json, say

if TYPE_CHECKING:
    from ..service.installation import Installation


@click.command()
@click.argument("name")
@click.option(
    "--move",
    "moves",
    nargs=2,
    multiple=True,
    metavar="CATEGORY GROUP",
    help="Put a category in a group, or in none with ''. May be repeated.",
)
@json_option
@with_installation
def categories(
    installation: "Installation", name: str, moves: tuple[tuple[str, str], ...], as_json: bool
) -> None:
    """List a classifier's categories by group, or move some."""
    from ..records.groups import own_name, tree_of
    from ..service.categories import change_category, name_in_group
    from ..service.classifiers import open_classifier

    classifier = open_classifier(installation.catalog, name)
    for category, target in moves:
        moved = name_in_group(classifier.head.taxonomy, category, target)
        change_category(classifier, category, moved, action="rename")
    by_name = {each.name: each for each in classifier.head.taxonomy.categories.values()}
    for group, names in tree_of(by_name):
        if group and not as_json:
            say(group)
        for each in map(by_name.__getitem__, names):
            if as_json:
                said = {"id": each.name, "documents": each.documents, "description": each.description}
                print_json(said | {"group": group})
            else:
                described = f": {each.description}" if each.description else ""
                say(f"{'  ' if group else ''}{own_name(each.name, group)} ({each.documents:,}){described}")
