"""A source's content as a stream of bounded blocks: unpacked if gzipped, decoded, cut at line ends."""

import codecs
import io
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import IO, Any, AnyStr, Generic, NamedTuple
from zipfile import BadZipFile

from isal import igzip, isal_zlib

from ..errors import TooLarge, Unreadable
from ..records import limits
from ..records.charsets import charset_of
from ..records.imports import cell_text
from .sources import Source

# The first block is small because a file's layout is found from it.
FIRST_BLOCK_BYTES = 256 * 1024
OLE = b"\xd0\xcf\x11\xe0"  # how the older container of Office starts
BLOCK_BYTES = 2 * limits.MB
# JSON may spend six bytes on a character.
LINE_LENGTH = 7 * limits.TEXT_CHARACTERS
_UNPACKING_ERRORS: tuple[Any, ...] = (EOFError, zlib.error, isal_zlib.error, igzip.BadGzipFile, BadZipFile)


class AllTooLarge(TooLarge):
    """The upload as a whole is past a limit, so skipping one file would not help."""


class Block(NamedTuple, Generic[AnyStr]):
    data: AnyStr
    progress: float
    last: bool


def head(source: Source, size: int) -> bytes:
    with _opened(source) as (stream, _):
        return stream.read(size)


def byte_blocks(source: Source) -> Iterator[Block[bytes]]:
    with _opened(source) as (stream, packed):
        wanted, total = FIRST_BLOCK_BYTES, 0
        while True:
            data = stream.read(wanted)
            total += len(data)
            if total > limits.UNPACKED_BYTES:
                raise unpacks_too_far(source.name)
            source.charge(total)
            if len(data) < wanted:
                yield Block(data, 1.0, True)
                return
            yield Block(data, min(1.0, packed.tell() / max(1, source.size)), False)
            wanted = BLOCK_BYTES


def text_blocks(source: Source) -> Iterator[Block[str]]:
    """ASCII reads the same in nearly every encoding, so the first block with anything else decides."""
    decoder = None
    for data, progress, last in byte_blocks(source):
        if decoder is None and (not data.isascii() or b"\0" in data):
            decoder = codecs.getincrementaldecoder(encoding_of(data, source.name))("replace")
        yield Block(decoder.decode(data, last) if decoder else data.decode(), progress, last)


def encoding_of(data: bytes, name: str) -> str:
    try:
        return charset_of(data)
    except LookupError:
        raise unknown_kind(name) from None


def whole_lines(
    blocks: Iterator[Block[AnyStr]], name: str, longest: int = LINE_LENGTH
) -> Iterator[Block[AnyStr]]:
    """The same content in blocks that end where a line does, without the empty lines that end the file."""
    rest = None
    for data, progress, last in blocks:
        data = rest + data if rest else data
        if isinstance(data, str):
            cr, lf = "\r", "\n"
        else:
            cr, lf = b"\r", b"\n"
        content = data.rstrip(cr + lf)
        if last:
            yield Block(content, progress, True)
            return
        if len(data) - len(content) > 2 * limits.ROWS:
            raise too_many_rows(name)
        # The last line with content waits for the next block, which may continue it.
        end = content.rfind(lf) + 1 or content.rfind(cr) + 1
        rest = data[end:]
        if len(rest) > longest:
            raise TooLarge(f"{name} has a line of over {longest:,} characters. Put each row on its own line.")
        if end:
            yield Block(data[:end], progress, False)


def lines_of(text: str) -> list[str]:
    """With their ends. Unlike `splitlines`, it takes no form feed or Unicode separator for a line end."""
    return io.StringIO(text, newline="").readlines()


def garbled_rows(text: str, numbered: Iterable[tuple[int, Sequence[Any]]]) -> list[int]:
    """The numbers of those rows of `text` in which decoding has replaced bytes."""
    return [number for number, row in numbered if "\ufffd" in cell_text(row)] if "\ufffd" in text else []


def whole_bytes(source: Source) -> bytes:
    """For the formats that cannot be read as a stream."""
    whole = io.BytesIO()
    for block in byte_blocks(source):
        whole.write(block.data)
        check_growth(source, whole.tell())
        if whole.tell() > limits.FILE_BYTES:
            raise unpacks_too_far(source.name, limits.FILE_BYTES)
    return whole.getvalue()


def check_growth(source: Source, size: int) -> None:
    if size > source.room:
        raise TooLarge(
            f"{source.name} unpacks to more than {limits.GROWTH_FACTOR} times its size. "
            "Save it as CSV or plain text, or split it into smaller files."
        )


def needs_password(name: str) -> Unreadable:
    return Unreadable(f"{name} is protected by a password. Save a copy without one.")


def has_sensitivity_label(name: str) -> Unreadable:
    return Unreadable(
        f"{name} is encrypted by a sensitivity label (Microsoft rights management). Open it, choose a label "
        "without encryption under Sensitivity, and save a copy. If you may not, ask its owner for one."
    )


def too_many_rows(name: str) -> TooLarge:
    return TooLarge(f"{name} has more than {limits.ROWS:,} rows. Split it into smaller files.")


def unpacks_too_far(name: str, limit: int | None = None) -> TooLarge:
    megabytes = (limit or limits.UNPACKED_BYTES) // limits.MB
    return TooLarge(f"{name} unpacks to more than {megabytes:,} MB. Split it into smaller files.")


def damaged(name: str) -> Unreadable:
    return Unreadable(f"{name} is damaged or cut short. Save or download it again.")


def unknown_kind(name: str) -> Unreadable:
    return Unreadable(
        f"{name} is not a kind of file that Sortwell reads. "
        "Save it as a table (CSV, XLSX, JSONL) or a document (TXT, PDF, DOCX, HTML, EML)."
    )


@contextmanager
def stored_bytes(source: Source) -> Iterator[IO[bytes]]:
    """The file as it is, with the faults of reading it explained."""
    try:
        with source.open() as stream:
            yield stream
    except _UNPACKING_ERRORS as error:
        raise damaged(source.name) from error
    except OSError as error:
        raise Unreadable(f"{source.name} cannot be read: {error.strerror or error}.") from error


@contextmanager
def _opened(source: Source) -> Iterator[tuple[IO[bytes], IO[bytes]]]:
    """The content, and the stream under it whose position tells the progress."""
    with stored_bytes(source) as packed:
        gzipped = packed.read(2) == b"\x1f\x8b"
        packed.seek(0)
        yield (igzip.open(packed) if gzipped else packed), packed  # type: ignore[no-untyped-call]
