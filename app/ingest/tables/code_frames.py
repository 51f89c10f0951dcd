"""Reads a code frame: a table that lists categories, with their definitions and groups, and no texts."""

from typing import NamedTuple

from ...errors import Invalid, TooLarge
from ...records import limits
from ...records.documents import Document, category_key
from ...records.groups import in_group
from ...records.imports import Problem, ReadOptions, cell_text
from ..batches import Batch
from .layout.frame_names import CODES, DEFINITIONS, DESCRIPTIONS, GROUPS
from .layout.lookup import column_key
from .layout.plans import asked_columns, profiles_of
from .layout.profiles import Profile
from .table import Row, Table, is_blank


class CodeFrame(NamedTuple):
    name: Profile
    group: Profile | None
    definition: Profile | None

    def batch(self, table: Table) -> Batch:
        """Each category is a document, with its definition as the text."""
        rows = _rows(table)
        batch, seen = Batch([], [], [], [], 1.0), dict[str, tuple[int, str]]()
        for number, group in zip(rows, self.groups([*rows.values()]), strict=True):
            own, definition = (_cell(rows[number], each) for each in (self.name, self.definition))
            name = in_group(group, own) if own else ""
            earlier, defined = seen.setdefault(category_key(name), (number, definition))
            if not name:
                if definition and not _cell(rows[number], self.group):
                    batch.problems.append(Problem(number, "The definition has no name beside it."))
            elif definition != defined:
                batch.problems.append(
                    Problem(number, f"“{name[:200]}” has another definition in row {earlier}.")
                )
            elif earlier == number:
                batch.documents.append(Document(definition, (name,)))
                batch.rows.append(number)
        batch.cells = [rows[number] for number in batch.rows]
        return batch

    def groups(self, rows: list[Row]) -> list[str]:
        """Groups that are each named once, from the first row on, hold downwards, as in merged cells."""
        groups = [_cell(row, self.group) for row in rows]
        named = [*filter(None, groups)]
        if named and groups[0] and len(set(named)) == len(named):
            for at in range(1, len(groups)):
                groups[at] = groups[at] or groups[at - 1]
        return groups


def find_code_frame(file: str, table: Table, options: ReadOptions) -> CodeFrame | None:
    """Unasked, a table is one only if its header says so and no category comes twice."""
    said = options.text_columns or options.category_columns is not None or options.category is not None
    if options.code_frame is False or (not options.code_frame and (said or not table.sample.complete)):
        return None
    columns = profiles_of(table, table.sample)
    if options.code_frame:
        return _as_asked(file, columns, options)
    definition = _named(columns, DEFINITIONS)
    description = definition or _named(columns, DESCRIPTIONS)
    levels = _levels(columns, beside_definition=bool(definition))
    if not description or not levels:
        return None
    frame = _frame(levels, description)
    names = [each for each in zip(frame.groups(table.sample.rows), frame.name.texts, strict=True) if each[1]]
    if len(names) < 2 or len(set(names)) < len(names):
        return None
    numbering = [each for each in columns[: frame.name.index] if each.is_code]
    others = [each for each in columns if each.values and each not in (*frame, *numbering)]
    return frame if definition or (frame.name.index < description.index and not others) else None


def _as_asked(file: str, columns: list[Profile], options: ReadOptions) -> CodeFrame:
    levels = asked_columns(file, columns, options.category_columns or None) or []
    definitions = asked_columns(file, columns, options.text_columns) or []
    if len(levels) > 2 or len(definitions) > 1:
        raise Invalid("A code frame has a column of names, and at most one each of groups and definitions.")
    free = [each for each in columns if each.values and each not in (*levels, *definitions)]
    definition = next(iter(definitions), None) or _named(free, DEFINITIONS) or _named(free, DESCRIPTIONS)
    free = [each for each in free if each is not definition]
    levels = levels or _levels(free, beside_definition=True)
    if not levels:  # the header does not help, or there is none
        free = [each for each in free if not each.is_number] or free
        if not definition and len(free) > 1 and (longest := max(free, key=lambda it: it.length)).words > 2:
            definition = longest
        levels = [each for each in free if each is not definition][:2]
    if not levels:
        raise Invalid(f"{file} has no column with names of categories. Say which column holds them.")
    return _frame(levels, definition)


def _levels(columns: list[Profile], *, beside_definition: bool) -> list[Profile]:
    """The columns of names and of groups. Codes such as “101” or “A1” serve only if there are no words."""
    known = CODES | GROUPS | frozenset(["name"] if beside_definition else [])
    found = [
        each
        for each in columns
        if each.values and (column_key(each.name) in known or each.meaning.role == "category")
        if column_key(each.name) not in DEFINITIONS | DESCRIPTIONS
    ]
    return ([each for each in found if not each.is_code] or (found[:1] if beside_definition else []))[-2:]


def _frame(levels: list[Profile], definition: Profile | None) -> CodeFrame:
    """Of two columns, the one with fewer different values holds the groups. The first does, if they tie."""
    *groups, name = sorted(levels, key=lambda it: (len(it.counts), column_key(it.name) not in GROUPS))
    return CodeFrame(name, next(iter(groups), None), definition)


def _named(columns: list[Profile], keys: frozenset[str]) -> Profile | None:
    return next((each for each in columns if each.named and column_key(each.name) in keys), None)


def _rows(table: Table) -> dict[int, Row]:
    rows: dict[int, Row] = {}
    for chunk in table.start if table.start[-1].last else table.chunks():
        for number, row in zip(chunk.numbers, chunk.rows, strict=True):
            if not all(map(is_blank, row[len(table.columns) :])):
                raise Invalid(
                    f"Row {number} has more cells than there are columns. Put quotes around its texts."
                )
            if not all(map(is_blank, row)):
                rows[number] = row
        if len(rows) > 2 * limits.CATEGORIES:
            raise TooLarge(f"A code frame can have at most {limits.CATEGORIES:,} categories.")
    return rows


def _cell(row: Row, column: Profile | None) -> str:
    return cell_text(row[column.index]).strip() if column else ""
