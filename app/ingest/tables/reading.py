"""Makes documents of a table's rows, a column at a time."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import chain, compress
from typing import Any

import msgspec

from ...errors import Unreadable
from ...records import limits
from ...records.documents import Details, Document, Tokens, category_key, details_of
from ...records.fields import fields_of
from ...records.groups import JOINT, in_group
from ...records.imports import DETAILS_KEY, FORMULA_START, Layout, Problem, ReadOptions, cell_text
from ...records.results import Correction
from ...records.sorted_files import Placement
from ..batches import Batch, Purpose, Reading, fault_of
from ..blocks import too_many_rows
from ..documents.html import html_text, without_markup
from ..sources import Source
from .answers import correction_of, is_corrected
from .code_frames import find_code_frame
from .footers import Footer, filled_cells, stated_table, with_footers
from .layout.categories import FLAGS, listed_names
from .layout.plans import Plan, plan_table
from .layout.profiles import Profile
from .table import Chunk, Row, Table, is_blank
from .tones import add_tones

_ESCAPED = re.compile(f"'{FORMULA_START}")
_TEXT_JOINT = "\n\n"
Names = tuple[str, ...]


class TableReading(Reading):
    def __init__(
        self,
        source: Source,
        table: Table,
        options: ReadOptions,
        purpose: Purpose,
        remembered: ReadOptions | None,
    ) -> None:
        self.source, self.name, self.manifest = source, source.name, table.manifest
        self._table, self._purpose = table, purpose
        self._every_row = purpose == "sort" or (options.every_row and table.manifest is None)
        if table.manifest is not None:  # a classifier is whole, whatever was said of files like it
            options = ReadOptions(multi_label=options.multi_label)
        self._plan = plan = plan_table(source.name, table, options, purpose, remembered)
        self.answers, self.signature = plan.answers, plan.signature
        self._given = listed_names([options.category if purpose == "teach" else None])
        sampled = self._categories([column.cells for column in plan.categories], count=0)
        self.layout = Layout(
            format=table.format,
            sheets=[],
            sheet=None,
            header=table.named,
            columns=table.columns,
            text_columns=[column.name for column in plan.text],
            category_columns=[column.name for column in plan.categories],
            field_columns=[column.name for column in plan.fields.values()],
            field_names=list(plan.fields),
            missing_fields=plan.missing_fields,
            multi_label=bool(options.multi_label) or any(len(names) > 1 for names in sampled),
            grouped=plan.grouped,
            doubts=plan.doubts,
            separator=table.separator or None,
            paths=table.paths,
            corrections=plan.corrections,
            whole_classifier=table.manifest is not None,
        )
        may_be_frame = purpose == "teach" and table.manifest is None and not plan.was_sorted
        self._frame = find_code_frame(source.name, table, options) if may_be_frame else None
        if frame := self._frame:
            self.layout = Layout(
                format=table.format,
                sheets=[],
                sheet=None,
                header=table.named,
                columns=table.columns,
                text_columns=[frame.definition.name] if frame.definition else [],
                category_columns=[each.name for each in (frame.group, frame.name) if each],
                multi_label=False,
                grouped=frame.group is not None,
                doubts={},
                code_frame=True,
            )

    @property
    def was_sorted(self) -> bool:
        """By any classifier."""
        return self._plan.was_sorted

    @property
    def is_own(self) -> bool:
        """Whether the classifier that reads it has sorted it."""
        return self._plan.is_own

    @property
    def lists_examples(self) -> bool:
        """Whether the rows are plainly texts to learn from, and not the lines of an invoice or a form."""
        plan = self._plan
        named = [column for column in plan.categories if column.meaning.role == "category"]
        nothing_else = len(plan.text) + len(named) == len(self._table.columns)
        return nothing_else or plan.text[-1].meaning == ("text", 3) or bool(self._table.text_columns)

    @property
    def is_lookup(self) -> bool:
        """Whether the best that it has for a text is a name or code that differs in every row."""
        text = self._plan.text[-1]
        return text.meaning.role not in ("text", "title") and text.words < 3 and text.repetition < 0.1

    @property
    def placement(self) -> Placement:
        """That of a workbook costs a pass over its rows."""
        table, plan = self._table, self._plan
        ends = (chunk.numbers[-1] for chunk, _ in self._chunks() if chunk.rows)
        bottom = max(ends, default=None) if table.format == "xlsx" else None
        own = range(plan.own[0], plan.own[-1] + 1) if plan.own else None
        return msgspec.structs.replace(table.placement, bottom=bottom, text=plan.text[-1].index, own=own)

    def batches(self) -> Iterator[Batch]:
        table, count = self._table, 0
        if self._frame:
            yield self._frame.batch(table)
            return
        for chunk, footer in self._chunks():
            count += len(chunk.rows) + len(footer)
            if count > limits.ROWS:
                raise too_many_rows(self.name)
            chunk = self._mended(chunk) if table.separator else chunk
            chunk = self._corrected(chunk) if self._plan.corrections and not self._every_row else chunk
            batch = replace(self._batch(chunk), corrections=self._corrections(chunk), garbled=chunk.garbled)
            batch.footer = [row for _, row in footer]
            batch.left_out = [number for number, row in footer if filled_cells(row, self._own)]
            yield batch

    def _chunks(self) -> Iterator[tuple[Chunk, Footer]]:
        table, text = self._table, self._plan.text[-1].index
        chunks = table.start if table.start[-1].last else table.chunks()
        if not table.header or self._plan.exported:
            return ((chunk, []) for chunk in chunks)
        return with_footers(
            chunks, self._own, stated_table(table, text), has_neighbours=self._plan.own is not None
        )

    @cached_property
    def _own(self) -> list[int]:
        """The positions of the person's own columns in the table."""
        span = self._plan.own or range(len(self._table.columns))
        return [index for index in span if index not in self.answers.values()]

    def _corrections(self, chunk: Chunk) -> dict[int, Correction]:
        if not self.answers or (self._purpose == "teach" and not self._plan.corrections):
            return {}
        found = (correction_of(row, self._plan.answers) for row in chunk.rows)
        return {number: each for number, each in zip(chunk.numbers, found, strict=True) if each}

    def _corrected(self, chunk: Chunk) -> Chunk:
        kept = [is_corrected(row, self._plan.answers) for row in chunk.rows]
        numbers, rows = list(compress(chunk.numbers, kept)), list(compress(chunk.rows, kept))
        garbled = sorted({*chunk.garbled} & {*numbers})
        return Chunk(numbers, rows, chunk.progress, chunk.last, chunk.faults, garbled)

    def _batch(self, chunk: Chunk) -> Batch:
        plan = self._plan
        texts = self._texts(chunk)
        categories = self._categories([chunk.column(column.index) for column in plan.categories], len(texts))
        if plan.corrections:  # Sortwell's own guesses are no labels
            taught = (is_corrected(row, plan.answers) for row in chunk.rows)
            categories = [
                names if is_taught else () for names, is_taught in zip(categories, taught, strict=True)
            ]
        documents = list(map(Document, texts, categories))
        if plan.id:
            for document, cell in zip(documents, chunk.column(plan.id.index), strict=True):
                document.id = cell_text(cell).strip() or None
        if plan.fields:
            values = zip(*(chunk.column(column.index) for column in plan.fields.values()), strict=True)
            for document, row in zip(documents, values, strict=True):
                document.fields = fields_of(dict(zip(plan.fields, row, strict=True)))
        if plan.repeats:
            for document, cell in zip(documents, chunk.column(plan.repeats.index), strict=True):
                document.repeats = _repeats(cell)
        if any(tokens := chunk.field("tokens")):
            for document, cell in zip(documents, tokens, strict=True):
                document.tokens = _tokens(cell)
        for document in compress(documents, (cell is True for cell in chunk.field("none"))):
            document.none = not document.categories
        if self._purpose == "teach":
            chunk.faults |= add_tones(documents, chunk, plan)
        if self.manifest is not None and any(details := chunk.field(DETAILS_KEY)):
            documents = list(map(_with_details, documents, details))

        batch = Batch(documents, list(chunk.numbers), [], chunk.rows, chunk.progress)
        # These checks run at C speed over the whole chunk, and nearly always spare it those of each row.
        sound = not (chunk.faults or plan.id) and max(map(len, texts), default=0) <= limits.TEXT_CHARACTERS
        if sound and self._purpose == "teach":
            longest_name = max(map(len, chain.from_iterable(set(categories))), default=0)
            sound = all(texts) and not any(map(str.isspace, texts)) and longest_name <= limits.NAME_CHARACTERS
        return batch if sound else self._checked(batch, chunk)

    def _checked(self, batch: Batch, chunk: Chunk) -> Batch:
        faults = [
            chunk.faults.get(number) or fault_of(document)
            for number, document in zip(batch.rows, batch.documents, strict=True)
        ]
        if self._every_row:
            for at, (document, fault) in enumerate(zip(batch.documents, faults, strict=True)):
                if fault and (document.text.strip() or batch.rows[at] in chunk.faults):
                    batch.unreadable[at] = fault
                document.text = "" if fault else document.text
            return batch
        kept = [position for position, fault in enumerate(faults) if not fault]
        return Batch(
            [batch.documents[position] for position in kept],
            [batch.rows[position] for position in kept],
            [
                Problem(batch.rows[at], fault)
                for at, fault in enumerate(faults)
                if fault and not chunk.is_gap(at)
            ],
            _Chosen(chunk.rows, kept),
            batch.progress,
        )

    def _texts(self, chunk: Chunk) -> list[str]:
        columns = [_strings(chunk.column(column.index)) for column in self._plan.text]
        if self._plan.spill:
            rests = [_strings(chunk.column(column.index)) for column in self._plan.spill]
            joint = self._table.separator or ""
            columns[-1] = [joint.join(filter(None, parts)) for parts in zip(columns[-1], *rests, strict=True)]
        if not self._plan.verbatim:
            columns = list(map(_without_html, self._plan.text, columns))
        if len(columns) == 1:
            return columns[0]
        return [_TEXT_JOINT.join(filter(str.strip, parts)) for parts in zip(*columns, strict=True)]

    def _categories(self, columns: list[list[Any]], count: int) -> list[Names]:
        if not columns:
            return [self._given] * count
        if self._plan.flags:
            names = [column.name for column in self._plan.categories]
            marks = [[_is_marked(text) for text in _strings(cells)] for cells in columns]
            return [tuple(compress(names, row)) for row in zip(*marks, strict=True)]
        if self._plan.grouped:
            whole = replace(self._plan, separators="")
            fronts = zip(*(_names(cells, whole) for cells in columns[:-1]), strict=True)
            return list(map(_in_groups, fronts, _names(columns[-1], self._plan)))
        named = [_names(cells, self._plan) for cells in columns]
        if len(named) == 1:
            return named[0]
        return [tuple(dict.fromkeys(chain(*row))) for row in zip(*named, strict=True)]

    def _mended(self, chunk: Chunk) -> Chunk:
        """Undoes an export's escapes, and deals with rows that repeat the header or have cells to spare."""
        rows, faults, width = list(chunk.rows), {}, len(self._table.columns)
        if (self._plan.exported or self.was_sorted) and self._table.format not in ("xlsx", "xls", "ods"):
            rows = [[_unescaped(cell) for cell in row] for row in rows]
        if not self._plan.exported and self._purpose == "teach" and self._table.header in rows:
            repeats = (
                number for number, row in zip(chunk.numbers, rows, strict=True) if row == self._table.header
            )
            faults = dict.fromkeys(repeats, "The row repeats the column names.")
        if max(map(len, rows), default=0) > width:
            for position, row in enumerate(rows):
                if len(row) > width:
                    if mended := self._with_whole_text(row):
                        rows[position] = mended
                    elif self._purpose == "teach":
                        faults[chunk.numbers[position]] = (
                            f"The row has {len(row)} cells, but there are {width} columns. "
                            f"Put quotes around a text that holds “{self._table.separator}”."
                        )
        return replace(chunk, rows=rows, faults=faults)

    def _with_whole_text(self, row: Row) -> Row | None:
        """The row with its spare cells given back to the text, if that is clearly where they came from."""
        first = (self._plan.spill or self._plan.text)[-1].index
        end = first + len(row) - len(self._table.columns) + 1
        parts = [cell_text(cell) for cell in row[first:end]]
        mended = [*row[:first], (self._table.separator or "").join(parts), *row[end:]]
        later = [mended[column.index] for column in self._plan.categories if column.index > first]
        known = later and all(category_key(cell_text(cell)) in self._known_categories for cell in later)
        return mended if end == len(row) or known or all(part.startswith(" ") for part in parts[1:]) else None

    @cached_property
    def _known_categories(self) -> set[str]:
        return {category_key(value) for column in self._plan.categories for value in column.values}


