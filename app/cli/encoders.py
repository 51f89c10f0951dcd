"""`sortwell encoders`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from .options import json_option, with_installation
from .paths import user_path
from .terminal import print_json, say, warn

if TYPE_CHECKING:
    from ..service.installation import Installation


@click.group(invoke_without_command=True)
@json_option
@with_installation
def encoders(installation: "Installation", as_json: bool) -> None:
    """List the sentence encoders, or fetch them for offline use."""
    if click.get_current_context().invoked_subcommand:
        return
    from ..engine.encoders import ENCODERS
    from ..engine.encoders.runtime import require
    from ..errors import Unavailable
    from ..records.downloads import megabytes
    from ..service.encoders.offline import list_encoders

    listed = list_encoders(installation.encoders)
    if as_json:
        print_json(listed)
        return
    say(f"{'encoder':<14}{'languages':<11}download  state")
    for each in listed:
        languages = "many" if each.multilingual else "English"
        state = f"in the {each.kept_in}" if each.kept_in else "not fetched"
        say(f"{each.name:<14}{languages:<11}{megabytes(each.download_bytes):>8}  {state}")
    try:
        require(*(package for pinned in ENCODERS.values() for package in pinned.run_with))
    except Unavailable as error:
        warn(error.detail)


@encoders.command()
@click.argument("names", nargs=-1, metavar="[NAME...]")
@click.option("--to", "folder", type=user_path, metavar="DIR", help="A folder for SORTWELL_ENCODER to name.")
@click.option("--to-store", is_flag=True, help="Into the store, for every machine that uses it.")
@with_installation
def fetch(installation: "Installation", names: tuple[str, ...], folder: Path | None, to_store: bool) -> None:
    """Fetch these encoders, or all, so that no download is needed later."""
    from ..service.encoders import offline

    source = installation.encoders
    folder = folder or (None if to_store else source.folder)
    for name in offline.chosen(names):
        if to_store:
            offline.copy_to_store(source, name, installation.catalog.store)
            say(f"{name} is in the store.")
        if folder:
            offline.copy_to_folder(source, name, folder)
            say(f"{name} is in {folder}.")
        elif not to_store:
            source.load(name)
            say(f"{name} is ready.")
