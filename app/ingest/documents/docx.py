"""The text of a Word document."""

from collections.abc import Iterator

from ..archives import Archive
from ..blocks import check_growth
from ..markup import walk_xml
from ..sources import Source
from .text import gathered

BODY = "word/document.xml"
_BREAKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# A text box is saved twice, for new and old versions of Word. Tab stops are not tabs.
_LEFT_OUT = frozenset({"Fallback", "pPr", "moveFrom"})


def docx_text(source: Source) -> str:
    """Paragraphs, tables and text boxes. Deleted text, comments, headers and footers are left out."""
    body = Archive(source).part(BODY)
    check_growth(source, body.size)
    return gathered(_pieces(body), source.name).strip()


def _pieces(body: Source) -> Iterator[str]:
    left_out = 0
    for tag, attributes, text in walk_xml(body):
        closes = attributes is None
        if tag in _LEFT_OUT:
            left_out += -1 if closes else 1
        elif closes and not left_out and (piece := text if tag == "t" else _BREAKS.get(tag)):
            yield piece