class _Chosen(Sequence[Row]):
    """Some of the rows, which are not made until they are looked at."""

    def __init__(self, rows: Sequence[Row], positions: list[int]) -> None:
        self._rows, self._positions = rows, positions

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [self._rows[position] for position in self._positions[at]]
        return self._rows[self._positions[at]]


def _strings(cells: list[Any]) -> list[str]:
    if set(map(type, cells)) == {str}:
        return cells
    return [" ".join(map(cell_text, cell)) if isinstance(cell, list) else cell_text(cell) for cell in cells]


def _without_html(column: Profile, texts: list[str]) -> list[str]:
    return list(map(html_text if column.name.casefold() == "html" else without_markup, texts))


def _names(cells: list[Any], plan: Plan) -> list[Names]:
    """Few cells differ, so each is read once. Only strings are remembered, as 1, 1.0 and true are one key."""
    kinds = set(map(type, cells))
    read = partial(listed_names, separators=plan.separators, not_names=plan.not_names, whole=plan.whole_names)
    if kinds <= {str, type(None)}:
        names = {cell: read(cell) for cell in set(cells)}
        return list(map(names.__getitem__, cells))
    if kinds == {list} and set(map(type, chain.from_iterable(cells))) <= {str}:
        lists = list(map(tuple, cells))
        names = {items: listed_names(list(items)) for items in set(lists)}
        return list(map(names.__getitem__, lists))
    return list(map(read, cells))


def _in_groups(fronts: Sequence[Names], names: Names) -> Names:
    group = JOINT.join(chain(*fronts))
    return tuple(filter(None, (in_group(group, name) for name in names or ("",))))


def _is_marked(text: str) -> bool:
    return FLAGS.get(text.strip().casefold(), not is_blank(text))


def _unescaped(cell: Any) -> Any:
    return cell[1:] if isinstance(cell, str) and _ESCAPED.match(cell) else cell


def _with_details(document: Document, cell: Any) -> Document:
    try:
        return msgspec.structs.replace(document, **details_of(msgspec.convert(cell or {}, Details)))
    except msgspec.ValidationError as error:
        raise Unreadable(f"The exported classifier is damaged: {error}. Export it again.") from None


def _repeats(cell: Any) -> int:
    written = cell_text(cell).removesuffix(".0")
    return max(int(written), 1) if written.isdecimal() and len(written) < 10 else 1


def _tokens(cell: Any) -> Tokens | None:
    """SortDC's ready-made counts. Any other field of that name is none of Sortwell's business."""
    try:
        tokens = msgspec.convert(cell, Tokens) if isinstance(cell, dict) else {}
    except msgspec.ValidationError:
        return None
    return {token: count for token, count in tokens.items() if count > 0} or None
