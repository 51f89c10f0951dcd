"""Writing a file's results in the form asked for, and counting them on the way."""

import io
import shutil
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, Any, cast

import msgspec
from msgspec import UNSET, Struct
from msgspec.structs import replace

from ...errors import Invalid
from ...records.documents import category_key
from ...records.imports import Problem, footer_note, garbled_note
from ...records.results import Correction, Result
from ...records.shares import standing_of
from ...records.sorted_files import same_categories
from ...records.tones import changed_tones
from ..table.counts import Count
from .files import Sorted
from .unsorted import WORKBOOKS, Unsorted

if TYPE_CHECKING:
    from ...export.answers import SortedRow, SortedTable
    from ...export.destinations import Create
    from ...export.sheets import Format
    from ...ingest.reading import Batch, Reading
    from ...ingest.sources import Source

_LISTED, _NOTICES = 100, 3
_OTHER_FILES = "other-files.csv"
NEW_SHEET = (
    "This workbook cannot be edited safely, so its rows came back as a new sheet, without its formulas, "
    "formats and other sheets. To keep those, save it as an unprotected .xlsx workbook and sort that."
)
_UNLEARNT = (
    "Corrections in this file: {:,}. They stand as you made them, but Sortwell's own answers and counts "
    "do not follow them yet. To teach them, add the file as examples."
)


class SortSummary(Struct):
    """`rows` = `sure` + `unsure` + `none` + `unreadable`."""

    filename: str
    rows: int = 0
    sure: int = 0
    unsure: int = 0
    none: int = 0
    unreadable: int = 0
    categories: dict[str, int] = {}  # the largest
    problems: list[Problem] = []
    notice: str | None = None
    corrections: int = 0  # those in the file that the classifier has not learnt


def write_sorted(out: IO[bytes], unsorted: Unsorted, batches: Sorted) -> SortSummary:
    summary, suffix, notice = SortSummary(""), str(unsorted.format), None
    batches = _counted(batches, summary, unsorted)
    if unsorted.format == "json":
        _write_array(out, batches)
    elif unsorted.format == "zip":
        from ...export.destinations import in_zip

        with in_zip(out) as create:
            notice = _write_files(create, unsorted, batches, summary)
    else:
        suffix, notice = _write_table(out, unsorted, batches)
    summary.notice = " ".join(filter(None, [notice, summary.notice, unsorted.notice])) or None
    summary.filename = f"{unsorted.stem}-sorted.{suffix}"
    return summary


def write_result_lines(out: IO[bytes], unsorted: Unsorted, batches: Sorted) -> SortSummary:
    summary, encoder = SortSummary(""), msgspec.json.Encoder()
    for _, results in _counted(batches, summary, unsorted):
        out.write(encoder.encode_lines(results))
    return summary


def copy_sorted(directory: Path, unsorted: Unsorted, batches: Sorted) -> SortSummary:
    from ...export.destinations import in_folder

    summary = SortSummary(str(directory))
    with in_folder(directory) as create:
        notice = _write_files(create, unsorted, _counted(batches, summary, unsorted), summary)
    summary.notice = " ".join(filter(None, [notice, summary.notice])) or None
    return summary


def _write_files(create: "Create", unsorted: Unsorted, batches: Sorted, summary: SortSummary) -> str | None:
    """Documents in their folders, or else each table with its new columns. Returns a notice."""
    from ...export.destinations import safe_name
    from ...export.folders import write_folders

    if unsorted.is_one_file:
        _note_unopened(summary, write_folders(create, _files(batches), unsorted.classifier))
        return None
    files, notices = unsorted.files(), []
    numbers = [number for number, file in enumerate(files) for _ in file.readings]  # of each table's file
    for number, own in groupby(batches, lambda pair: numbers[pair[0].table]):
        file = files[number]
        source = file.readings[0].source
        with tempfile.TemporaryFile() as written:  # its extension is known only afterwards
            suffix, notice = _write_table(written, file, own)
            path = [*source.parts[:-1], f"{file.stem}-sorted.{suffix}"] if source else [_OTHER_FILES]
            written.seek(0)
            with create(PurePosixPath(*map(safe_name, path)))[1] as copy:
                shutil.copyfileobj(written, copy)
        notices += [f"{file.readings[0].name}: {notice}"] if notice else []
    return " ".join(notices[:_NOTICES]) or None


