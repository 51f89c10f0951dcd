"""Weka's ARFF files: declared attributes, and then a row a line."""

import re
from functools import partial

from ...blocks import damaged, lines_of, text_blocks, whole_lines
from ...sources import Source
from ..layout.names import meaning
from ..table import Row, Table, distinct_names, first_chunks
from .lines import line_chunks

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"\s*@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|[^\s,]+")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def is_arff(start: str) -> bool:
    return bool(re.match(r"(?:\s*+%.*+)*+\s*+@relation\s", start, re.IGNORECASE))


def arff_table(source: Source) -> Table:
    attributes, skipped = _declarations(source)
    names = distinct_names([name for name, _ in attributes], source.name)
    # A sparse row leaves out the first value of a list, and zeros.
    defaults = [_values(kind[1:].rstrip("} "))[:1] if kind.startswith("{") else [] for _, kind in attributes]
    nominal = [name for name, default in zip(names, defaults, strict=True) if default]
    chunks = partial(line_chunks, source, partial(_row, ["".join(each) for each in defaults]), skipped)
    # Weka takes the last attribute for the class. Several 0/1 attributes are left to be found as categories.
    settled = any(meaning(name).role == "category" for name in nominal) or defaults.count(["0"]) > 1
    return Table(
        "arff",
        names,
        chunks,
        first_chunks(chunks()),
        category_columns=None if settled else nominal[-1:] or None,
    )


def _declarations(source: Source) -> tuple[list[tuple[str, str]], int]:
    """Each attribute's name and type, and the number of lines above the data."""
    attributes = []
    lines = (line for block in whole_lines(text_blocks(source), source.name) for line in lines_of(block.data))
    for number, line in enumerate(lines, 1):
        if declared := _ATTRIBUTE.match(line):
            attributes.append((_unquoted(declared[1]), declared[2].strip()))
        elif attributes and line.strip().lower().startswith("@data"):
            return attributes, number
    raise damaged(source.name)


def _row(defaults: list[str], line: str) -> Row:
    line = line.strip()
    if line.startswith("{"):
        values = _values(line[1:].removesuffix("}"))
        given = dict(zip(values[::2], values[1::2], strict=False))
        return [given.get(str(index), default) for index, default in enumerate(defaults)]
    values = [] if line.startswith("%") else _values(line)[: len(defaults)]  # a weight may follow
    return values + [""] * (len(defaults) - len(values))


def _values(listed: str) -> list[str]:
    return ["" if value == "?" else _unquoted(value) for value in _VALUE.findall(listed)]


def _unquoted(value: str) -> str:
    if len(value) < 2 or value[0] not in "'\"" or value[-1] != value[0]:
        return value
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), value[1:-1])
