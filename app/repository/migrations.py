"""Reading the objects of earlier formats as those of the present one.

Nothing is rewritten in place. The next change of a classifier stores its head in the present format with the
usual single swap, so a process that is killed leaves the old head or the new. In format 1 a category had
only a name. That becomes its identity, so segments and models stay as they are.
"""

from typing import Any

from ..records.documents import category_key

Plain = dict[str, Any]


def head_of_format_1(head: Plain) -> Plain:
    own = set(map(category_key, head["categories"]))
    merges = {key: target for key, target in head["merges"].items() if key not in own}
    past = _past(head["remembered"], merges)
    categories = {name: {"name": name, "documents": count} for name, count in head["categories"].items()}
    return head | {
        "format": 2,
        "taxonomy": past["taxonomy"] | {"categories": categories},
        "memory": past["memory"],
        "journal": [ref | {"kind": "import", "documents": ref["added"]} for ref in head["imports"]],
    }


def receipt_of_format_1(receipt: Plain) -> Plain:
    after = _past(*receipt["after"])
    after["taxonomy"]["categories"] = {name: {"name": name} for name in receipt["new_categories"]}
    return receipt | {
        "stamp": -receipt[
            "first"
        ],  # no other change has it, and its sign tells that documents do not bear it
        "before": _past(*receipt["before"]),
        "after": after,
    }


def _past(columns: Plain | None, merges: dict[str, str | None]) -> Plain:
    """Format 1 kept renames, merges and a file's ignored categories in one table."""
    followed = {key: target for key, target in merges.items() if target is not None}
    return {
        "taxonomy": {"former_names": followed, "successors": followed},
        "memory": {"columns": columns, "merges": dict.fromkeys(merges.keys() - followed.keys())},
    }
