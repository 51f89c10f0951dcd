"""The XML inside an office file, as a stream of tags."""

import re
from collections.abc import Iterator
from xml.parsers import expat

from .blocks import byte_blocks, damaged
from .sources import Source

_DEPTH = 1000

# A name without its prefix, the attributes (None where the tag closes), and the text since the tag before.
Tag = tuple[str, dict[str, str] | None, str]


def is_plain_xml(part: Source) -> bool:
    """Whether it is well formed and shallow, and each < and > belongs to a tag.

    Such XML can be searched as bytes, which is many times quicker than a walk.
    """
    parser, depth, unclosed, last_byte = expat.ParserCreate(), 0, 0, b""
    for block in byte_blocks(part):
        data = block.data if last_byte else re.sub(rb"^<\?xml [^<>]*>", b"", block.data)
        paired, opened = last_byte + data, data.count(b"<")
        depth += opened - 2 * paired.count(b"</") - paired.count(b"/>")
        unclosed += opened - data.count(b">")
        if depth > _DEPTH or unclosed not in (0, 1) or b"\0" in data or re.search(rb"<[!?]", paired):
            return False
        try:
            parser.Parse(block.data, block.last)
        except (expat.ExpatError, LookupError, ValueError):
            return False
        last_byte = block.data[-1:]
    return not unclosed


def walk_xml(part: Source) -> Iterator[Tag]:
    tags: list[Tag] = []
    text: list[str] = []
    depth = 0

    def note(name: str, attributes: dict[str, str] | None = None) -> None:
        nonlocal depth
        depth += -1 if attributes is None else 1
        if depth > _DEPTH:
            raise ValueError("No office program nests its tags so deep.")
        tags.append((name.rpartition(":")[2], attributes, "".join(text)))
        text.clear()

    def refuse(*_: object) -> None:
        raise ValueError("A document type could define entities that grow without end.")

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler = parser.EndElementHandler = note
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = text.append, refuse
    for block in byte_blocks(part):
        try:
            parser.Parse(block.data, block.last)
        except (expat.ExpatError, LookupError, ValueError) as error:
            raise damaged(part.name) from error
        yield from tags
        tags.clear()
