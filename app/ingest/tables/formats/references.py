"""Lists of references: RIS, and PubMed's NBIB."""

import re
from collections.abc import Iterator
from functools import partial

from rispy import RisParser

from ...sources import Source
from ..table import Row
from .records import RecordFormat, text_lines

# For each column, the tags that may hold it. The first that a record has is taken.
_RIS_TAGS = {
    "title": ("TI", "T1", "CT", "BT"),
    "abstract": ("AB", "N2"),
    "authors": ("AU", "A1"),
    "year": ("PY", "Y1", "DA"),
    "journal": ("JF", "T2", "JO", "JA"),
    "keywords": ("KW",),
    "type": ("TY",),
    "doi": ("DO",),
    "url": ("UR",),
    "id": ("ID", "AN"),
    "notes": ("N1",),
}
_NBIB_TAGS = {
    "title": ("TI", "BTI", "TT"),
    "abstract": ("AB", "OAB"),
    "authors": ("FAU", "AU", "CN"),
    "year": ("DP",),
    "journal": ("JT", "TA"),
    "keywords": ("OT", "MH"),
    "type": ("PT",),
    "doi": ("AID", "LID"),
    "id": ("PMID",),
}


class _Ris(RisParser):
    """Databases differ in the spaces around the dash."""

    PATTERN = r"([A-Z][A-Z\d]) {1,2}-(?: |$)(.*)"

    def parse_line(self, line: str) -> tuple[str, str] | tuple[None, str]:
        tagged = re.match(self.PATTERN, line)
        return (tagged[1], tagged[2].strip()) if tagged else (None, line.strip())


class _Nbib(_Ris):
    START_TAG = "PMID"
    PATTERN = r"([A-Z]{2,4}) {0,2}-(?: |$)(.*)"


def _rows(kind: type[_Ris], columns: dict[str, tuple[str, ...]], source: Source) -> Iterator[Row]:
    tags = [tag for listed in columns.values() for tag in listed if tag != kind.START_TAG]
    mapping = {tag: tag for tag in (kind.START_TAG, *tags)}
    parser = kind(mapping=mapping, list_tags=tags, delimiter_tags_mapping={}, skip_unknown_tags=True)
    for lines in _records(parser, source):
        # The parser drops a record that lacks its end tag, as all do in NBIB.
        record = parser.parse_lines(iter([*lines, "ER  -"]))[0]  # type: ignore[arg-type]
        record[kind.START_TAG] = [record[kind.START_TAG]]
        found: dict[str, list[str]] = {
            name: next(filter(any, (record.get(tag, []) for tag in listed)), [])
            for name, listed in columns.items()
        }
        yield [_cell(name, values) for name, values in found.items()]


def _records(parser: _Ris, source: Source) -> Iterator[list[str]]:
    lines: list[str] = []
    for line in filter(None, text_lines(source)):
        if line.startswith(parser.START_TAG) and parser.parse_line(line)[0] == parser.START_TAG:
            if lines:
                yield lines
            lines = [line]
        elif lines:
            lines.append(line)
    if lines:
        yield lines


def _cell(column: str, values: list[str]) -> str:
    match column:
        case "title" | "abstract":  # each further value is the next line
            return " ".join(filter(None, values))
        case "year":
            return "".join(re.findall(r"\d{4}", " ".join(values))[:1])
        case "doi":
            return "".join(re.findall(r"10\.\d+/\S+", " ".join(values))[:1])
    return "; ".join(filter(None, values))


RIS, NBIB = (
    RecordFormat(name, "references", partial(_rows, kind, tags), list(tags), ["title", "abstract"], [])
    for name, kind, tags in (("ris", _Ris, _RIS_TAGS), ("nbib", _Nbib, _NBIB_TAGS))
)
