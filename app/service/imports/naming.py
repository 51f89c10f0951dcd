"""Which category a file's name for one means, given the merges that a person has asked for."""

from collections.abc import Mapping

from ...records.documents import NONE_NAME, category_key
from ...repository.head import Head

Merges = Mapping[str, str | None]  # from a file's category to the name of ours, or to None to ignore it


def merges_for(head: Head, given: Merges | None = None, *, remembered: bool = True) -> dict[str, str | None]:
    """By the key of a file's category: those `given` now, and those remembered from earlier files.

    A remembered merge lapses when its name becomes a category, or when its target is deleted.
    """
    taxonomy, merges = head.taxonomy, dict[str, str | None]()
    for key, identity in head.memory.merges.items() if remembered else ():
        target = taxonomy.follow(identity)
        if not taxonomy.named(key) and (target or identity in (None, NONE_NAME)):
            merges[key] = taxonomy.categories[target].name if target else identity
    asked = {category_key(name): target for name, target in (given or {}).items()}
    return merges | {key: _end_of_chain(key, asked) for key in asked}


def _end_of_chain(key: str, merges: Merges) -> str | None:
    """With A merged into B and B into C, A ends in C. Names that are swapped go only one step."""
    seen, target = {key}, merges[key]
    while target is not None and merges.get(following := category_key(target)) is not None:
        if category_key(merges[following] or "") == following:
            return merges[following]
        if following in seen:
            return merges[key]
        seen.add(following)
        target = merges[following]
    return target
