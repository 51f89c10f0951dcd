"""The text of a PDF."""

import io
import logging
from collections.abc import Iterator

from pypdf import PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError

from ...errors import SortwellError, Unreadable
from ..blocks import check_growth, damaged, has_sensitivity_label, whole_bytes
from ..sources import Source
from .text import gathered

# pypdf logs every flaw that it gets past.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)

# What reading one drawing instruction costs, as the bytes of other formats that take as long.
_INSTRUCTION_BYTES = 50


def pdf_text(source: Source) -> str:
    data = whole_bytes(source)
    if b"/MicrosoftIRMServices" in data:  # its only readable page says that it is protected
        raise has_sensitivity_label(source.name)
    try:
        text = gathered(_page_texts(PdfReader(io.BytesIO(data)), source), source.name).strip()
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


def _page_texts(reader: PdfReader, source: Source) -> Iterator[str]:
    """Pages and figures can share their instructions, so a small file can hold any number of them."""
    spent = 0

    def spend(size: int) -> None:
        nonlocal spent
        spent += size
        check_growth(source, spent)

    for page in reader.pages:
        contents = page.get_contents()
        spend(0 if contents is None else len(contents.get_data()))
        yield page.extract_text(visitor_operand_before=lambda *_: spend(_INSTRUCTION_BYTES)) + "\n"
