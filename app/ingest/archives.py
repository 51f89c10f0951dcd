"""ZIP archives: their members as sources, within the limits on what they unpack to."""

import shutil
import tempfile
import weakref
import zipfile
import zlib
from contextlib import ExitStack
from functools import partial
from typing import IO

from ..errors import TooLarge, Unreadable
from ..records import limits
from .blocks import damaged, encoding_of, unpacks_too_far
from .sources import Source

_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
# Other methods unpack without a bound on memory, or not at all.
_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, NotImplementedError, OSError)


class Archive:
    """It stays open while any member is in use: opening it for each would read its index each time."""

    def __init__(self, source: Source) -> None:
        self.name, self._outer = source.name, source
        stack = ExitStack()
        weakref.finalize(self, stack.close)
        try:
            stream = stack.enter_context(source.open())
            if isinstance(stream, zipfile.ZipExtFile):  # each step back would unpack it from the start
                copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
                shutil.copyfileobj(stream, copy)
                stream = copy
            self._zip = zipfile.ZipFile(stream)
        except _ZIP_ERRORS as error:
            raise damaged(source.name) from error
        self._entries = [entry for entry in self._zip.infolist() if not entry.filename.endswith(("/", "\\"))]
        if len(self._entries) > limits.ARCHIVE_FILES:
            raise TooLarge(f"{self.name} holds more than {limits.ARCHIVE_FILES:,} files. Add it in parts.")
        # zipfile gives no more of a member than its stated size.
        unpacked = sum(entry.file_size for entry in self._entries)
        if unpacked > limits.UNPACKED_BYTES:
            raise unpacks_too_far(self.name)
        source.charge(unpacked)

    def __contains__(self, name: str) -> bool:
        return name in self._zip.NameToInfo

    def part(self, name: str) -> Source:
        """A part of an office document. Its faults are told under the document's name."""
        return self._source(self.name, self._zip.getinfo(name))

    def part_names(self) -> list[str]:
        return [entry.filename for entry in self._entries]

    def members(self, folder: str) -> list[Source]:
        """The files, named as if the archive were unpacked in `folder`."""
        return [
            self._source(folder + name, entry)
            for name, entry in zip(self._names(), self._entries, strict=True)
        ]

    def _source(self, name: str, entry: zipfile.ZipInfo) -> Source:
        share = min(1.0, entry.compress_size / max(1, self._outer.size))
        return Source(
            name, entry.file_size, partial(self._open, entry), packed=int(share * self._outer.packed_size)
        )

    def _names(self) -> list[str]:
        # Many archivers do not say which encoding their names are in. zipfile then takes it for cp437.
        raw = {
            entry.filename: entry.filename.encode("cp437", "replace")
            for entry in self._entries
            if not entry.flag_bits & _UTF8_NAME and not entry.filename.isascii()
        }
        encoding = encoding_of(b"\n".join(raw.values()), self.name) if raw else "ascii"
        return [raw[name].decode(encoding, "replace") if name in raw else name for name in self.part_names()]

    def _open(self, entry: zipfile.ZipInfo) -> IO[bytes]:
        if entry.flag_bits & _ENCRYPTED:
            raise Unreadable(f"{self.name} is protected by a password. Pack it again without one.")
        if entry.compress_type not in _METHODS:
            raise Unreadable(f"{self.name} is packed in an unusual way. Pack it again as an ordinary ZIP.")
        try:
            return self._zip.open(entry)
        except _ZIP_ERRORS as error:
            raise damaged(self.name) from error
