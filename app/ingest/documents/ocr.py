"""Text recognition, by RapidOCR. Its libraries come with the extra `ocr`, and are imported when used."""

import os
import threading
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

from cachetools import TTLCache
from xxhash import xxh3_128_digest

from ...errors import TooLarge, Unreadable
from ...records import limits

if TYPE_CHECKING:
    from PIL.Image import Image

SIDE = 2000  # pixels of a page's longer side, at most, when it is read
_SHORTEST_SIDE = 256  # RapidOCR would stretch a narrower picture, at any cost
_PACKAGES = ("rapidocr", "onnxruntime", "PIL", "pypdfium2")

# PDFium is not safe for threads, and one page takes about 800 MB.
_lock = threading.Lock()
# A page takes seconds, and a file is read for its preview and then again for its job.
_recent: TTLCache[bytes, str] = TTLCache(maxsize=100, ttl=600)


def is_installed() -> bool:
    return all(map(find_spec, _PACKAGES))


def recognised(name: str, data: bytes, pages: Callable[[], Iterable["Image | str"]]) -> str:
    """The text of the file with these bytes. A page is a picture, or its text if it has one already."""
    if not is_installed():
        raise Unreadable(
            f"{name} has no text. To read a scan or a photo, install Sortwell with its extra “ocr”: "
            'in its folder, run pip install ".[ocr]". Or run text recognition on the file first.'
        )
    key = xxh3_128_digest(data)
    with _lock:
        if (text := _recent.get(key)) is None:
            texts = (page if isinstance(page, str) else _page_text(page, name) for page in pages())
            text = _recent[key] = "\n".join(filter(None, texts)).strip()
    if not text:
        raise Unreadable(f"{name} has no text that can be recognised. Scan it again, sharp and upright.")
    return text


def check_pages(name: str, count: int) -> None:
    if count > limits.SCANNED_PAGES:
        raise TooLarge(f"{name} has more than {limits.SCANNED_PAGES} scanned pages. Split it into parts.")


def too_many_pixels(name: str) -> TooLarge:
    millions = limits.PICTURE_PIXELS // 10**6
    return TooLarge(f"{name} has a page of over {millions} million pixels. Scan it at 300 dpi or less.")


def _page_text(page: "Image", name: str) -> str:
    from PIL import Image

    sheet = Image.new("L", (max(page.width, _SHORTEST_SIDE), max(page.height, _SHORTEST_SIDE)), "white")
    sheet.paste(page)
    if sheet.getextrema() == (255, 255):
        return ""
    lines = getattr(_engine()(sheet), "txts", None) or ()
    # Of a line in a script that the model does not know, only the punctuation is left.
    readable = [line for line in lines if any(map(str.isalnum, line))]
    if len(lines) > max(2 * len(readable), 2):
        raise Unreadable(
            f"{name} is in a script that Sortwell cannot recognise. It knows Latin, Chinese and Japanese. "
            "Run text recognition on the file first."
        )
    return "\n".join(readable)


@cache
def _engine() -> Any:
    # onnxruntime reports to Microsoft from the moment of its import, unless this is set by then.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import_module("onnxruntime").disable_telemetry_events()
    from rapidocr import RapidOCR

    return RapidOCR(params={"Global.log_level": "error", "Det.limit_type": "max"})
