"""The text of a Word document."""

import re
from collections.abc import Iterator

from ..archives import Archive
from ..blocks import check_growth
from ..markup import walk_xml
from ..sources import Source
from .text import gathered

_USUAL_BODY, _PART_TYPES = "word/document.xml", "[Content_Types].xml"
_BODY_TYPE = re.compile(r".*(?:wordprocessingml|ms-word)\..*\.main\+xml")
_BREAKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# A text box is saved twice, for new and old versions of Word. Tab stops are not tabs.
_LEFT_OUT = frozenset({"Fallback", "pPr", "moveFrom"})


def docx_text(source: Source) -> str:
    """Paragraphs, tables and text boxes. Deleted text, comments, headers and footers are left out."""
    archive = Archive(source)
    body = archive.part(body_name(archive) or _USUAL_BODY)
    check_growth(source, body.size)
    return gathered(_pieces(body), source.name).strip()


def body_name(archive: Archive) -> str | None:
    """The main part, if this is a Word document. Word for the web and other programs give it other names."""
    if _USUAL_BODY in archive:
        return _USUAL_BODY
    if _PART_TYPES not in archive:
        return None
    types = archive.part(_PART_TYPES)
    check_growth(types, types.size)
    for _, part, _ in walk_xml(types):
        if part and _BODY_TYPE.fullmatch(part.get("ContentType", "")[:200]):
            name = part.get("PartName", "").lstrip("/")
            return name if name in archive else None
    return None


def _pieces(body: Source) -> Iterator[str]:
    left_out = 0
    for tag, attributes, text in walk_xml(body):
        closes = attributes is None
        if tag in _LEFT_OUT:
            left_out += -1 if closes else 1
        elif closes and not left_out and (piece := text if tag == "t" else _BREAKS.get(tag)):
            yield piece
