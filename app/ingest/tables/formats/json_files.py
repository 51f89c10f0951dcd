"""JSON Lines and JSON files, as streams of records."""

import codecs
import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

import msgspec

from ....errors import Unreadable
from ....records import limits
from ....records.imports import ReadOptions
from ...batches import Purpose
from ...blocks import (
    LINE_LENGTH,
    Block,
    byte_blocks,
    check_growth,
    head,
    text_blocks,
    unpacks_too_far,
    whole_lines,
)
from ...sources import Source
from ..layout.names import meaning
from ..table import Table
from .json_records import GAP, Records, Unparsed, records_table

_DECODER = msgspec.json.Decoder()
_PARSE_ERRORS = (ValueError, RecursionError, msgspec.DecodeError)
_START = re.compile(r'\s*(?:(?://|```)[^\n]*\n\s*)*(?:\{\s*["}]|\[\s*(?:[{\[\]]|"[^\n]*",|"[^\n]*"\s*\]))')
_MANIFEST = b'{"sortwell":'
_RECORDS_A_CHUNK = 5000
_LOOKED_AT = 20  # items of a list, to tell whether it holds texts
_VALUE_BYTES = 10  # the least that a value takes in memory, however short it is in the file
_TEXT_KEYS = ("text", "html", "body", "content")  # an object with one of these is a record, not a wrapper


def is_json(start: str) -> bool:
    return bool(_START.match(start[:20_000]))


def is_classifier(source: Source) -> bool:
    return head(source, len(_MANIFEST)) == _MANIFEST


def json_table(source: Source, options: ReadOptions, purpose: Purpose, *, utf8: bool) -> Table:
    """JSON is UTF-8 by definition, so it goes to the parser as bytes. Windows tools write UTF-16 too."""
    blocks = partial(_utf8_blocks if utf8 else _transcoded_blocks, source)
    first = next(blocks())
    if _has_a_record_a_line(source, first):
        # The first line of an exported classifier holds a whole model.
        longest = (
            max(LINE_LENGTH, min(source.room, limits.FILE_BYTES))
            if first.data.startswith(_MANIFEST)
            else LINE_LENGTH
        )
        return records_table(
            source.name,
            "jsonl",
            options,
            purpose,
            lambda: _line_records(source, whole_lines(blocks(), source.name, longest)),
        )
    data = bytearray()
    for block in blocks():
        data += block.data
        check_growth(source, len(data))
        if len(data) > limits.FILE_BYTES:
            raise unpacks_too_far(source.name, limits.FILE_BYTES)
    _check_values(source, data)
    return records_table(
        source.name, "json", options, purpose, partial(_listed_records, _records_in(data, source.name))
    )


def _utf8_blocks(source: Source) -> Iterator[Block[bytes]]:
    for index, block in enumerate(byte_blocks(source)):
        yield block._replace(data=block.data.removeprefix(codecs.BOM_UTF8)) if index == 0 else block


def _transcoded_blocks(source: Source) -> Iterator[Block[bytes]]:
    return (Block(text.encode(), progress, last) for text, progress, last in text_blocks(source))


def _has_a_record_a_line(source: Source, first: Block[bytes]) -> bool:
    lines = [line for line in map(bytes.strip, first.data.splitlines()[:20]) if not _is_gap(line)]
    if not lines or lines[0].startswith(_MANIFEST):
        return True
    if len(lines) == 1 and first.last:
        return False
    said_so = source.suffix in (".jsonl", ".ndjson") and lines[0] != b"{" and not lines[0].startswith(b"[")
    return said_so or isinstance(_line_record(lines[0]), dict | list)


def _is_gap(line: bytes) -> bool:
    return not line or line.startswith((b"//", b"```"))


def _check_values(source: Source, data: bytes | bytearray) -> None:
    if len(data) * _VALUE_BYTES > source.room:  # or there is no need to count
        check_growth(source, sum(map(data.count, b",[{")) * _VALUE_BYTES)


def _line_records(source: Source, blocks: Iterator[Block[bytes]]) -> Iterator[Records]:
    number = 1
    for data, progress, last in blocks:
        _check_values(source, data)
        try:
            records = _DECODER.decode_lines(data)
        except _PARSE_ERRORS:
            records = []
        # Unless each line gave one record, the lines are read one by one to learn their numbers.
        if len(records) != data.count(b"\n") + last:
            records = [_line_record(line) for line in data.splitlines()]
        yield Records(number, records, progress, last)
        number += len(records)


