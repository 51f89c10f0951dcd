"""Gives the added columns their widths, and hides those that only Sortwell reads."""

from collections.abc import Mapping

from ...records.sorted_files import HIDDEN_ROLES, Role
from ..answers import WIDTHS
from .markup import Element, element, elements, prefixed, replaced, required


def with_widths(head: str, prefix: str, added: Mapping[Role, int]) -> str:
    """`head` is the XML before a sheet's rows. The added columns lie side by side."""
    if not added:
        return head
    if not element(head, "cols"):
        head += prefixed("<cols/>", prefix)
    listed = required(head, "cols")
    spans = elements(listed.content, "col")
    first, last = min(added.values()), max(added.values())
    before = "".join(str(span.set("max", min(_max(span), first - 1))) for span in spans if _min(span) < first)
    behind = "".join(str(span.set("min", max(_min(span), last + 1))) for span in spans if _max(span) > last)
    new = "".join(_column(role, number) for role, number in added.items())
    return replaced(head, listed._replace(content=before + prefixed(new, prefix) + behind))


def _column(role: Role, number: int) -> str:
    hidden = ' hidden="1"' if role in HIDDEN_ROLES else ""
    return f'<col min="{number}" max="{number}" width="{WIDTHS[role]}" customWidth="1"{hidden}/>'


def _min(span: Element) -> int:
    return int(span.get("min") or "")


def _max(span: Element) -> int:
    return int(span.get("max") or "")
