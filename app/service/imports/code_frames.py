"""Taking the categories of a code frame into a classifier."""

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from ...errors import Invalid, Unreadable
from ...records.documents import category_key
from ...records.groups import groups_of, own_name
from ...records.imports import ReadOptions
from ...records.taxonomy import Category, check_category
from ...repository.draft import Draft
from ..categories import add_to_draft, describe_in_draft

if TYPE_CHECKING:
    from ...ingest.reading import Reading
    from ...ingest.sources import Source


def code_frame_of(sources: Sequence["Source"], options: ReadOptions) -> dict[str, str]:
    """It needs no classifier."""
    from ...ingest.reading import read

    frames, _ = frames_apart(read(sources, replace(options, code_frame=True)), asked=True)
    return definitions_in(frames)


def frames_apart(
    readings: Sequence["Reading"], *, asked: bool = False
) -> tuple[list["Reading"], list["Reading"]]:
    """The code frames, and the readings that hold texts."""
    others = [each for each in readings if not each.layout.code_frame]
    if asked and others:
        raise Unreadable(f"{others[0].name} is no code frame. Send a table with a category in each row.")
    return [each for each in readings if each.layout.code_frame], others


def definitions_in(frames: Sequence["Reading"]) -> dict[str, str]:
    """By name. One faulty row refuses them all, since a part of a frame would sort wrongly."""
    definitions: dict[str, str] = {}
    for frame in frames:
        for batch in frame.batches():
            for problem in batch.problems:
                raise Unreadable(f"{frame.title}, row {problem.row}: {problem.reason}")
            for row, document in zip(batch.rows, batch.documents, strict=True):
                [name] = document.categories
                try:
                    check_category(Category(name, document.text))
                except Invalid as error:
                    raise Unreadable(f"{frame.title}, row {row}: {error.detail}") from None
                definitions[name] = document.text
    return definitions


def define(draft: Draft, definitions: dict[str, str]) -> list[str]:
    """Returns today's name of each. A category `Refund` becomes the frame's only `Billing > Refund`."""
    taxonomy, groups = draft.taxonomy, groups_of(definitions)
    bare = {name: category_key(own_name(name, groups.get(name))) for name in definitions}
    namesakes, identities = Counter(bare.values()), []
    for name, definition in definitions.items():
        identity = taxonomy.named(name)
        if (
            not taxonomy.find(name)
            and namesakes[bare[name]] == 1
            and (identity := taxonomy.named(bare[name]))
        ):
            taxonomy.change(identity, replace(taxonomy.categories[identity], name=name))
        identities.append(identity or add_to_draft(draft, name))
        describe_in_draft(draft, identities[-1], definition)
    return list(taxonomy.names(dict.fromkeys(identities)))
