"""Heads of earlier formats, and the parts of a head that receipts and exports have too.

In format 1 a category had only a name. That becomes its identity, so segments and models stay as they are.
"""

from collections.abc import Callable

from ..records.documents import category_key
from .sealed import Plain

Exists = Callable[[str], bool]  # whether the store has an object with this key


def never_had_checksum(data: bytes) -> bool:
    return data.startswith(b'{"format":1,')


def present_head(head: Plain, exists: Exists) -> Plain:
    if head["format"] == 1:
        head = _head_of_format_1(head)
    return head | {
        "format": 3,
        "memory": present_memory(head["memory"], exists),
        "models": list(map(present_model_ref, head["models"])),
    }


def present_memory(memory: Plain, exists: Exists) -> Plain:
    checks = {id: ref | {"frame": _tally_key(ref, exists)} for id, ref in memory.get("checks", {}).items()}
    return memory | {"checks": checks}


def present_model_ref(ref: Plain) -> Plain:
    """A model of format 1 was judged only by its first guess."""
    return ref | {"answered_right": ref["accuracy"]} if ref.get("answered_right") is None else ref


def past_of_format_1(columns: Plain | None, merges: dict[str, str | None]) -> Plain:
    """It kept renames, merges and a file's ignored categories in one table."""
    followed = {key: target for key, target in merges.items() if target is not None}
    return {
        "taxonomy": {"former_names": followed, "successors": followed},
        "memory": {"columns": columns, "merges": dict.fromkeys(merges.keys() - followed.keys())},
    }


def _head_of_format_1(head: Plain) -> Plain:
    own = set(map(category_key, head["categories"]))
    merges = {key: target for key, target in head["merges"].items() if key not in own}
    past = past_of_format_1(head["remembered"], merges)
    categories = {name: {"name": name, "documents": count} for name, count in head["categories"].items()}
    return head | {
        "taxonomy": past["taxonomy"] | {"categories": categories},
        "memory": past["memory"],
        "journal": [ref | {"kind": "import", "documents": ref["added"]} for ref in head["imports"]],
    }


def _tally_key(check: Plain, exists: Exists) -> str | None:
    """Of the tally that is read as a check's frame. It may have expired, or never have been finished."""
    key: str | None = check.get("baseline")
    if not key and check.get("job"):
        _, id, incarnation, _ = check["key"].split("/", 3)
        key = f"tmp/{id}/{incarnation}/batches/{check['job']}/tally"
    return key if key and exists(key) else None
