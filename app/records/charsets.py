"""The one way from bytes to text: in their stated charset, or else in the one that chardet finds."""

import codecs

# Python lists these among its charsets. They are for host names, and take quadratic time on a text.
_NOT_CHARSETS = ("idna", "punycode")


def charset_of(data: bytes) -> str:
    """Raises LookupError if the bytes are no text."""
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
