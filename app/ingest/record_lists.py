"""Recognises files that list records: those that Sortwell reads, and those that it refuses by name."""

import re
from collections import Counter
from contextlib import suppress
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from ..errors import Unreadable
from .blocks import head
from .sources import Source

_LOOKED_AT = 32_000  # bytes or characters
_FEW_RECORDS = 3
# A database may write a few lines about itself above the first record.
_PREAMBLE = r"(?:[^\r\n]{0,300}+[\r\n]++){0,12}?"
_XML = r"(?=<)(?s:.{0,2000}?)"
# How each format starts. The patterns are compiled only when a file gets this far.
_READ = {
    "ofx": rf"OFXHEADER ?:|(?i:{_XML}<\??OFX[ >])",
    "qif": r"(?i)!(?:Type:|Account\b|Option:|Clear:)",
    "camt": rf"{_XML}<(?:\w+:)?BkToCstmr(?:Stmt|AcctRpt|DbtCdtNtfctn)\b",
    "ris": rf"{_PREAMBLE}TY  ?- [^\r\n]*+\s++[A-Z][A-Z\d]  ?-\s",
    "nbib": r"PMID- ?\d",
    "xls": rf"{_XML}<(?:\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet",
}
_SUFFIXES = {".ofx": "ofx", ".qfx": "ofx", ".qif": "qif", ".ris": "ris", ".nbib": "nbib"}
_REFERENCES, _STATEMENT, _TABLE = "RIS or CSV", "CSV, OFX or CAMT.053", "CSV"
# What it is, how it starts, and what to export instead.
_REFUSED = [
    ("a BibTeX list", rf"(?>{_PREAMBLE}@[A-Za-z]+ ?\{{[^\s,]*,\s*\w+\s*=)(?s:.*)\n@", _REFERENCES),
    ("an EndNote list", r"%0 \w[^\r\n]*\s+%\w ", _REFERENCES),
    ("an EndNote XML list", rf"{_XML}<records>\s*<record>\s*<(?:database|ref-type)", _REFERENCES),
    ("a PubMed XML list", rf"{_XML}<PubmedArticleSet", "NBIB, which PubMed calls the PubMed format"),
    ("a Web of Science list", r"FN [^\r\n]*\s+VR \d", _REFERENCES),
    ("a RefWorks list", r"RT [A-Z][^\r\n]*(?:\s*[\r\n][A-Z][A-Z\d] [^\r\n]*){3}", _REFERENCES),
    ("an MT940 statement", rf"{_PREAMBLE}:20:[^\r\n]*\s+:2[15]:", _STATEMENT),
    ("a BAI2 statement", r"01,[^\r\n]*/\s+02,", _STATEMENT),
    ("a list of vCard contacts", r"(?is)BEGIN:VCARD.*\nBEGIN:VCARD", _TABLE),
    ("an iCalendar list", r"(?is)BEGIN:VCALENDAR(?>.*?\nBEGIN:V(?:EVENT|TODO|JOURNAL)){2}", _TABLE),
    ("an SQL dump", r"(?i)-- (?:MySQL|MariaDB|phpMyAdmin SQL) dump|--\s+-- PostgreSQL database dump", _TABLE),
    ("an SQLite database", "SQLite format 3", _TABLE),
    ("a Parquet table", "PAR1\x15", _TABLE),
    ("an SPSS table", r"\$FL[23]@", _TABLE),
    ("a Stata table", "<stata_dta>", _TABLE),
]
# The elements that a piece of writing repeats.
_PROSE_TAGS = re.compile(r"p|para|par|sec|sect\d|section|div\d?|chapter|li|lg?|line|sp?|w|page|ref", re.I)
_FIELD = r"(?m)^[ \t-]*+([^\W\d][^:=\r\n]{0,30})(?::\s|=)"


def record_format(source: Source) -> str | None:
    """The format of a list that Sortwell reads. It raises for one of a known kind that it does not."""
    # These signs are ASCII, which UTF-16 spells with zeros between.
    start = (
        head(source, _LOOKED_AT).replace(b"\0", b"").decode("latin-1").lstrip("\xef\xbb\xbf\xff\xfe \t\r\n")
    )
    for format, pattern in _READ.items():
        if re.match(pattern, start):
            return format
    for kind, pattern, instead in _REFUSED:
        if re.match(pattern, start):
            raise _unread(source, kind, instead)
    return _SUFFIXES.get(source.suffix)


def refuse_records(source: Source, start: str) -> None:
    """For a text file that would otherwise be one document."""
    start = start[:_LOOKED_AT].lstrip()
    if start.startswith("<"):
        if tag := _repeated_element(start):
            raise _unread(source, f"an XML list of “{tag[:50]}” records", _TABLE)
    elif fields := _repeated_fields(start):
        raise _unread(source, f"a list of records with lines such as “{fields[0]}”", _TABLE)


def _unread(source: Source, kind: str, instead: str) -> Unreadable:
    return Unreadable(f"{source.name} is {kind}, which Sortwell does not read. Export it as {instead}.")


def _repeated_element(start: str) -> str | None:
    """The name of the sibling elements that make up most of the XML, unless they are parts of a text."""
    if "<!ENTITY" in start:  # they could grow without end
        return None
    parser: XMLPullParser[Element] = XMLPullParser(["start"])
    elements: list[Element] = []
    with suppress(ParseError):
        parser.feed(start)
        elements.extend(event[-1] for event in parser.read_events() if isinstance(event[-1], Element))
    sizes: dict[Element, int] = {}
    for element in reversed(elements):
        own = len(element.tag) + sum(map(len, [element.text or "", *element.attrib.values()]))
        sizes[element] = own + sum(sizes.get(child, 0) + len(child.tail or "") for child in element)
    for parent in elements:
        for tag, count in Counter(child.tag for child in parent).most_common(1):
            size = sum(sizes.get(child, 0) for child in parent if child.tag == tag)
            if count >= _FEW_RECORDS and size > sizes[elements[0]] / 2:
                name = tag.rpartition("}")[2]
                return None if _PROSE_TAGS.fullmatch(name) else name
    return None


def _repeated_fields(start: str) -> list[str]:
    """The names in lines such as "Title: …", if the same few come round in the same order all through."""
    names = re.findall(_FIELD, start)
    if not names or len(names) < 0.6 * sum(bool(re.search(r"\w", line)) for line in start.splitlines()):
        return []
    first = next((name for name, count in Counter(names).items() if count >= _FEW_RECORDS), None)
    starts = [at for at, name in enumerate(names) if name == first]
    records = Counter(tuple(names[at : at + 3]) for at in starts)
    for fields, count in records.most_common(1):
        # Two speakers take turns in an interview, so a record needs three names.
        if len(set(fields)) == 3 and count >= max(_FEW_RECORDS, 0.8 * len(starts)):
            return list(fields)
    return []
