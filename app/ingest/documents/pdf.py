"""The text of a PDF, which is recognised if its pages are scans."""

import io
import logging
from collections.abc import Iterator
from contextlib import closing, contextmanager
from itertools import islice, tee
from typing import TYPE_CHECKING, Any, NamedTuple

from pypdf import PdfReader
from pypdf.errors import DependencyError, FileNotDecryptedError
from pypdf.generic import IndirectObject, StreamObject

from ...errors import SortwellError, TooLarge, Unreadable
from ...records import limits
from ..blocks import check_growth, damaged, has_sensitivity_label, whole_bytes
from ..sources import Source
from . import ocr
from .text import gathered

if TYPE_CHECKING:
    from PIL.Image import Image

# pypdf logs every flaw that it gets past.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)

# What reading one drawing instruction costs, as the bytes of other formats that take as long.
_INSTRUCTION_BYTES = 50
_DRAWS_PICTURE = (b"Do", b"INLINE IMAGE")
_STAMP_CHARACTERS = 40  # a scanner may add its name or a page number as text
_PAGE_OBJECTS = 10_000  # of a scanned page
_LAYERS = 3  # a scanner may save a page as a background, a foreground and a mask


class _Page(NamedTuple):
    text: str
    is_scan: bool


def pdf_text(source: Source) -> str:
    data = whole_bytes(source)
    if b"/MicrosoftIRMServices" in data:  # its only readable page says that it is protected
        raise has_sensitivity_label(source.name)
    with _explained(source):
        reader = PdfReader(io.BytesIO(data))
        read, kept = tee(_pages(reader, source))
        text = gathered((f"{page.text}\n" for page in read), source.name).strip()
    pages = list(kept)
    scans = sum(page.is_scan for page in pages)
    # A few pictures among pages of text are not worth the time, and a page of text is better than a refusal.
    if text and (2 * scans < len(pages) or (scans < len(pages) and not ocr.is_installed())):
        return text
    return ocr.recognised(source.name, data, lambda: _with_scans(pages, data, reader, source))


def _pages(reader: PdfReader, source: Source) -> Iterator[_Page]:
    """Pages and figures can share their instructions, so a small file can hold any number of them."""
    spent, operators = 0, set[bytes]()

    def spend(size: int) -> None:
        nonlocal spent
        spent += size
        check_growth(source, spent)

    def note(operator: bytes, *_: Any) -> None:
        operators.add(operator)
        spend(_INSTRUCTION_BYTES)

    for page in reader.pages:
        contents = page.get_contents()
        spend(0 if contents is None else len(contents.get_data()))
        operators.clear()
        text = page.extract_text(visitor_operand_before=note)
        is_stamped = len(text.strip()) < _STAMP_CHARACTERS and not operators.isdisjoint(_DRAWS_PICTURE)
        yield _Page(text, is_stamped or (bool(operators) and not text.strip()))


def _with_scans(
    pages: list[_Page], data: bytes, reader: PdfReader, source: Source
) -> Iterator["Image | str"]:
    """Each page's text, or else its picture."""
    import pypdfium2

    ocr.check_pages(source.name, sum(page.is_scan for page in pages))
    with _explained(source), closing(pypdfium2.PdfDocument(data)) as document:
        if _largest_picture(reader) > limits.PICTURE_PIXELS:
            raise ocr.too_many_pixels(source.name)
        for number, page in enumerate(pages):
            yield _rendered(document[number], source.name) if page.is_scan else page.text


def _largest_picture(reader: PdfReader) -> int:
    """In pixels. Masks and patterns count too, which no page lists."""
    places = ((number, generation) for generation, numbers in reader.xref.items() for number in numbers)
    objects: Iterator[Any] = (reader.get_object(IndirectObject(*place, reader)) for place in list(places))
    pictures: Iterator[Any] = (
        each for each in objects if isinstance(each, StreamObject) and "/Width" in each
    )
    return max((int(each["/Width"]) * int(each["/Height"]) for each in pictures), default=0)


def _rendered(page: Any, name: str) -> "Image":
    from pypdfium2 import PdfImage

    with closing(page):
        objects = list(islice(page.get_objects(), _PAGE_OBJECTS + 1))
        if len(objects) > _PAGE_OBJECTS:
            raise TooLarge(
                f"{name} has a page of over {_PAGE_OBJECTS:,} shapes and no text. Save it as a picture."
            )
        sizes = (each.get_px_size() for each in objects if isinstance(each, PdfImage))
        if sum(width * height for width, height in sizes) > _LAYERS * limits.PICTURE_PIXELS:
            raise ocr.too_many_pixels(name)
        with closing(page.render(scale=ocr.SIDE / max(page.get_size()), grayscale=True)) as bitmap:
            picture: Image = bitmap.to_pil().copy()
    return picture


@contextmanager
def _explained(source: Source) -> Iterator[None]:
    try:
        yield
    except (FileNotDecryptedError, DependencyError) as error:
        raise Unreadable(f"{source.name} is encrypted. Save a copy without a password.") from error
    except (SortwellError, MemoryError):
        raise
    except Exception as error:  # a malformed file makes pypdf raise nearly anything
        raise damaged(source.name) from error
