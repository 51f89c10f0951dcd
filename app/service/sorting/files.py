"""Sorting a file: one result for each of its rows, written out beside the person's own columns."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, TypeVar

import msgspec
from msgspec import Struct

from ...errors import Invalid
from ...jobs.state import Output
from ...records.documents import Document
from ...records.imports import DOCUMENTS_FORMAT, Problem, ReadOptions
from ...records.results import Result
from ...repository.classifier import Classifier
from ..classifying import Sorter
from ..imports.readings import open_readings

if TYPE_CHECKING:
    from ...ingest.reading import Batch, Reading
    from ...ingest.sources import Source

Sorted = Iterable[tuple["Batch", Sequence[Result]]]

A = TypeVar("A")
B = TypeVar("B")

_LISTED = 100
_GROUP_CHARACTERS = 16_000_000


class SortSummary(Struct):
    filename: str
    rows: int = 0
    sure: int = 0
    unsure: int = 0
    none: int = 0
    categories: dict[str, int] = {}  # the largest
    problems: list[Problem] = []


def open_unsorted(
    classifier: Classifier,
    sources: Sequence["Source"],
    options: ReadOptions,
    format: Output,
    *,
    guess: bool = False,
) -> "Reading":
    reading, *others = open_readings(classifier, sources, options, "sort", guess=guess)
    if others:
        raise Invalid(f"{reading.name} is a table, and there are other files beside it. Sort it on its own.")
    if format == "zip" and reading.layout.format != DOCUMENTS_FORMAT:
        raise Invalid(
            f"{reading.name} is a table. Only documents can be sorted into folders; ask for a sheet."
        )
    return reading


def sort_documents(
    sorter: Sorter, documents: Sequence[Document], format: Output, top: int, *, people: bool
) -> list[Result]:
    # A sheet needs the likelihood of each category given, and no other.
    several = sorter.model.multi_label or sorter.model.algorithm == "bar"
    return sorter.answer(documents, top if format == "json" else None if several else 1, people=people)


def sort_batches(
    sorter: Sorter,
    reading: "Reading",
    format: Output,
    top: int,
    *,
    people: bool,
    on_progress: Callable[[float], None] = lambda progress: None,
) -> Sorted:
    def sort(group: list["Batch"]) -> list[tuple["Batch", Sequence[Result]]]:
        documents = [document for batch in group for document in batch.documents]
        results = iter(sort_documents(sorter, documents, format, top, people=people))
        return [(batch, list(islice(results, len(batch.documents)))) for batch in group]

    size = 0 if sorter.model.encoder else _GROUP_CHARACTERS  # encoding is slow, and its progress should show
    for group in _one_ahead(sort, _grouped(reading.batches(), size)):
        yield from group
        on_progress(group[-1][0].progress)


def _grouped(batches: Iterable["Batch"], size: int) -> Iterator[list["Batch"]]:
    """The engine's work for each distinct word is shared by all the texts that it gets at once."""
    group, characters = [], 0
    for batch in batches:
        group.append(batch)
        characters += sum(len(document.text) + 100 for document in batch.documents)
        if characters >= size:
            yield group
            group, characters = [], 0
    if group:
        yield group


def _one_ahead(work: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
    """Like `map`, but the next item is read, and the last outcome written, while the work goes on."""
    from concurrent.futures import Future, ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        running: list[Future[B]] = []
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 1:
                yield running.pop(0).result()
        yield from (each.result() for each in running)


def write_sorted(out: IO[bytes], format: Output, reading: "Reading", batches: Sorted) -> SortSummary:
    summary = SortSummary(_filename(reading, format))
    batches = _counted(batches, summary)
    if format == "json":
        _write_array(out, batches)
    elif format == "zip":
        from ...export.folders import write_folders_zip

        _note_unopened(summary, write_folders_zip(out, _files(batches)))
    else:
        from ...export.results import write_results

        rows = (row for batch, results in batches for row in zip(batch.cells, results, strict=True))
        write_results(out, format, reading.layout, rows)
    return summary


def write_result_lines(out: IO[bytes], batches: Sorted) -> SortSummary:
    summary, encoder = SortSummary(""), msgspec.json.Encoder()
    for _, results in _counted(batches, summary):
        out.write(encoder.encode_lines(results))
    return summary


def copy_sorted(directory: Path, batches: Sorted) -> SortSummary:
    from ...export.folders import copy_to_folders

    summary = SortSummary(str(directory))
    _note_unopened(summary, copy_to_folders(directory, _files(_counted(batches, summary))))
    return summary


def _counted(batches: Sorted, summary: SortSummary) -> Sorted:
    categories: Counter[str] = Counter()
    for batch, results in batches:
        verdicts = Counter(result.verdict for result in results)
        summary.rows += len(results)
        summary.sure += verdicts["sure"]
        summary.unsure += verdicts["unsure"]
        summary.none += verdicts["none"]
        summary.problems += batch.problems[: _LISTED - len(summary.problems)]
        categories.update(name for result in results for name in result.categories)
        yield batch, results
    summary.categories = dict(categories.most_common(_LISTED))


def _write_array(out: IO[bytes], batches: Sorted) -> None:
    opening = b"["
    for _, results in batches:
        if results:
            out.write(opening + msgspec.json.encode(results)[1:-1])
            opening = b","
    out.write(b"[]" if opening == b"[" else b"]")


def _files(batches: Sorted) -> Iterator[tuple["Source", Result]]:
    for batch, results in batches:
        yield from zip(batch.files, results, strict=True)


def _note_unopened(summary: SortSummary, names: list[str]) -> None:
    summary.problems += [
        Problem(0, "The file could not be opened, and was left out.", name) for name in names
    ]


def _filename(reading: "Reading", format: Output) -> str:
    stem = PurePosixPath(reading.name.removesuffix(".gz")).stem
    return f"{stem[:100] or 'documents'}-sorted.{format}"
