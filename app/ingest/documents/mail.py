"""The subject and body of an email."""

from email import message_from_bytes, policy
from email.errors import MessageError
from email.message import EmailMessage, Message
from itertools import count
from typing import Any

from ...errors import TooLarge
from ...records.charsets import decode
from ..blocks import damaged, whole_bytes
from ..sources import Source
from .html import html_text

_LINES = 2_000_000  # about 100 MB of attachments
_PARTS = 500
_DEPTH = 20
_HEADER_CHARACTERS = 4000


class _Part(EmailMessage):
    """Stops the parser at the limits. Its time grows with the square of a header's length, and with depth."""

    def __init__(self, policy: Any = None) -> None:
        super().__init__(policy)
        self.depth, self.numbers = 0, count(1)

    def attach(self, payload: Any) -> None:
        payload.depth, payload.numbers = self.depth + 1, self.numbers
        if payload.depth > _DEPTH or next(self.numbers) > _PARTS:
            raise TooLarge(f"more than {_PARTS} parts, or parts nested more than {_DEPTH} deep")
        super().attach(payload)

    def set_raw(self, name: str, value: str) -> None:
        if len(value) > _HEADER_CHARACTERS and name.lower().startswith(("subject", "content-")):
            raise TooLarge(f"a header of more than {_HEADER_CHARACTERS:,} characters")
        super().set_raw(name, value)


def mail_text(source: Source) -> str:
    """Attachments are left out."""
    data = whole_bytes(source)
    try:
        if max(data.count(b"\n"), data.count(b"\r")) > _LINES:
            raise TooLarge(f"more than {_LINES:,} lines")
        message = message_from_bytes(data, _Part, policy=policy.default)
        subject = str(message.get("subject", ""))
        part = message.get_body(("plain", "html"))
        body = "" if part is None else _part_text(part)
    except TooLarge as error:
        raise TooLarge(f"{source.name} has {error.detail}. Save its text as a text file.") from None
    except (MessageError, LookupError, ValueError, AttributeError, RecursionError) as error:
        raise damaged(source.name) from error
    return "\n\n".join(filter(None, [subject.strip(), body.strip()]))


def _part_text(part: Message) -> str:
    payload = part.get_payload(decode=True)
    text = decode(payload, part.get_content_charset()) if isinstance(payload, bytes) else ""
    return html_text(text) if part.get_content_subtype() == "html" else text
