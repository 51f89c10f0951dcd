"""An mbox mailbox as a table, with a row for each message. Only one message is in memory at a time."""

import csv
import re
from collections.abc import Iterator
from functools import partial
from itertools import filterfalse

from ....errors import TooLarge, Unreadable
from ....records import limits
from ...blocks import byte_blocks, head
from ...documents.mail import parsed_mail
from ...folders import folder_categories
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
# The folders and labels that mail programs make themselves.
_OWN_FOLDERS = re.compile(
    r"""inbox|sent(\ (mail|items|messages))?|drafts?|trash|bin|deleted\ (items|messages)|spam|junk(\ e-?mail)?
    |archived?|archives|all\ mail.*|unread|opened|important|starred|chats?|snoozed|scheduled|outbox|mbox
    |posteingang|gesendet|entwürfe|papierkorb|archiviert|ungelesen|geöffnet|wichtig|markiert
    |boîte\ de\ réception|(messages\ )?envoyés?|brouillons|corbeille|archivés?|non\ lus?|ouverts?|favoris
    |recibidos|enviados?|borradores|papelera|archivados?|no\ leídos?|abiertos?|importantes?|destacados?
    |caixa\ de\ entrada|rascunhos|lixeira|arquivad[oa]s?|não\ lidas?|abert[oa]s?|com\ estrela
    |posta\ in\ arrivo|posta\ inviata|inviati|bozze|cestino|archiviati|da\ leggere|apert[io]
    |importanti|speciali
    |postvak\ in|verzonden|concepten|prullenbak|gearchiveerd|ongelezen|geopend|belangrijk|met\ ster
    |входящие|отправленные|черновики|корзина|спам|непрочитанные|открытые|важные|помеченные
    |(category|kategorie|catégorie|categoría|categoria|categorie|категория)[\s:].*
    |imap_.*|\[(gmail|imap)\].*|\\.*""",
    re.IGNORECASE | re.VERBOSE,
)


def mailbox_table(source: Source, category: str) -> Table:
    """`category` is that of the messages that do not come from Gmail, and so have no labels."""
    chunks = partial(_chunks, source, category)
    return Table(
        "mbox",
        _COLUMNS,
        chunks,
        first_chunks(chunks()),
        text_columns=["subject", "text"],
        category_columns=["labels"],
    )


def mailbox_categories(mailboxes: list[Source]) -> list[str]:
    """Of several mailboxes: the first folder, or else the name, in which they differ."""
    paths = [[re.sub(r"(?i)\.(mbox|mbx|sbd)(\.gz)?$", "", part) for part in each.parts] for each in mailboxes]
    return ["" if _OWN_FOLDERS.fullmatch(name) else name for name in folder_categories(paths)]


def _chunks(source: Source, category: str) -> Iterator[Chunk]:
    first = 1
    for messages, progress, last in _messages(source):
        rows, faults = [], {}
        for number, message in enumerate(filterfalse(_is_deleted, messages), first):
            try:
                rows.append(_row(message, category))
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


def _row(message: bytes, category: str) -> Row:
    if len(message) > _MESSAGE_BYTES:
        raise TooLarge(f"The message is over {_MESSAGE_BYTES // limits.MB} MB. Save its text as a text file.")
    with parsed_mail(_ESCAPED_FROM.sub(rb"\n\1", message.lstrip()), "The message") as mail:
        labels = _labels(mail.field("x-gmail-labels")) if "x-gmail-labels" in mail else [category]
        fields = [mail.field(name) for name in ("date", "from", "subject")]
        return [*fields, mail.body(), list(filter(None, labels))]


def _labels(listed: str) -> list[str]:
    """Gmail puts quotes around a label that has a comma."""
    names = next(csv.reader([" ".join(listed.split())], skipinitialspace=True), [])
    return [name for name in map(str.strip, names) if not _OWN_FOLDERS.fullmatch(name)]
