"""The subject and body of an Outlook .msg file, which keeps each property in a stream of its own [MS-OXMSG].

The libraries for this format are under the GPL, or load every attachment. olefile reads just what is needed.
"""

import io
import struct

from olefile import OleFileIO

from ...errors import SortwellError
from ...records.charsets import decode_labelled
from ..blocks import check_growth, damaged, whole_bytes
from ..sources import Source
from .html import html_text
from .mail import joined

_SUBJECT, _BODY, _RTF_BODY, _HTML_BODY = 0x0037, 0x1000, 0x1009, 0x1013
_MESSAGE_CODE_PAGE, _INTERNET_CODE_PAGE = 0x3FFD, 0x3FDE
_UTF16, _EIGHT_BIT, _BINARY = 0x001F, 0x001E, 0x0102
_PROPERTIES, _PROPERTIES_HEADER = "__properties_version1.0", 32
_PROPERTY = struct.Struct("<2xH4xI4x")  # of a number: its id and its value
_RTF_GROWTH = 8  # the most that its compression can save
# Windows' numbers for the charsets that are not called cp and that number.
_CHARSETS = {
    10000: "macintosh", 10007: "x-mac-cyrillic", 20127: "us-ascii", 20866: "koi8-r", 21866: "koi8-u",
    20932: "euc-jp", 51932: "euc-jp", 20936: "gbk", 51936: "gbk", 52936: "hz", 54936: "gb18030",
    51949: "euc-kr", 50225: "iso-2022-kr", 38598: "iso-8859-8", 65000: "utf-7",
    **dict.fromkeys((50220, 50221, 50222), "iso2022_jp_ext"),
    **{28590 + part: f"iso-8859-{part}" for part in range(1, 17)},
}  # fmt: skip


def outlook_text(source: Source) -> str:
    """Attachments are left out."""
    data = whole_bytes(source)
    try:
        with OleFileIO(io.BytesIO(data)) as file:
            message = _Message(file, source)
            body = message.text(_BODY).strip() or html_text(message.text(_HTML_BODY)) or message.rtf_text()
            return joined(message.text(_SUBJECT), body)
    except (SortwellError, MemoryError):
        raise
    except Exception as error:  # compressed_rtf raises nothing narrower
        raise damaged(source.name) from error


class _Message:
    def __init__(self, file: "OleFileIO[str]", source: Source) -> None:
        self._file, self._source = file, source
        listed = self._stream(_PROPERTIES)[_PROPERTIES_HEADER:]
        self._numbers = dict(_PROPERTY.iter_unpack(listed[: len(listed) - len(listed) % _PROPERTY.size]))

    def text(self, property: int) -> str:
        if data := self._value(property, _UTF16):
            return data.decode("utf-16-le", "replace").rstrip("\0")
        data = self._value(property, _EIGHT_BIT) or self._value(property, _BINARY)
        code_page = self._numbers.get(_INTERNET_CODE_PAGE if property == _HTML_BODY else _MESSAGE_CODE_PAGE)
        return decode_labelled(
            data.rstrip(b"\0"), _CHARSETS.get(code_page, f"cp{code_page}") if code_page else None
        )

    def rtf_text(self) -> str:
        from compressed_rtf import decompress
        from striprtf.striprtf import rtf_to_text

        packed = self._value(_RTF_BODY, _BINARY)
        check_growth(self._source, _RTF_GROWTH * len(packed))
        rtf = decompress(packed).decode("latin-1") if packed else ""
        return str(rtf_to_text(rtf, errors="replace"))  # type: ignore[no-untyped-call]

    def _value(self, property: int, kind: int) -> bytes:
        name = f"__substg1.0_{property:04X}{kind:04X}"
        return self._stream(name) if self._file.exists(name) else b""

    def _stream(self, name: str) -> bytes:
        check_growth(self._source, self._file.get_size(name))
        return self._file.openstream(name).read()
