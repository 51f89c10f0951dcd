"""Writes a classifier's documents so that they import again unchanged."""

from collections.abc import Iterable, Sequence
from typing import IO, Any, NamedTuple

from ..records.documents import NONE_NAME, Document, details_of
from ..records.fields import by_key, field_key
from ..records.imports import (
    DETAILS_KEY,
    EXPORT_FIELD_PREFIX,
    EXPORT_ID_COLUMN,
    EXPORT_LABELLER_COLUMN,
    EXPORT_REPEATS_COLUMN,
    EXPORT_TONES_COLUMN,
    cell_text,
)
from ..records.tones import spell_tones
from .sheets import Format, write_json_lines, write_sheet


class Extras(NamedTuple):
    """The columns that only some classifiers need."""

    fields: Sequence[str] = ()
    repeats: bool = False
    labellers: bool = False
    tones: bool = False

    @property
    def columns(self) -> list[str]:
        return [
            *(EXPORT_FIELD_PREFIX + name for name in self.fields),
            *[EXPORT_REPEATS_COLUMN] * self.repeats,
            *[EXPORT_LABELLER_COLUMN] * self.labellers,
            *[EXPORT_TONES_COLUMN] * self.tones,
        ]

    def cells(self, document: Document) -> list[Any]:
        values = by_key(document.fields)
        return [
            *(values.get(field_key(name), "") for name in self.fields),
            *[document.repeats] * self.repeats,
            *[document.labeller] * self.labellers,
            *[spell_tones(document.tones or {})] * self.tones,
        ]

    def entries(self, document: Document) -> dict[str, Any]:
        """Fields always come with the votes, by whose key the reader knows Sortwell's own export."""
        fields = {"fields": dict(zip(self.fields, self.cells(document), strict=False))} if self.fields else {}
        repeats = {EXPORT_REPEATS_COLUMN: document.repeats} if self.repeats or fields else {}
        return fields | repeats | ({EXPORT_LABELLER_COLUMN: document.labeller} if self.labellers else {})


_NO_EXTRAS = Extras()


def write_documents(
    out: IO[bytes],
    format: Format,
    documents: Iterable[Document],
    multi_label: bool,
    *,
    details: bool = False,
    extras: Extras = _NO_EXTRAS,
) -> None:
    """`details` are for an exported classifier, whose reader knows them."""
    if format == "jsonl":
        write_json_lines(
            out,
            (_record(document, multi_label, details) | extras.entries(document) for document in documents),
        )
        return
    columns = [EXPORT_ID_COLUMN, "text", "categories" if multi_label else "category", *extras.columns]
    rows = (
        [d.id, d.text, NONE_NAME if d.none else categories_cell(d.categories, multi_label), *extras.cells(d)]
        for d in documents
    )
    write_sheet(out, format, columns, rows)


def _record(document: Document, multi_label: bool, details: bool) -> dict[str, Any]:
    """Every record has the same keys, as a reader finds the columns from the first ones."""
    names = document.categories
    record: dict[str, Any] = {"id": document.id, "text": document.text}
    if multi_label:
        record["categories"] = names
    else:
        record["category"] = names if len(names) > 1 or _looks_listed(names) else next(iter(names), None)
    if document.none:
        record["none"] = True
    if document.tones:
        record["tones"] = document.tones
    if document.tokens:
        record["tokens"] = document.tokens
    if details and (known := details_of(document)):
        record[DETAILS_KEY] = known
    return record


def categories_cell(names: tuple[str, ...], multi_label: bool) -> str:
    """The plain names where those read back the same, and otherwise a JSON list."""
    unclear = any("|" in name for name in names) if multi_label else len(names) > 1
    return cell_text(names) if unclear or _looks_listed(names) else " | ".join(names)


def _looks_listed(names: tuple[str, ...]) -> bool:
    return bool(names) and names[0].startswith("[")
