"""`sortwell check`."""

from typing import TYPE_CHECKING

import click

from .options import json_option, with_installation
from .terminal import print_json, say

if TYPE_CHECKING:
    from ..service.installation import Installation


@click.command()
@click.argument("name", required=False)
@click.option("--repair", is_flag=True, help="Rebuild what can be rebuilt, and give up what is lost.")
@json_option
@with_installation
def check(installation: "Installation", name: str | None, repair: bool, as_json: bool) -> None:
    """Check the store, or one classifier, for damage. Exits with 1 if any is left."""
    from ..repository.integrity import verify_classifier, verify_store

    catalog = installation.catalog
    findings = (
        verify_classifier(catalog, name, repair=repair) if name else verify_store(catalog, repair=repair)
    )
    if as_json:
        print_json(findings)
    else:
        for each in findings:
            outcome = "Repaired" if each.repaired else "Not repaired" if repair else "With --repair"
            say(f"{each.object} is damaged or missing. {outcome}: {each.remedy}")
        if not findings:
            say("No damage was found.")
    if not all(each.repaired for each in findings):
        raise click.exceptions.Exit(1)
