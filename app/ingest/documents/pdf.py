"""The text of a PDF."""

import io
import logging

from pypdf import PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError

from ...errors import SortwellError, Unreadable
from ..blocks import damaged, whole_bytes
from ..sources import Source
from .text import gathered

# pypdf logs every flaw that it gets past.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


def pdf_text(source: Source) -> str:
    data = whole_bytes(source)
    try:
        pages = PdfReader(io.BytesIO(data)).pages
        text = gathered((page.extract_text() + "\n" for page in pages), source.name).strip()
    except (FileNotDecryptedError, DependencyError) as error:
        raise Unreadable(f"{source.name} is encrypted. Save a copy without a password.") from error
    except (SortwellError, MemoryError):
        raise
    except Exception as error:  # a malformed file makes pypdf raise nearly anything
        raise damaged(source.name) from error
    if not text:
        raise Unreadable(
            f"{source.name} has no text. It may be a scan: run text recognition (OCR) on it first."
        )
    return text
