"""The subject and body of an email."""

from email import message_from_bytes, policy
from email.errors import MessageError

from ..blocks import damaged, whole_bytes
from ..sources import Source, bytes_source
from .html import html_text
from .text import plain_text


def mail_text(source: Source) -> str:
    """Attachments are left out."""
    try:
        message = message_from_bytes(whole_bytes(source), policy=policy.default)
        subject = str(message.get("subject", ""))
        part = message.get_body(("plain", "html"))
        if part is None:
            body = ""
        elif part.get_content_charset():
            body = part.get_content()
        else:
            payload = part.get_payload(decode=True)
            body = plain_text(bytes_source(source.name, payload if isinstance(payload, bytes) else b""))
    except (MessageError, LookupError, ValueError, AttributeError, RecursionError) as error:
        raise damaged(source.name) from error
    if part is not None and part.get_content_subtype() == "html":
        body = html_text(body)
    return "\n\n".join(filter(None, [subject.strip(), body.strip()]))
