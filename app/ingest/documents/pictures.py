"""The text in a photo, or in a scan that was saved as a picture."""

import io
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...records import limits
from ..blocks import damaged, whole_bytes
from ..sources import Source
from .ocr import SIDE, check_pages, recognised, too_many_pixels

if TYPE_CHECKING:
    from PIL.Image import Image

_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP")


def picture_text(source: Source) -> str:
    data = whole_bytes(source)
    return recognised(source.name, data, lambda: _pages(data, source.name))


def _pages(data: bytes, name: str) -> Iterator["Image"]:
    from PIL import Image, ImageOps

    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as file:
            for number in range(_page_count(file, name)):
                file.seek(number)
                file.draft("L", (SIDE, SIDE))  # a JPEG can be decoded at a smaller size
                if file.width * file.height > limits.PICTURE_PIXELS:
                    raise too_many_pixels(name)
                yield ImageOps.exif_transpose(_in_grey(file))
    except Image.DecompressionBombError:
        raise too_many_pixels(name) from None
    except (OSError, ValueError, SyntaxError, EOFError, TypeError) as error:
        raise damaged(name) from error


def _page_count(file: "Image", name: str) -> int:
    """The further frames of other formats are previews or an animation."""
    count = 1
    while file.format == "TIFF":
        try:
            file.seek(count)
        except EOFError:
            break
        count += 1
        check_pages(name, count)
    return count


def _in_grey(picture: "Image") -> "Image":
    """On white paper, and no larger than is read."""
    from PIL import Image

    page = picture.convert("L")
    if picture.has_transparency_data:
        opacity = picture.convert("LA").getchannel("A")
        page = Image.composite(page, Image.new("L", page.size, "white"), opacity)
        page.info = picture.info
    page.thumbnail((SIDE, SIDE))
    return page
