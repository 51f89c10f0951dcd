"""The one way in: files as people have them become readings."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ..errors import Invalid, TooLarge, Unreadable
from ..records import limits
from ..records.imports import ReadOptions
from .batches import Batch, Purpose, Reading
from .blocks import AllTooLarge, unpacks_too_far
from .document_reading import DocumentReading, LooseFile
from .formats import WORKBOOKS, format_of, text_table
from .json_files import json_table
from .sources import Source
from .table_reading import TableReading

__all__ = ["Batch", "Purpose", "Reading", "read"]

_ARCHIVE_DEPTH = 3
_NO_OPTIONS = ReadOptions()


def read(
    sources: Sequence[Source],
    options: ReadOptions = _NO_OPTIONS,
    *,
    purpose: Purpose = "teach",
    remembered: ReadOptions | None = None,
) -> list[Reading]:
    """A reading for each table, and then one for all the loose documents and unreadable files.

    `remembered` holds the columns used last time. They apply where a file has them and `options` are silent.
    """
    if not sources:
        raise Invalid("There is no file to read. Choose a file, or a folder that holds some.")
    name = sources[0].name if len(sources) == 1 else f"{len(sources):,} files"
    intake = _Intake(options, purpose, remembered)
    for source in sources:
        if len(sources) == 1:
            intake.take(source, alone=True)
        elif not source.hidden:
            intake.take_or_list(source)
    readings = intake.tables
    if intake.files:
        alone = len(sources) == 1 and intake.files[0].source is sources[0]
        readings.append(DocumentReading(name, intake.files, options, purpose, alone))
    if not readings:
        raise Unreadable(f"There is nothing to read in {name}: hidden files and empty folders do not count.")
    return readings


@dataclass
class _Intake:
    options: ReadOptions
    purpose: Purpose
    remembered: ReadOptions | None
    tables: list[Reading] = field(default_factory=list)
    files: list[LooseFile] = field(default_factory=list)
    unpacked_files: int = 0
    unpacked_bytes: int = 0

    def take_or_list(self, source: Source, depth: int = 0) -> None:
        try:
            self.take(source, alone=False, depth=depth)
        except AllTooLarge:
            raise
        except (Unreadable, TooLarge) as error:
            self.files.append(LooseFile(source, "", error.with_traceback(None)))

    def take(self, source: Source, *, alone: bool, depth: int = 0) -> None:
        format = format_of(source)
        if format == "zip":
            for member in self._members(source, depth):
                self.take_or_list(member, depth + 1)
        elif format in WORKBOOKS:
            from .sheet_choice import workbook_reading

            self.tables.append(workbook_reading(source, format, self.options, self.purpose, self.remembered))
        elif format == "json":
            table = json_table(source, self.options, utf8=True)
            self.tables.append(TableReading(source.name, table, self.options, self.purpose, self.remembered))
        elif format == "text" and (found := text_table(source, self.options, self.purpose, alone=alone)):
            self.tables.append(TableReading(source.name, found, self.options, self.purpose, self.remembered))
        else:
            self.files.append(LooseFile(source, format))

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
