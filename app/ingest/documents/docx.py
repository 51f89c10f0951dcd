"""The text of a Word document."""

from collections.abc import Iterator
from xml.parsers import expat

from ..archives import Archive
from ..blocks import byte_blocks, damaged
from ..sources import Source
from .text import gathered

BODY = "word/document.xml"
_BREAKS = {"p": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# A text box is saved twice, for new and old versions of Word. Tab stops are not tabs.
_LEFT_OUT = frozenset({"Fallback", "pPr", "moveFrom"})


def docx_text(source: Source) -> str:
    """Paragraphs, tables and text boxes. Deleted text, comments, headers and footers are left out."""
    try:
        return gathered(_pieces(Archive(source).part(BODY)), source.name).strip()
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise damaged(source.name) from error


def _pieces(body: Source) -> Iterator[str]:
    pieces: list[str] = []
    current, left_out = "", 0

    def start(tag: str, _: object) -> None:
        nonlocal current, left_out
        current = tag.rpartition(":")[2]
        left_out += current in _LEFT_OUT

    def end(tag: str) -> None:
        nonlocal current, left_out
        current, name = "", tag.rpartition(":")[2]
        left_out -= name in _LEFT_OUT
        if name in _BREAKS and not left_out:
            pieces.append(_BREAKS[name])

    def characters(data: str) -> None:
        if current == "t" and not left_out:
            pieces.append(data)

    def refuse(*_: object) -> None:
        raise ValueError("Word writes no document type, and one could define entities that grow without end.")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = characters, refuse
    for block in byte_blocks(body):
        parser.Parse(block.data, block.last)
        yield "".join(pieces)
        pieces.clear()
