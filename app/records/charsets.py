"""The one way from bytes to text: in their stated charset, or else in the one that chardet finds."""

import codecs
from contextlib import suppress

# Python lists these among its charsets. They are for host names, and take quadratic time on a text.
_NOT_CHARSETS = ("idna", "punycode")
# Other charsets, read as UTF-8, give less than one whole character beyond ASCII for each broken one.
_WHOLE_PER_BROKEN = 2
_ISO_2022 = b"\x1b$"  # switches to Japanese or Korean, which is then spelled in ASCII's bytes


def charset_of(data: bytes) -> str:
    """Raises LookupError if the bytes are no text."""
    if _is_utf8(data):
        return "utf-8-sig"
    import chardet

    found = chardet.detect(data, max_bytes=len(data) or 1, prefer_superset=True, compat_names=False)
    if found["encoding"] is None:
        raise LookupError("The bytes are in no charset.")
    return found["encoding"]


def decode(data: bytes, charset: str | None = None, errors: str = "replace") -> str:
    """Raises LookupError if the bytes are no text, or if there is no such charset."""
    charset = codecs.lookup(charset or charset_of(data)).name
    if charset in _NOT_CHARSETS:
        raise LookupError(f"{charset} is no charset")
    return data.decode(charset, errors)


def decode_labelled(data: bytes, label: str | None) -> str:
    """For mail, whose label may be missing, wrong or too narrow. Labels are read as browsers read them."""
    import webencodings

    label = (label or "us-ascii").lower()
    wider = webencodings.lookup(label)
    charset = wider.codec_info.name if wider and wider.name != "replacement" else label
    # ASCII and Latin-1 are what programs state when they do not know.
    if "ascii" not in label and not (charset == "cp1252" and _is_utf8(data)):
        with suppress(LookupError, ValueError):
            return decode(data, charset)
    return data.decode() if data.isascii() and _ISO_2022 not in data else decode(data)


def _is_utf8(data: bytes) -> bool:
    """Other charsets seldom form UTF-8 by chance, so a few cut characters or stray lines do not count."""
    if b"\0" in data:
        return False
    text = data.decode(errors="replace")
    broken = text.count("\ufffd") - data.count("\ufffd".encode())
    whole = len(text) - len(text.encode("ascii", "ignore")) - broken
    if whole > _WHOLE_PER_BROKEN * broken:
        return True
    lines = [line for line in text.split("\n") if not line.isascii()]
    return bool(lines) and 2 * sum("\ufffd" in line for line in lines) <= len(lines)
