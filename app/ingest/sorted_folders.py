"""Recognises documents that Sortwell sorted into folders, and those that a person has moved since."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

import msgspec

from ..errors import Unreadable
from ..records.documents import NONE_NAME
from ..records.imports import ReadOptions
from ..records.results import Correction
from ..records.sorted_files import (
    CAUSES_FILE,
    LISTING_FILE,
    NONE_FOLDER,
    ORIGINS_FILE,
    UNREADABLE_FOLDER,
    UNSURE_FOLDER,
    ListedCopy,
    Listing,
)
from ..records.unicode import normalise
from .batches import Purpose
from .blocks import stored_bytes, whole_bytes
from .documents.reading import LooseFile

Parts = tuple[str, ...]

_COPY_NUMBER = re.compile(r" \(\d+\)(?=\.\w+$)")  # of a name that was taken


class SortedFolders(NamedTuple):
    """The files of an upload, without those in which Sortwell keeps its notes."""

    documents: list[LooseFile]  # in sorted folders. A moved one has its `correction`
    others: list[LooseFile]
    found: bool

    @property
    def moved(self) -> list[LooseFile]:
        return [file for file in self.documents if file.correction]


def sorted_folders(files: list[LooseFile], purpose: Purpose, remembered: ReadOptions) -> SortedFolders:
    listings: dict[Parts, list[Listing]] = defaultdict(list)
    rest = []
    for file in files:
        if listing := _listing_in(file):
            listings[_parts(file)[:-1]].append(listing)
        elif not _is_note(file):
            rest.append(file)
    by_root: dict[Parts | None, list[LooseFile]] = defaultdict(list)
    for file in rest:
        by_root[_root_of(file, listings)].append(file)
    documents = []
    for root, beside in listings.items():
        # Where a person has put a document for one classifier says nothing of how another should sort it.
        own = [each for each in beside if purpose == "teach" or each.classifier == remembered.classifier]
        inside = by_root[root]
        documents += _with_corrections(inside, len(root), own, remembered.single_label) if own else inside
    return SortedFolders(documents, by_root[None], bool(listings))


def refuse_unlisted(files: Sequence[LooseFile]) -> None:
    """Sorted folders without their listing would teach Sortwell its own guesses."""
    for file in files:
        if own := {UNSURE_FOLDER, NONE_FOLDER, UNREADABLE_FOLDER}.intersection(file.source.parts[:-1]):
            raise Unreadable(
                f"The folder “{min(own)}” shows that Sortwell sorted these documents. Without {LISTING_FILE} "
                "beside it, your moves cannot be told from its guesses. Add that file too. Or, if you have "
                "checked every document, remove the folders whose names start with “_”."
            )


def _with_corrections(
    files: list[LooseFile], depth: int, listings: list[Listing], single_label: bool
) -> list[LooseFile]:
    categories = {_nfc(folder): name for each in listings for folder, name in each.categories.items()}
    listed: dict[str, list[ListedCopy]] = defaultdict(list)
    for copy in (copy for each in listings for copy in each.copies):
        listed[copy.digest].append(copy)
    by_path = {_nfc(copy.path): digest for digest, copies in listed.items() for copy in copies}

    # The copies of a document are judged together, since one with several categories has several.
    digests, places = [], defaultdict[str, set[Parts]](set)
    for file in files:
        path, digest = _parts(file)[depth:], _digest(file)
        # A document that was saved again has other bytes, but still its path.
        digests.append(digest if digest in listed else by_path.get("/".join(path), digest))
        places[digests[-1]].add(_place(path))
    present = set[Parts]().union(*places.values())

    def correction(digest: str) -> Correction | None:
        copies, now = listed.get(digest, []), places[digest]
        before = {_place(tuple(_nfc(copy.path).split("/"))) for copy in copies if not copy.corrected}
        # A folder that was left out of the upload is no word on the documents that it held.
        if now <= before and not (before - now) & present:
            return None
        chosen = sorted(now - before if single_label else now)
        names = [categories.get(place[-1], place[-1]) for place in chosen if _names_category(place)]
        names = list(dict.fromkeys(names)) or [NONE_NAME] * ((NONE_FOLDER,) in chosen)
        return Correction(names, copies[0].guess if copies else []) if names else None

    return [replace(file, correction=correction(digest)) for file, digest in zip(files, digests, strict=True)]


def _place(path: Parts) -> Parts:
    """The folders that say what was decided. Those below are a person's own order."""
    return path[:-1][: 2 if path[0] == UNSURE_FOLDER else 1]


def _names_category(place: Parts) -> bool:
    return bool(place) and place[-1] not in (UNSURE_FOLDER, NONE_FOLDER, UNREADABLE_FOLDER)


def _listing_in(file: LooseFile) -> Listing | None:
    if _COPY_NUMBER.sub("", file.source.parts[-1]) != LISTING_FILE:
        return None
    try:
        return msgspec.json.decode(whole_bytes(file.source), type=Listing)
    except (ValueError, msgspec.DecodeError):
        raise Unreadable(
            f"{file.source.name} is damaged, so your moves cannot be told from Sortwell's guesses. "
            "Take it from the sorted download again."
        ) from None


def _is_note(file: LooseFile) -> bool:
    *folders, name = file.source.parts
    name = _COPY_NUMBER.sub("", name)
    return name == ORIGINS_FILE or (folders[-1:] == [UNREADABLE_FOLDER] and name == CAUSES_FILE)


def _root_of(file: LooseFile, listings: dict[Parts, list[Listing]]) -> Parts | None:
    """The nearest folder above the file that holds a listing."""
    parts = _parts(file) if listings else ()
    return next((parts[:depth] for depth in reversed(range(len(parts))) if parts[:depth] in listings), None)


def _digest(file: LooseFile) -> str:
    """A file that cannot be opened stands for itself. Its fault is told when its text is read."""
    with suppress(Unreadable), stored_bytes(file.source) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()  # type: ignore[call-overload, no-any-return]
    return file.source.name


def _parts(file: LooseFile) -> Parts:
    return tuple(map(_nfc, file.source.parts))


def _nfc(name: str) -> str:
    """macOS may give a name back in another normal form."""
    return normalise("NFC", name)
