"""The subject, body and header fields of an email."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from email import message_from_bytes, policy
from email.errors import InvalidBase64CharactersDefect, InvalidBase64LengthDefect, MessageError
from email.header import decode_header
from email.message import Message
from functools import cached_property
from itertools import count
from typing import Any

from ...errors import TooLarge, Unreadable
from ...records.charsets import decode_labelled
from ..blocks import damaged, whole_bytes
from ..sources import Source
from .html import html_text

_LINES = 2_000_000  # about 100 MB of attachments
_PARTS = 500
_DEPTH = 20
_HEADER_CHARACTERS = 4000
# Sets an attached mail apart as a mail program would, so that the engine knows it for a forward.
_FORWARD = "---------- Forwarded message ----------"
_ENCRYPTED = frozenset({"multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime"})
# A sensitivity label attaches the real message as this type, to a body that only says so.
_PROTECTED = "application/x-microsoft-rpmsg-message"
_APPLE_LENGTH = re.compile(rb"\s*(\d{1,10})\s*\n")


class Mail(Message):
    """Stops the parser at the limits. Its time grows with the square of a header's length, and with depth."""

    def __init__(self, policy: Any = policy.compat32) -> None:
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

    def field(self, name: str) -> str:
        """A header field as its reader sees it. Many senders put bytes beyond ASCII there unencoded."""
        raw = next((value for key, value in self.raw_items() if key.lower() == name), "")
        data = b" ".join(raw[:_HEADER_CHARACTERS].encode("ascii", "surrogateescape").split())
        try:
            words = decode_header(data.decode("latin-1"))
        except MessageError:
            words = [(data, None)]
        return "".join(
            decode_labelled(word if isinstance(word, bytes) else data, charset) for word, charset in words
        ).strip()

    @cached_property
    def body(self) -> str:
        """Every part that is shown as text. Attached files are left out, but not attached mail.

        Raises MessageError if such a part is damaged.
        """
        if self.get_content_maintype() == "multipart" and not self.is_multipart():
            raise MessageError("The boundary of the parts is lost.")
        if not self.is_multipart():
            return "" if self.get_content_disposition() == "attachment" else self._own_text()
        parts = [part for part in self.get_payload() if isinstance(part, Mail)]
        if self.get_content_type() == "message/rfc822":
            return joined(*(f"{_FORWARD}\n{joined(part.field('subject'), part.body)}" for part in parts))
        if self.get_content_subtype() == "alternative":
            parts.sort(key=lambda part: part.get_content_type() != "text/plain")
            return _first_body(parts)
        return joined(*(part.body for part in parts)) if self.get_content_maintype() == "multipart" else ""

    def _own_text(self) -> str:
        if self.get_content_type() not in ("text/plain", "text/html"):
            return ""
        payload = self.get_payload(decode=True)
        text = decode_labelled(payload, self.get_content_charset()) if isinstance(payload, bytes) else ""
        # Decoding notes these defects. After the first, the payload is still base64.
        defects = set(map(type, self.defects))
        if InvalidBase64LengthDefect in defects or (
            InvalidBase64CharactersDefect in defects and (not text or "\ufffd" in text)
        ):
            raise MessageError("The base64 is damaged.")
        return (html_text(text) if self.get_content_subtype() == "html" else text).strip()


def _first_body(alternatives: list[Mail]) -> str:
    """Each says the same, so a damaged one is no loss while another can be read."""
    fault = None
    for part in alternatives:
        try:
            if body := part.body:
                return body
        except MessageError as error:
            fault = error
    if fault:
        raise fault
    return ""


def mail_text(source: Source) -> str:
    return _subject_and_body(whole_bytes(source), source.name)


def apple_mail_text(source: Source) -> str:
    """An .emlx file is a line with the message's length, the message, and a property list."""
    data = whole_bytes(source)
    length = _APPLE_LENGTH.match(data)
    if not length or length.end() + int(length[1]) > len(data):
        raise damaged(source.name)
    return _subject_and_body(data[length.end() :][: int(length[1])], source.name)


def _subject_and_body(data: bytes, name: str) -> str:
    with parsed_mail(data, name) as mail:
        return joined(mail.field("subject"), mail.body)


@contextmanager
def parsed_mail(data: bytes, name: str) -> Iterator[Mail]:
    """Parts are decoded as they are read, so the faults of the whole block are told under `name`."""
    try:
        if max(data.count(b"\n"), data.count(b"\r")) > _LINES:
            raise TooLarge(f"more than {_LINES:,} lines")
        mail = message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"), Mail)
        if mail.get_content_type() in _ENCRYPTED or any(
            part.get_content_type() == _PROTECTED for part in mail.walk()
        ):
            raise Unreadable(
                f"{name} is encrypted. Open it in your mail program, and save its text as a text file."
            )
        if not mail.body:
            _explain_blank(mail, name)
        yield mail
    except TooLarge as error:
        raise TooLarge(f"{name} has {error.detail}. Save its text as a text file.") from None
    except (MessageError, LookupError, ValueError, AttributeError, RecursionError) as error:
        raise damaged(name) from error


def _explain_blank(mail: Mail, name: str) -> None:
    """A sound mail may have only a subject."""
    if any(part.defects for part in mail.walk()):
        raise damaged(name)
    has_files = any(part.get_content_maintype() not in ("text", "multipart") for part in mail.walk())
    if has_files and not mail.field("subject"):
        raise Unreadable(f"{name} has no text, only attached files. Save those as files of their own.")


def joined(*parts: str) -> str:
    return "\n\n".join(filter(None, map(str.strip, parts)))
