"""Gives the added columns their widths, and hides those that only Sortwell reads."""

from collections.abc import Mapping

from ...records.sorted_files import HIDDEN_ROLES, Added
from ..answers import width_of
from .markup import LAST_COLUMN, Element, element, elements, prefixed, replaced, required


def with_widths(head: str, prefix: str, added: Mapping[Added, int], moved_by: int) -> str:
    """`head` is the XML before a sheet's rows. The added columns lie side by side, and may push others on."""
    if not added:
        return head
    if not element(head, "cols"):
        head += prefixed("<cols/>", prefix)
    listed = required(head, "cols")
    spans = elements(listed.content, "col")
    first, last = min(added.values()), max(added.values())
    before = "".join(str(span.set("max", min(_max(span), first - 1))) for span in spans if _min(span) < first)
    behind = "".join(
        str(span.set("min", max(_min(span) + moved_by, last + 1)).set("max", min(end, LAST_COLUMN)))
        for span in spans
        if (end := _max(span) + moved_by) > last and _min(span) + moved_by <= LAST_COLUMN
    )
    new = "".join(_column(role, number) for role, number in added.items())
    return replaced(head, listed._replace(content=before + prefixed(new, prefix) + behind))


def _column(role: Added, number: int) -> str:
    hidden = ' hidden="1"' if role in HIDDEN_ROLES else ""
    return f'<col min="{number}" max="{number}" width="{width_of(role)}" customWidth="1"{hidden}/>'


def _min(span: Element) -> int:
    return int(span.get("min") or "")


def _max(span: Element) -> int:
    return int(span.get("max") or "")
