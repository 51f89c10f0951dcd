"""The subject and body of an email."""

from email import message_from_bytes, policy
from email.errors import MessageError
from email.message import Message

from ...records.charsets import decode
from ..blocks import damaged, whole_bytes
from ..sources import Source
from .html import html_text


def mail_text(source: Source) -> str:
    """Attachments are left out."""
    try:
        message = message_from_bytes(whole_bytes(source), policy=policy.default)
        subject = str(message.get("subject", ""))
        part = message.get_body(("plain", "html"))
        body = "" if part is None else _part_text(part)
    except (MessageError, LookupError, ValueError, AttributeError, RecursionError) as error:
        raise damaged(source.name) from error
    return "\n\n".join(filter(None, [subject.strip(), body.strip()]))


def _part_text(part: Message) -> str:
    payload = part.get_payload(decode=True)
    text = decode(payload, part.get_content_charset()) if isinstance(payload, bytes) else ""
    return html_text(text) if part.get_content_subtype() == "html" else text
