"""The files of an upload, with its archives opened and their limits kept."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..errors import TooLarge, Unreadable
from ..records import limits
from .blocks import AllTooLarge, unpacks_too_far
from .documents.reading import LooseFile
from .formats import format_of
from .sources import Source

_ARCHIVE_DEPTH = 3


def unpack(sources: Sequence[Source]) -> list[LooseFile]:
    """A fault in a file that came alone is raised. Among many files, it is noted on the file."""
    unpacker = _Unpacker()
    if len(sources) == 1:
        return unpacker.open(sources[0], 0)
    return [file for source in sources if not source.hidden for file in unpacker.open_or_note(source, 0)]


class _Unpacker:
    unpacked_files = 0
    unpacked_bytes = 0

    def open(self, source: Source, depth: int) -> list[LooseFile]:
        format = format_of(source)
        if format != "zip":
            return [LooseFile(source, format)]
        return [
            file for member in self._members(source, depth) for file in self.open_or_note(member, depth + 1)
        ]

    def open_or_note(self, source: Source, depth: int) -> list[LooseFile]:
        try:
            return self.open(source, depth)
        except AllTooLarge:
            raise
        except (Unreadable, TooLarge) as error:
            return [LooseFile(source, "", error.with_traceback(None))]

    def _members(self, source: Source, depth: int) -> Iterator[Source]:
        from .archives import Archive

        if depth >= _ARCHIVE_DEPTH:
            raise TooLarge(f"{source.name} lies inside {depth} other archives. Unpack it first.")
        # The members are charged one by one.
        members = Archive(replace(source, charge=lambda _: None)).members(
            "".join(f"{folder}/" for folder in source.parts[:-1])
        )
        self.unpacked_files += len(members)
        if self.unpacked_files > limits.ARCHIVE_FILES:
            raise AllTooLarge(
                f"The archives hold more than {limits.ARCHIVE_FILES:,} files. Add them in parts."
            )
        return (self._metered(member, source.name) for member in members if not member.hidden)

    def _metered(self, member: Source, archive: str) -> Source:
        """All that the archives unpack to counts towards one limit, however it is packed inside them."""
        charged = 0

        def charge(total: int) -> None:
            nonlocal charged
            self.unpacked_bytes += max(0, total - charged)
            charged = max(charged, total)
            if self.unpacked_bytes > limits.UNPACKED_BYTES:
                raise AllTooLarge(unpacks_too_far(archive).detail)

        charge(member.size)
        return replace(member, charge=charge)
