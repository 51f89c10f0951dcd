"""Reading files with what a classifier remembers of earlier ones, and previewing the result."""

import time
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal

from msgspec import Struct
from msgspec.structs import replace

from ...errors import Invalid, Unreadable
from ...records import limits
from ...records.documents import Document, category_key
from ...records.fields import distinct_fields
from ...records.imports import DOCUMENTS_FORMAT, Layout, Problem, ReadOptions, cell_text
from ...repository.classifier import Classifier
from ...repository.files import Original, Part
from ...repository.head import Head
from ..rules.editing import open_rulebook
from .naming import Merges, merges_for
from .spellings import stray_spellings
from .suggestions import helpful_fields

if TYPE_CHECKING:
    from ...ingest.reading import Reading
    from ...ingest.sources import Source

Purpose = Literal["teach", "sort"]

_PREVIEW_SECONDS = 3.0
_PREVIEW_ROWS = 6
_PREVIEW_CHARACTERS = 240
_PREVIEW_FILES = 20
_PREVIEW_PROBLEMS = 20
_PREVIEW_CATEGORIES = 2000


class FilePreview(Struct):
    name: str
    layout: Layout
    first_rows: list[list[str]]
    documents: list[str] = []  # the names of loose documents, if they are few
    helpful_fields: list[str] = []  # the other columns that would help to decide, the best first


class CategoryPreview(Struct):
    id: str
    rows: int
    known: bool  # the classifier has it already
    merged_into: str | None  # as remembered from an earlier file
    ignored: bool
    resembles: str | None = None  # the category of which it may be a stray spelling


class Preview(Struct):
    """`complete` is false if the counts cover only the beginning of a long file."""

    files: list[FilePreview]
    rows: int = 0
    uncategorised: int = 0
    skipped: int = 0
    problems: list[Problem] = []
    categories: list[CategoryPreview] = []
    complete: bool = True
    has_settings: bool = False  # an exported classifier brings them, even with no rows
    corrections: int = 0  # the rows of a sorted file whose category a person has changed
    several_files: bool = False  # two tables, or a table and documents
    garbled: list[int] = []  # the first rows with characters that do not fit the file's encoding


def open_readings(
    classifier: Classifier,
    sources: Sequence["Source"],
    options: ReadOptions,
    purpose: Purpose,
    *,
    guess: bool,
    testing: bool = False,
) -> list["Reading"]:
    """Without `guess`, a file that can be read in several ways is refused."""
    return open_original(classifier, sources, options, purpose, guess=guess, testing=testing)[0]


def open_original(
    classifier: Classifier,
    sources: Sequence["Source"],
    options: ReadOptions,
    purpose: Purpose,
    *,
    guess: bool,
    testing: bool = False,
) -> tuple[list["Reading"], Original]:
    """The readings, and what it takes to get them again when the classifier has changed."""
    from ...ingest.reading import read

    head = classifier.head
    options = replace(options, code_frame=False) if testing else options
    if options.multi_label is None and head.settings.multi_label is not None:
        options = replace(options, multi_label=head.settings.multi_label)
    remembered = replace(
        head.memory.columns or ReadOptions(),
        classifier=head.id,
        classifier_name=head.settings.name,
        known_categories=tuple(head.categories),
        single_label=bool(head.categories) and not head.multi_label,
    )
    if purpose == "sort" or testing:  # nothing is stored, so every field that could decide is read
        fields = distinct_fields([*head.fields, *open_rulebook(classifier).fields])
        remembered = replace(remembered, field_columns=fields[: limits.FIELDS])
    readings = read(sources, options, purpose=purpose, remembered=remembered)
    if purpose == "teach" and not testing and head.fields and any(it.layout.corrections for it in readings):
        # A corrected row keeps the fields by which it was sorted, also those that no file has brought.
        remembered = replace(remembered, field_columns=head.fields[: limits.FIELDS])
        readings = read(sources, options, purpose=purpose, remembered=remembered)
    parts = [Part(source.name, source.size) for source in sources]
    return readings if guess else _beyond_doubt(readings), Original(parts, options, remembered)


def texts_of_files(sources: Sequence["Source"], options: ReadOptions) -> tuple[list[str], list[Problem]]:
    """A text for each row or document, in order, and what could not be read. It needs no classifier."""
    from ...ingest.reading import read

    texts, problems = [], []
    for reading in _beyond_doubt(read(sources, options, purpose="sort")):
        for batch in reading.batches():
            texts += [document.text for document in batch.documents]
            problems += batch.problems
    return texts, problems


def _beyond_doubt(readings: list["Reading"]) -> list["Reading"]:
    for reading in readings:
        if reading.layout.doubts:
            raise Unreadable(
                f"{reading.name}: {' '.join(reading.layout.doubts.values())}",
                options=list(reading.layout.doubts),
                columns=reading.layout.columns,
            )
    return readings


def single_text(classifier: Classifier, sources: Sequence["Source"]) -> str:
    """The text of one document, such as a PDF."""
    [reading, *others] = open_readings(classifier, sources, ReadOptions(), "teach", guess=True)
    batch = next(reading.batches())
    if others or reading.layout.format != DOCUMENTS_FORMAT or len(batch.documents) + len(batch.problems) != 1:
        raise Invalid(f"{reading.name} holds more than one text. To sort all of them, add it as a file.")
    if batch.problems:
        raise Unreadable(f"{reading.name}: {batch.problems[0].reason}")
    return batch.documents[0].text