def _write_table(out: IO[bytes], unsorted: Unsorted, batches: Sorted) -> tuple[str, str | None]:
    """Returns the extension that the file needs, and a notice if it is less than the person's own."""
    from ...export.answers import added_roles
    from ...export.results import write_results

    tables, indicated = _tables(unsorted, batches), unsorted.categories if unsorted.indicators else ()
    roles = added_roles(unsorted.multi_label, unsorted.tone, any(unsorted.categories.values()), indicated)
    source, notice = unsorted.readings[0].source, None
    if unsorted.format == "xlsx" and tables[0].layout.format in WORKBOOKS and source and unsorted.is_one_file:
        from ...export.workbook.editing import EditedWorkbook
        from ...export.workbook.markup import Uneditable
        from ...ingest.blocks import whole_bytes

        try:
            workbook = EditedWorkbook(io.BytesIO(whole_bytes(source)), tables, roles)
        except Uneditable:
            notice = NEW_SHEET
        else:
            workbook.write(out)
            return "xlsm" if workbook.has_macros else "xlsx", workbook.notice
    style = unsorted.csv_style()
    write_results(out, cast("Format", unsorted.format), tables, roles, style)
    # A spreadsheet looks for no tabs in a file named .csv.
    if unsorted.format == "csv" and style.separator == "\t" and source:
        return source.suffix[1:] if source.suffix in (".csv", ".txt") else "tsv", None
    return unsorted.format, notice


def _tables(unsorted: Unsorted, batches: Sorted) -> list["SortedTable"]:
    """Their rows come from the one stream of batches, so they must be read in order."""
    from ...export.answers import SortedTable

    groups = groupby(batches, lambda pair: pair[0].table)
    categories = {category_key(name): group for name, group in unsorted.categories.items()}

    def table(reading: "Reading") -> SortedTable:
        footer: list[Sequence[Any]] = []

        def rows() -> Iterator["SortedRow"]:
            for batch, results in next(groups)[1]:
                yield from zip(batch.rows, batch.cells, results, strict=True)
                footer.extend(batch.footer)

        layout = reading.layout if unsorted.is_one_file else replace(reading.layout, sheet=reading.title)
        return SortedTable(
            layout, reading.placement, reading.answers, rows(), reading.signature, footer, categories
        )

    return list(map(table, unsorted.readings))


def _counted(batches: Sorted, summary: SortSummary, unsorted: Unsorted) -> Sorted:
    """It also gives the results what only the file knows: its unreadable rows, and its corrections."""
    count, garbled, left_out = Count[str](), list[int](), list[int]()
    is_one_file = unsorted.is_one_file
    for batch, results in batches:
        garbled += batch.garbled
        left_out += batch.left_out
        summary.corrections += _keep_corrections(batch, results)
        problems = list(batch.problems)
        table = UNSET if is_one_file else unsorted.readings[batch.table].title
        for position, cause in batch.unreadable.items():
            results[position].reason, results[position].problem = "unreadable", cause
            file = batch.files[position] if batch.files else None
            problems.append(
                Problem(0, cause, file.name) if file else Problem(batch.rows[position], cause, table)
            )
        for answer, rows in Counter((tuple(each.categories), standing_of(each)) for each in results).items():
            count.add(*answer, rows)
        summary.unreadable += len(batch.unreadable)
        summary.problems += problems[: _LISTED - len(summary.problems)]
        yield batch, results
    summary.rows, summary.unsure, without = count.rows, count.standings["unsure"], count.of(None).total()
    summary.sure, summary.none = count.rows - summary.unsure - without, without - summary.unreadable
    largest = Counter({name: rows.total() for name, rows in count.columns.items() if name is not None})
    summary.categories = dict(largest.most_common(_LISTED))
    unlearnt = _UNLEARNT.format(summary.corrections) if summary.corrections else None
    notices = [garbled_note(garbled), footer_note(left_out), unlearnt]
    summary.notice = " ".join(filter(None, notices)) or None


def _keep_corrections(batch: "Batch", results: Sequence[Result]) -> int:
    """Marks and counts the results that would overwrite a correction with anything but that very label."""
    kept = 0
    for row, result in zip(batch.rows, results, strict=True) if batch.corrections else ():
        typed = batch.corrections.get(row)
        if typed and not _is_learnt(typed, result):
            result.correction = typed
            kept += 1
    return kept


def _is_learnt(typed: Correction, result: Result) -> bool:
    if result.source != "person" or not same_categories(typed.categories, result.categories):
        return False
    try:
        tones = changed_tones(*typed.tones or ("", ""), result.categories)
    except Invalid:
        return False
    given = {(category_key(name), tone) for name, tone in (result.tones or {}).items()}
    return all((category_key(name), tone) in given for name, tone in tones.items())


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


def _note_unopened(summary: SortSummary, names: Sequence[str]) -> None:
    listed = {problem.file for problem in summary.problems}
    reason = "The file could not be opened, and was left out."
    summary.problems += [Problem(0, reason, name) for name in names if name not in listed]