def _line_record(line: bytes) -> Any:
    line = line.removeprefix(codecs.BOM_UTF8).strip()
    if _is_gap(line):
        return GAP
    try:
        return _parse(line.removesuffix(b","))
    except UnicodeDecodeError:
        return Unparsed(line.decode(errors="replace"), "The line is not in UTF-8. Save the file as UTF-8.")
    except _PARSE_ERRORS:
        return Unparsed(line.decode(errors="replace"), "The line is not valid JSON.")


def _parse(data: bytes | bytearray | msgspec.Raw) -> Any:
    try:
        return _DECODER.decode(data)
    except msgspec.DecodeError:
        # Python writes NaN for a missing value, and a text cut mid-emoji ends in half a character.
        value = json.loads(bytes(data).decode(), strict=False, parse_constant=lambda _: None)
        return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(value, ensure_ascii=False)))


def _records_in(data: bytearray, name: str) -> Sequence[Any]:
    try:
        # The records of an array stay unparsed until their turn, so the file is in memory only once.
        return msgspec.json.decode(data, type=list[msgspec.Raw])
    except _PARSE_ERRORS:
        pass
    try:
        return _unwrapped(_parse(data))
    except _PARSE_ERRORS as error:
        place = (
            f" at line {error.lineno}, column {error.colno}"
            if isinstance(error, json.JSONDecodeError)
            else ""
        )
        raise Unreadable(
            f"{name} is not valid JSON{place}. "
            "It should be UTF-8, with one array of records or one record a line."
        ) from error


def _unwrapped(value: Any) -> list[Any]:
    """The records in the shapes that APIs, pandas and people give them."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else [value]
    if not value or any(isinstance(item, str) and key in _TEXT_KEYS for key, item in value.items()):
        return [value]
    if _is_one_ticket(value):
        return [value]
    if isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        names = list(map(str, value["columns"]))
        return [
            dict(zip(names, row, strict=False)) if isinstance(row, list) else row for row in value["data"]
        ]
    lists = [
        item
        for item in value.values()
        if isinstance(item, list) and item and isinstance(item[0], dict | list)
    ]
    if len(lists) == 1:
        return lists[0]
    if lists:  # such as "train" and "test", or a list for each category
        return [
            {"list": key, **record} if isinstance(record, dict) else record
            for key, item in value.items()
            if isinstance(item, list)
            for record in item
        ]
    by_column = any(meaning(key) in (("text", 3), ("category", 4)) for key in value)
    if all(isinstance(item, list) for item in value.values()):
        if by_column and len(set(map(len, value.values()))) == 1:
            return [dict(zip(value, row, strict=True)) for row in zip(*value.values(), strict=True)]
        return [{"text": text, "category": key} for key, texts in value.items() for text in texts]
    if all(isinstance(item, dict) for item in value.values()):
        if by_column:
            rows = dict.fromkeys(row for column in value.values() for row in column)
            return [{key: column.get(row) for key, column in value.items()} for row in rows]
        if len(value) == 1:
            return _unwrapped(*value.values())
        return [value] if sum(map(_is_one_ticket, value.values())) == 1 else list(value.values())
    return [value]


def _is_one_ticket(record: dict[str, Any]) -> bool:
    """It has a subject and a body. A data set may have those too, but then its lists hold the sentences."""
    if not {"title", "text"} <= {meaning(key).role for key, item in record.items() if isinstance(item, str)}:
        return False
    listed = (each for item in record.values() if isinstance(item, list) for each in item[:_LOOKED_AT])
    rows = (
        each.values() if isinstance(each, dict) else each for each in listed if isinstance(each, dict | list)
    )
    return not any(
        isinstance(cell, str) and (" " in cell or not cell.isascii()) for row in rows for cell in row
    )


def _listed_records(items: Sequence[Any]) -> Iterator[Records]:
    for start in range(0, max(1, len(items)), _RECORDS_A_CHUNK):
        end = start + _RECORDS_A_CHUNK
        records = [
            _line_record(bytes(item)) if isinstance(item, msgspec.Raw) else item for item in items[start:end]
        ]
        yield Records(start + 1, records, min(1.0, end / max(1, len(items))), end >= len(items))