def documents_of_records(
    classifier: Classifier, records: list[Any], options: ReadOptions, *, guess: bool
) -> list[Document]:
    """One for each record of another program's own shape, read as the rows of a JSON file are."""
    from ...ingest.sources import bytes_source

    source = bytes_source("The body", cell_text(records).encode())
    [reading] = open_readings(classifier, [source], options, "sort", guess=guess)
    places = [reading.layout.columns.index(name) for name in reading.layout.text_columns]
    batches = list(reading.batches())
    if not any(isinstance(row[at], str) for batch in batches for row in batch.cells for at in places):
        raise Invalid('The document has no text. Send it as {"text": "…"}.')
    if causes := [cause for batch in batches for cause in batch.unreadable.values()]:
        raise Invalid(causes[0])
    return [document for batch in batches for document in batch.documents]


def documents_to_test(
    classifier: Classifier,
    sources: Sequence["Source"],
    options: ReadOptions,
    given: Merges | None = None,
    *,
    previewed: bool = False,
) -> tuple[list[Document], list[Problem]]:
    """A row whose category is ignored is left out. It would otherwise count as one that fits no category."""
    merges = merges_for(classifier.head, given)
    documents, problems = [], []
    for reading in open_readings(classifier, sources, options, "teach", guess=previewed, testing=True):
        for batch in reading.batches():
            problems += batch.problems
            for row, document in zip(batch.rows, batch.documents, strict=True):
                merged = (merges.get(category_key(name), name) for name in document.categories)
                if (names := tuple(filter(None, merged))) or not document.categories:
                    documents.append(replace(document, categories=names))
                else:
                    problems.append(Problem(row, f"The category “{document.categories[0]}” is ignored."))
    return documents, problems


def preview(
    classifier: Classifier, sources: Sequence["Source"], options: ReadOptions, purpose: Purpose
) -> Preview:
    result, typed = Preview([]), Counter[str]()
    deadline = time.monotonic() + _PREVIEW_SECONDS
    readings = open_readings(classifier, sources, options, purpose, guess=True)
    result.several_files = readings[0].source is not readings[-1].source
    for reading in readings:
        shown = FilePreview(reading.name, reading.layout, [])
        result.has_settings |= reading.manifest is not None
        if len(result.files) < _PREVIEW_FILES and not any(_is_like(shown, each) for each in result.files):
            result.files.append(shown)
        for batch in reading.batches():
            if time.monotonic() > deadline and result.rows:
                result.complete = False
                break
            if purpose == "teach" and not result.rows:
                shown.helpful_fields = helpful_fields(reading.layout, batch)
            for row in range(min(len(batch.documents), _PREVIEW_ROWS - len(shown.first_rows))):
                shown.first_rows.append([_shown(cell) for cell in batch.cells[row]])
            shown.documents += [file.name for file in batch.files[: _PREVIEW_FILES + 1]]
            result.rows += len(batch.documents) + len(batch.problems)
            result.corrections += len(batch.corrections)
            result.garbled += batch.garbled[: limits.LISTED_PROBLEMS - len(result.garbled)]
            result.skipped += len(batch.problems)
            result.problems += batch.problems[: _PREVIEW_PROBLEMS - len(result.problems)]
            result.uncategorised += sum(not document.label for document in batch.documents)
            typed.update(name for document in batch.documents for name in document.categories)
        if len(shown.documents) > _PREVIEW_FILES:
            shown.documents = []
    result.categories = _categories(classifier.head, typed)[:_PREVIEW_CATEGORIES]
    return result


def _is_like(one: FilePreview, other: FilePreview) -> bool:
    """Of a workbook's sheets with the same columns, the first stands for all."""
    return bool(one.layout.sheets_read) and (one.name, one.layout.columns) == (
        other.name,
        other.layout.columns,
    )


def _shown(cell: object) -> str:
    text = ", ".join(map(cell_text, cell)) if isinstance(cell, list) else cell_text(cell)
    return text if len(text) <= _PREVIEW_CHARACTERS else text[:_PREVIEW_CHARACTERS] + "…"


def _categories(head: Head, typed: Counter[str]) -> list[CategoryPreview]:
    taxonomy, merges = head.taxonomy, merges_for(head)
    found: dict[str, CategoryPreview] = {}
    for name, rows in typed.most_common():
        key, own, meant = category_key(name), taxonomy.named(name), taxonomy.find(name)
        ours = meant and taxonomy.categories[meant].name
        merged_into = None if own else merges.get(key, ours)
        ignored = key in merges and merges[key] is None
        known = bool(own) or taxonomy.means_none(name)
        found.setdefault(key, CategoryPreview((own and ours) or name, 0, known, merged_into, ignored))
        found[key].rows += rows
    counts = {each.id: each.rows for each in found.values() if not (each.merged_into or each.ignored)}
    strays = stray_spellings(counts, head.categories)
    for each in found.values():
        each.resembles = strays.get(each.id)
    return sorted(found.values(), key=lambda category: -category.rows)
