"""An mbox mailbox as a table, with a row for each message. Only one message is in memory at a time."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from email.parser import BytesHeaderParser
from functools import partial
from itertools import filterfalse

from ....errors import TooLarge, Unreadable
from ....records import limits
from ...blocks import byte_blocks, head
from ...documents.mail import Mail, parsed_mail
from ...mail_folders import is_persons_label, is_place, mailbox_name
from ...sources import Source
from ..table import Chunk, Row, Table, first_chunks

_COLUMNS = ["date", "from", "subject", "text", "labels"]
_MESSAGE_BYTES = 150 * limits.MB
# Not every program escapes a line of the body that starts with "From ", so the sender and a time must follow.
_FROM_LINE = re.compile(rb"\nFrom (?:[^\r\n]{1,300}\d:\d\d[^\r\n]{0,40}|\S{0,300} ?)\r?\n(?=[!-9;-~]{1,80}:)")
_FROM_LINE_BYTES = 500
_ESCAPED_FROM = re.compile(rb"\n>(>*From )")
_HEADER_END = re.compile(rb"\n\r?\n")
# A deleted or moved message stays in its mailbox until that is compacted, with a flag in a header.
# Thunderbird sets the bit 0x8 of its first status, or 0x200000 of its second. Other programs write a D.
_DELETED = re.compile(
    rb"""\nX-Mozilla-Status:[\ \t]*[0-9a-f]{3}[89a-f]\b
    |\nX-Mozilla-Status2:[\ \t]*[0-9a-f]{2}[2367abef][0-9a-f]{5}\b
    |\nX-Status:[\ \t]*(?-i:[AFT]*D[AFT]*)\b""",
    re.IGNORECASE | re.VERBOSE,
)
_LABELS = "x-gmail-labels"
_TOP_BYTES = 8000
_NAMED_LABELS = 6


def mailbox_table(source: Source, category: str) -> Table:
    """`category` is that of the mailbox. Gmail's labels go before it."""
    labels = list(filter(None, map(_gmail_labels, next(_messages(source))[0])))
    own = Counter(label for each in labels for label in each if is_persons_label(label))
    # Takeout puts every mailbox in a folder, so only a mailbox's own name can stand in for labels.
    is_named = not own and category == mailbox_name(source.parts[-1])
    chunks = partial(_chunks, source, category, is_named)
    return Table(
        "mbox",
        _COLUMNS,
        chunks,
        first_chunks(chunks()),
        text_columns=["subject", "text"],
        category_columns=["labels"],
        category_doubt=_doubt(source.name, own) if _is_in_another_language(labels) else None,
    )


def _is_in_another_language(labels: list[list[str]]) -> bool:
    placed = sum(any(map(is_place, each)) for each in labels)
    return 2 * placed < len(labels) and any(len(each) > 1 for each in labels)


def _doubt(file: str, labels: Counter[str]) -> str:
    commonest = ", ".join(f"“{label[:60]}”" for label, _ in labels.most_common(_NAMED_LABELS))
    return (
        f"Sortwell cannot tell Gmail's own labels in {file}, such as Inbox and Opened, from yours. "
        f"The commonest are {commonest}. Take the categories from the column “labels” and ignore "
        "Gmail's own, or export the mail again in English."
    )


def _chunks(source: Source, category: str, is_named: bool) -> Iterator[Chunk]:
    first = 1
    for messages, progress, last in _messages(source):
        rows, faults = [], {}
        for number, message in enumerate(filterfalse(_is_deleted, messages), first):
            try:
                rows.append(_row(message, category, is_named))
            except (Unreadable, TooLarge) as error:
                rows.append(["", "", "", "", []])
                faults[number] = error.detail
        yield Chunk(range(first, first + len(rows)), rows, progress, last, faults)
        first += len(rows)


def _messages(source: Source) -> Iterator[tuple[list[bytes], float, bool]]:
    """The messages that end in each block. Of one that is too large, only enough is kept to show that."""
    pending, from_old_mac = bytearray(), b"\n" not in head(source, _FROM_LINE_BYTES)
    for data, progress, last in byte_blocks(source):
        if len(pending) > _MESSAGE_BYTES + 2 * _FROM_LINE_BYTES:
            del pending[_MESSAGE_BYTES + _FROM_LINE_BYTES : -_FROM_LINE_BYTES]
        searched = max(0, len(pending) - _FROM_LINE_BYTES)
        pending += data.replace(b"\r", b"\n") if from_old_mac else data
        messages, done = [], 0
        for line in _FROM_LINE.finditer(pending, searched):
            messages.append(bytes(pending[done : line.start()]))
            done = line.start() + 1
        del pending[:done]
        if last:
            messages.append(bytes(pending))
        if messages:
            yield messages, progress, last


def _is_deleted(message: bytes) -> bool:
    end = _HEADER_END.search(message)
    return bool(_DELETED.search(message, 0, end.start() if end else len(message)))


def _row(message: bytes, category: str, is_named: bool) -> Row:
    if len(message) > _MESSAGE_BYTES:
        raise TooLarge(f"The message is over {_MESSAGE_BYTES // limits.MB} MB. Save its text as a text file.")
    with parsed_mail(_ESCAPED_FROM.sub(rb"\n\1", message.lstrip()), "The message") as mail:
        labels = list(filter(is_persons_label, _labels(mail)))
        if category and not labels and (is_named or _LABELS not in mail):
            labels = [category]
        return [*(mail.field(name) for name in ("date", "from", "subject")), mail.body, labels]


def _gmail_labels(message: bytes) -> list[str]:
    """Those of a message that may be damaged or huge. Gmail writes them in its second header."""
    with suppress(TooLarge, LookupError):
        return _labels(BytesHeaderParser(Mail).parsebytes(message.lstrip()[:_TOP_BYTES]))
    return []


def _labels(mail: Mail) -> list[str]:
    """Gmail puts quotes around a label that has a comma."""
    names = next(csv.reader([" ".join(mail.field(_LABELS).split())], skipinitialspace=True), [])
    return list(filter(None, map(str.strip, names)))
