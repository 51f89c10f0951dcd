"""Formats with one document a line: fastText's `__label__` lines, and plain texts."""

import re
from collections.abc import Callable, Iterator
from functools import partial

from ....records.imports import ReadOptions
from ...blocks import garbled_rows, lines_of, text_blocks, whole_lines
from ...sources import Source
from ..layout.frame_names import is_frame_header
from ..layout.names import is_known, meaning
from ..table import Chunk, Row, Table, first_chunks

_LABEL = re.compile(r"(?<!\S)__label__(\S+)(?:\s+,(?!\S))?\s*")


def is_fasttext(start: str) -> bool:
    """A CSV file may have such labels in a column, but then no space follows them."""
    lines = [line for line in lines_of(start[:20_000])[:20] if line.strip()]
    labelled = [line for line in lines if re.search(r"(?<!\S)__label__[^\s,;]+,?(?:\s|$)", line)]
    return len(labelled) > len(lines) / 2


def fasttext_table(source: Source) -> Table:
    def cells(line: str) -> Row:
        return [_LABEL.sub("", line).strip(), [label.removesuffix(",") for label in _LABEL.findall(line)]]

    chunks = partial(line_chunks, source, cells, 0)
    return Table("fasttext", ["text", "labels"], chunks, first_chunks(chunks()))


def lines_table(source: Source, start: str, options: ReadOptions) -> Table:
    first = next(iter(lines_of(start[:200])), "").strip()
    header = options.header
    if header is None:
        header = (is_known(first) and meaning(first) == ("text", 3)) or first in (options.text_columns or ())
        header = header or is_frame_header([first], options.code_frame)
    chunks = partial(line_chunks, source, lambda line: [line], int(header))
    return Table(
        "lines", [first if header and first else "text"], chunks, first_chunks(chunks()), named=header
    )


def line_chunks(source: Source, cells: Callable[[str], Row], skipped: int) -> Iterator[Chunk]:
    number = 1 + skipped
    for text, progress, last in whole_lines(text_blocks(source), source.name):
        rows = [cells(line.rstrip("\r\n")) for line in lines_of(text)[skipped:]]
        garbled = garbled_rows(text, enumerate(rows, number))
        yield Chunk(range(number, number + len(rows)), rows, progress, last, garbled=garbled)
        number, skipped = number + len(rows), 0
