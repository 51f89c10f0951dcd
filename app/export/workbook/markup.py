"""Small edits to the XML of a workbook, which leave every other byte as it was."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple
from xml.sax.saxutils import escape

LAST_COLUMN = 16_384
# Parts are read and written in this encoding, so that their bytes pass through. What is added is ASCII.
BYTES = "latin-1"
PREFIX = r"(?:[\w.-]+:)?"  # of a namespace
_CELL_NAME = re.compile(r"\$?([A-Za-z]{1,3})\$?(\d+)")
# What XML cannot hold, and what would be taken for Excel's escape of it.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


class Uneditable(Exception):
    """The workbook is not written in a way that can be edited safely."""


class Area(NamedTuple):
    """A range of cells. Rows and columns count from 1."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def parse(cls, ref: str | None) -> "Area":
        corners = [(column_number(letters), int(row)) for letters, row in _CELL_NAME.findall(ref or "")]
        if not corners:
            raise Uneditable
        return cls(*corners[0], *corners[-1])

    def ref(self, anchor: str = "") -> str:
        corners = (self.left, self.top), (self.right, self.bottom)
        return ":".join(f"{anchor}{column_letters(column)}{anchor}{row}" for column, row in corners)

    def overlaps(self, other: "Area") -> bool:
        across = self.left <= other.right and other.left <= self.right
        return across and self.top <= other.bottom and other.top <= self.bottom

    def union(self, other: "Area") -> "Area":
        return Area(*map(min, self[:2], other[:2]), *map(max, self[2:], other[2:]))


class Element(NamedTuple):
    """An element of a kind that does not nest, and where it lies in its part."""

    start: int
    end: int
    prefix: str
    name: str
    attributes: str
    content: str

    @property
    def area(self) -> Area:
        return Area.parse(self.get("ref"))

    def get(self, name: str) -> str | None:
        return attribute(self.attributes, name)

    def set(self, name: str, value: object) -> "Element":
        others = _attribute_pattern(name).sub("", self.attributes)
        return self._replace(attributes=f'{others} {name}="{value}"')

    def appended(self, xml: str) -> "Element":
        return self._replace(content=self.content + prefixed(xml, self.prefix))

    def __str__(self) -> str:
        tag = self.prefix + self.name
        return (
            f"<{tag}{self.attributes}>{self.content}</{tag}>"
            if self.content
            else f"<{tag}{self.attributes}/>"
        )


def elements(xml: str, name: str) -> list[Element]:
    opening = re.compile(rf"""<({PREFIX}){name}((?:\s+[^\s=<>]+\s*=\s*(?:"[^"<]*"|'[^'<]*'))*)\s*(/?)>""")
    found, position = [], 0
    while tag := opening.search(xml, position):
        prefix, attributes, empty = tag.groups()
        closing = "" if empty else f"</{prefix}{name}>"
        if (close := xml.find(closing, tag.end())) < 0:
            raise Uneditable
        position = close + len(closing)
        found.append(Element(tag.start(), position, prefix, name, attributes, xml[tag.end() : close]))
    return found


def element(xml: str, name: str) -> Element | None:
    return next(iter(elements(xml, name)), None)


def required(xml: str, name: str) -> Element:
    if found := element(xml, name):
        return found
    raise Uneditable


def edited(xml: str, name: str, change: Callable[[Element], Element]) -> str:
    """The XML with its first element of this name changed, if it has one."""
    found = element(xml, name)
    return replaced(xml, change(found)) if found else xml


def replaced(xml: str, changed: Element) -> str:
    return f"{xml[: changed.start]}{changed}{xml[changed.end :]}"


def after(xml: str, *names: str) -> int:
    """Where the last of these elements ends. Excel insists on the order of a part's elements."""
    return max((found.end for name in names if (found := element(xml, name))), default=0)


def prefixed(xml: str, prefix: str) -> str:
    """New elements, in the namespace of those around them."""
    return re.sub("</?", lambda start: start[0] + prefix, xml) if prefix else xml


def attribute(attributes: str, name: str) -> str | None:
    found = _attribute_pattern(name).search(attributes)
    return found[2] if found else None


def as_xml(text: str) -> str:
    text = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)
    return escape(text, {'"': "&quot;"}).encode("ascii", "xmlcharrefreplace").decode()


@cache
def column_letters(number: int) -> str:
    rest, last = divmod(number - 1, 26)
    return (column_letters(rest) if rest else "") + chr(ord("A") + last)


def column_number(letters: str) -> int:
    number = 0
    for letter in letters.upper():
        number = 26 * number + ord(letter) - ord("A") + 1
    return number


@cache
def _attribute_pattern(name: str) -> re.Pattern[str]:
    return re.compile(rf"""\s{name}\s*=\s*(["'])(.*?)\1""")
