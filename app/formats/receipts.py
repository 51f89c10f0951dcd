"""Receipts of earlier formats."""

from ..records.category_history import CategoryHistory, with_changes
from ..records.taxonomy import Taxonomy
from .heads import Exists, past_of_format_1, present_memory, present_model_ref
from .sealed import Plain


def present_receipt(receipt: Plain, exists: Exists) -> Plain:
    if "stamp" not in receipt:
        receipt = _receipt_of_format_1(receipt)
    return receipt | {side: _outline(receipt[side], exists) for side in ("before", "after")}


def with_unrecorded(
    history: CategoryHistory, kind: str, before: Taxonomy, after: Taxonomy, stamp: int
) -> CategoryHistory:
    """Format 2 kept no history, so a change that removed categories enters it when it is undone.

    Otherwise they would seem never to have been there, and every older label would be outdated.
    """
    removes = kind in ("merge", "delete_category", "empty")
    return with_changes({}, before, after, stamp) | history if removes else history


def _outline(outline: Plain, exists: Exists) -> Plain:
    pinned = outline.get("pinned")
    return outline | {
        "memory": present_memory(outline["memory"], exists),
        "pinned": pinned and present_model_ref(pinned),
    }


def _receipt_of_format_1(receipt: Plain) -> Plain:
    after = past_of_format_1(*receipt["after"])
    after["taxonomy"]["categories"] = {name: {"name": name} for name in receipt["new_categories"]}
    # No other change has this stamp, and its sign tells `with_stamps` that documents do not bear it.
    stamp = -receipt["first"]
    return receipt | {"stamp": stamp, "before": past_of_format_1(*receipt["before"]), "after": after}
