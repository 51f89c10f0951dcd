"""A workbook as a ZIP of parts: finding them by their relationships, and copying them with some changed."""

import io
import posixpath
import shutil
import zipfile
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from typing import IO
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from defusedxml.ElementTree import fromstring

from .markup import BYTES, Uneditable

_BLOCK_BYTES = 1024 * 1024


class Package:
    def __init__(self, stream: IO[bytes]) -> None:
        self._zip = zipfile.ZipFile(stream)
        # Part names do not depend on letter case.
        self._names = {name.lower(): name for name in self._zip.namelist()}
        if len(self._names) < len(self._zip.namelist()):
            raise Uneditable
        self._changed: dict[str, str] = {}
        self.workbook = self.only_related("", "officeDocument")

    @property
    def has_macros(self) -> bool:
        return "macroEnabled.main" in self.read("[Content_Types].xml")

    @property
    def parts(self) -> list[str]:
        return list(self._names.values())

    def sheet_names(self) -> list[str]:
        return [sheet.get("name", "") for sheet in self._parsed(self.workbook).iterfind("{*}sheets/{*}sheet")]

    def sheets(self) -> dict[str, tuple[int, str]]:
        """The position and the part of each worksheet, by its name."""
        parts, found = self.related(self.workbook, "worksheet"), {}
        listed = self._parsed(self.workbook).iterfind("{*}sheets/{*}sheet")
        for position, sheet in enumerate(listed):
            link = next((value for name, value in sheet.items() if name.endswith("}id")), "")
            if link in parts:
                found[sheet.get("name", "")] = position, parts[link]
        return found

    def related(self, part: str, kind: str) -> dict[str, str]:
        """The parts of one kind that this part links to, by the ids of the links."""
        folder, links = posixpath.dirname(part), self._names.get(links_part(part).lower())
        found = {}
        for link in self._parsed(links) if links else ():
            if link.get("Type", "").endswith(f"/{kind}"):
                path = posixpath.normpath(posixpath.join("/", folder, link.get("Target", ""))).lstrip("/")
                path = path if path.lower() in self._names else unquote(path)
                found[link.get("Id", "")] = self._names[path.lower()]
        return found

    def only_related(self, part: str, kind: str) -> str:
        [only] = self.related(part, kind).values()
        return only

    def read(self, part: str) -> str:
        return self._changed[part] if part in self._changed else self._zip.read(part).decode(BYTES)

    def add(self, part: str) -> None:
        """Its content is given when the package is written."""
        self._names[part.lower()], self._changed[part] = part, ""

    def change(self, part: str, xml: str) -> None:
        self._changed[part] = xml

    def blocks(self, part: str) -> Iterator[str]:
        changed = self._changed.get(part)
        with self._zip.open(part) if changed is None else io.BytesIO(changed.encode(BYTES)) as stream:
            yield from (block.decode(BYTES) for block in iter(partial(stream.read, _BLOCK_BYTES), b""))

    def check(self) -> None:
        """A part that no reader has looked at may be broken, and could then not be copied."""
        if self._zip.testzip():
            raise Uneditable

    def write(self, out: IO[bytes], streamed: Mapping[str, Iterable[str]]) -> None:
        """The `streamed` parts come last, in the order given."""
        with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as copy:
            for part in self._names.values():
                if part in streamed:
                    continue
                if part in self._changed:
                    copy.writestr(part, self._changed[part].encode(BYTES))
                else:
                    with self._zip.open(part) as content, copy.open(part, "w") as target:
                        shutil.copyfileobj(content, target)
            for part, pieces in streamed.items():
                with io.TextIOWrapper(copy.open(part, "w"), BYTES, newline="") as text:
                    text.writelines(pieces)

    def _parsed(self, part: str) -> Element:
        parsed: Element = fromstring(self.read(part).encode(BYTES))
        return parsed


def links_part(part: str) -> str:
    folder, name = posixpath.split(part)
    return posixpath.join(folder, "_rels", f"{name}.rels")
