"""Settles how a table is read: by what the person said, then by what was remembered, then by its content."""

from collections.abc import Sequence
from dataclasses import dataclass

from ....errors import Invalid
from ....records.documents import category_key
from ....records.fields import check_field_count
from ....records.imports import EXPORT_ID_COLUMN, EXPORT_REPEATS_COLUMN, EXPORT_TONES_COLUMN, ReadOptions
from ....records.sorted_files import Signature
from ...batches import Purpose
from ..answers import AddedColumns, Sorting, lists_several, own_sorting, signature_of, sortings_of
from ..table import SampledRows, Table, is_blank
from .categories import FORMULA_ERRORS, SEPARATORS, Splitting
from .columns import Choice, choose_categories, choose_text, is_settled, with_repeats
from .fields import chosen_fields, declared_fields, followed_fields, is_json_export, nested_fields
from .lookup import column_key, find_columns
from .neighbours import own_columns
from .nesting import nested_columns
from .profiles import Profile

_LISTED_COLUMNS = 30


@dataclass(frozen=True)
class Plan:
    text: list[Profile]
    spill: list[Profile]  # nameless columns that hold the rest of a text
    own: list[int] | None  # the table's columns, if a note or another list stands beside them
    categories: list[Profile]
    flags: bool  # whether each category column stands for one category
    grouped: bool  # whether the first category column holds the groups
    separators: str
    whole_names: tuple[str, ...]  # categories that have a separator in their name
    not_names: frozenset[str]  # what a category's cell may hold and still count as blank
    fields: dict[str, Profile]  # by the field's name
    missing_fields: list[str]
    repeats: Profile | None
    tones: Profile | None
    id: Profile | None
    exported: bool  # whether Sortwell wrote this sheet
    verbatim: bool  # whether its texts are stored ones, in which markup must stay
    doubts: dict[str, str]
    answers: AddedColumns  # the columns that an earlier sorting added
    corrections: bool  # whether the categories are taken from those
    was_sorted: bool  # by any classifier
    is_own: bool  # whether this classifier is among them
    signature: Signature


def plan_table(
    name: str, table: Table, options: ReadOptions, purpose: Purpose, remembered: ReadOptions | None
) -> Plan:
    columns = profiles_of(table, table.sample)
    remembered = remembered or ReadOptions()
    text = asked_columns(name, columns, options.text_columns or None)
    categories = asked_columns(name, columns, options.category_columns)
    ids = asked_columns(name, columns, (options.id_column,) if options.id_column else None)
    if table.manifest is not None:
        ids, text = find_columns(columns, ["id"]), find_columns(columns, ["text"])
        categories = find_columns(columns, ["categories"]) or find_columns(columns, ["category"])
    if text and categories and (both := [column.name for column in text if column in categories]):
        raise Invalid(f"The column “{both[0]}” cannot be both the text and the category. Choose another.")
    repeats = find_columns(columns, [EXPORT_REPEATS_COLUMN])
    tones = find_columns(columns, [EXPORT_TONES_COLUMN]) or [c for c in columns if _is_api_tones(table, c)]
    nested = nested_fields(table, columns)
    declared = declared_fields(table, columns, nested)
    # A file to be sorted may lack a field, however that was named.
    chosen = asked_columns(name, columns, options.field_columns) if purpose == "teach" else None
    if both := [column.name for column in chosen or () if column in (*(text or ()), *(categories or ()))]:
        raise Invalid(f"The column “{both[0]}” cannot be a field and the text or category too. Choose one.")
    followed = options.field_columns if options.field_columns is not None else remembered.field_columns
    named_fields = {} if chosen else followed_fields(columns, nested, followed or ())
    aside = [*(chosen or ()), *nested.values(), *declared.values(), *named_fields.values(), *(repeats or ())]
    aside += tones
    if purpose == "sort" or options.category is not None:
        categories = []
    doubts: dict[str, str] = {}
    sortings = sortings_of(table)
    sorting = own = own_sorting(sortings, remembered)
    if purpose == "teach" and sortings:
        sorting = _taught_sorting(sortings, own, categories, remembered)
        if categories is None and not own and (doubt := _sorting_doubt(name, columns, sortings, remembered)):
            doubts["category_columns"] = doubt
    answers = sorting.answers if sorting else {}
    added = [columns[index] for each in sortings for index in each.answers.values()]
    answered = [columns[answers["category"]]] if answers else None
    categories = answered if categories is None else categories
    corrections = bool(answered) and categories == answered
    text = text or find_columns([c for c in columns if c not in (categories or [])], table.text_columns)
    if categories is None and table.category_columns == []:
        categories = []
    if categories is None and (stated := find_columns(columns, table.category_columns)):
        categories = stated[:1]
        if len(stated) > 1:
            doubts["category_columns"] = _category_doubt(name, stated, guessed=True)
        elif table.category_doubt:
            doubts["category_columns"] = table.category_doubt

    inside = own_columns(table, columns, text, added)
    aside += set(columns).difference(inside)
    exported = table.columns[0] == EXPORT_ID_COLUMN and table.separator is not None
    multi_label = options.multi_label
    # Made-up names such as "Column 2" say nothing about next week's file.
    if table.named and not exported:
        text = text or find_columns(
            [c for c in inside if c not in (categories or [])], remembered.text_columns
        )
        if categories is None:
            categories = _as_last_time([c for c in inside if c not in (text or [])], remembered)
            if categories and multi_label is None and categories[0].splitting.unclear:
                multi_label = remembered.multi_label

    if not text:
        taken = [*(categories or []), *(ids or []), *added, *aside]
        choice = choose_text([c for c in inside if c not in taken] or inside, inside, categories or [])
        text = choice.columns
        if choice.rivals:
            doubts["text_columns"] = f"The text in {name} could be in {_either(choice.rivals)}. Say which."
    spill = _spill(table, inside, text[-1])
    if categories is None:
        choice = _guess_categories(table, columns, text, [*spill, *(ids or []), *aside])
        if options.every_row and not _may_be_labels(choice, remembered):
            choice = Choice([])
        categories = choice.columns
        if choice.rivals:
            doubts["category_columns"] = _category_doubt(name, choice.rivals, guessed=bool(categories))

    flags = len(categories) > 1 and all(column.is_flag or not column.values for column in categories)
    levels = [] if flags else nested_columns(categories, options.grouped, remembered)
    categories = levels or categories
    splitting = _splitting(table, levels[-1:] or categories, multi_label, exported)
    if corrections:
        single = remembered.single_label and "to_check" not in answers
        several = not single if options.multi_label is None else options.multi_label
        splitting = _of_corrections(categories[0], splitting) if several else Splitting()
    known = remembered.known_categories if corrections else ()
    if splitting.unclear:
        doubts["multi_label"] = (
            f"In {name}, “{splitting.unclear}” could be one category or several. Say which."
        )
    spill = [column for column in spill if column not in categories]
    as_typed = exported or any(_is_api_category(table, column) for column in categories)
    fields = declared | named_fields if chosen is None else chosen_fields(chosen, nested, remembered)
    fields = {key: column for key, column in fields.items() if column not in (*text, *categories)}
    check_field_count(len(fields))
    present = set(map(column_key, fields))
    return Plan(
        fields={} if table.manifest is not None else fields,
        missing_fields=[] if chosen else [each for each in followed or () if column_key(each) not in present],
        repeats=repeats[0] if repeats else None,
        tones=tones[0] if tones else None,
        text=text,
        spill=spill,
        own=None if inside is columns else [column.index for column in inside],
        categories=categories,
        flags=flags,
        grouped=bool(levels),
        separators=splitting.separators,
        whole_names=tuple(name for name in known if any(mark in name for mark in splitting.separators)),
        not_names=frozenset() if as_typed else FORMULA_ERRORS,
        id=ids[0] if ids else None,
        exported=exported,
        verbatim=exported or table.manifest is not None or is_json_export(table, columns),
        doubts=doubts,
        answers=answers,
        corrections=corrections,
        was_sorted=bool(sortings),
        is_own=own is not None,
        signature=signature_of(sortings, remembered),
    )


def _taught_sorting(
    sortings: list[Sorting], own: Sorting | None, asked: list[Profile] | None, remembered: ReadOptions
) -> Sorting:
    """Whichever classifier's columns are taught, their guesses are not."""
    named = [each for each in sortings if [each.answers["category"]] == [c.index for c in asked or ()]]
    fitting = [each for each in sortings if each.fits(remembered.known_categories)]
    return named[0] if named else own or (fitting or sortings)[0]


def _sorting_doubt(
    file: str, columns: list[Profile], sortings: list[Sorting], remembered: ReadOptions
) -> str | None:
    """A new classifier, or a copy of the one that sorted the file, needs no asking."""
    known = remembered.known_categories
    if sum(not known or not each.classifier or each.fits(known) for each in sortings) == 1:
        return None
    candidates = [columns[each.answers["category"]] for each in sortings]
    return (
        f"{file} was not sorted by this classifier. "
        f"To teach it the corrections all the same, name their column: {_either(candidates)}."
    )


def _category_doubt(file: str, candidates: Sequence[Profile], guessed: bool) -> str:
    if guessed:
        return f"The categories in {file} could be in {_either(candidates)}. Say which."
    return (
        f"No column of {file} clearly holds categories. They could be in {_either(candidates)}. "
        "Name the column, or say that there is none."
    )


def _is_api_category(table: Table, column: Profile) -> bool:
    """In the API's own shape, `category` is one name whatever it holds."""
    return table.separator is None and column.name == "category"


def _is_api_none(table: Table, column: Profile) -> bool:
    return table.separator is None and column.name == "none"


def _is_api_tones(table: Table, column: Profile) -> bool:
    return table.separator is None and column.name == "tones" and dict in map(type, column.cells)


def _as_last_time(columns: list[Profile], remembered: ReadOptions) -> list[Profile] | None:
    """The remembered category columns, unless they are empty. New columns of their kind join them."""
    found = find_columns(columns, remembered.category_columns)
    if not found or not any(column.values for column in found):
        return None
    if len(found) > 1 and all(column.is_flag or not column.values for column in found):
        return [c for c in columns if c in found or (c.is_flag and c.name not in remembered.other_columns)]
    return with_repeats(found, [column for column in columns if column.name not in remembered.other_columns])


def profiles_of(table: Table, sample: SampledRows) -> list[Profile]:
    return [
        Profile(index, name, _has_name(table, index), [row[index] for row in sample.rows])
        for index, name in enumerate(table.columns)
    ]


def _has_name(table: Table, index: int) -> bool:
    return table.named and not (table.header and is_blank(table.header[index]))


def asked_columns(file: str, columns: list[Profile], names: Sequence[str] | None) -> list[Profile] | None:
    if names is None:
        return None
    asked: list[Profile] = []
    for name in names:
        by_position = [column for column in columns if str(column.index + 1) == name.strip()]
        found = find_columns(columns, [name]) or by_position
        if not found:
            raise Invalid(
                f"{file} has no column “{name}”. Choose {_either(columns)}.",
                columns=[column.name for column in columns],
            )
        asked += found
    return list(dict.fromkeys(asked))


def _spill(table: Table, columns: list[Profile], text: Profile) -> list[Profile]:
    """A nameless column that is mostly filled, or that repeats itself, may hold categories instead."""
    after = [column for column in columns if column.index > text.index] if table.header else []
    if not after or any(column.named or len(column.values) >= len(column.cells) / 2 for column in after):
        return []
    continues = any(isinstance(cell, str) and cell.startswith(" ") for cell in after[0].cells)
    return after if continues or after[0].repetition < 0.5 else []


def _guess_categories(
    table: Table, columns: list[Profile], text: list[Profile], taken: list[Profile]
) -> Choice:
    free = [column for column in columns if column not in (*text, *taken) and not _is_api_none(table, column)]
    choice = choose_categories(free, columns, text)
    if table.sample.complete or is_settled(choice, free):
        return choice
    wide = profiles_of(table, table.wide_sample())
    return choose_categories([wide[c.index] for c in free], wide, [wide[c.index] for c in text])


def _may_be_labels(choice: Choice, remembered: ReadOptions) -> bool:
    """A kept file needs no categories, so a mere guess must not give a classifier new ones."""
    known = set(map(category_key, remembered.known_categories))
    return any(
        not known
        or column.meaning.role == "category"
        or known & set(map(category_key, [column.name, *column.values]))
        for column in (choice.columns and (*choice.columns, *choice.rivals))
    )


def _splitting(
    table: Table, categories: list[Profile], multi_label: bool | None, exported: bool
) -> Splitting:
    if len(categories) != 1 or multi_label is False:
        return Splitting(SEPARATORS if multi_label else "")
    column = categories[0]
    if exported:
        return Splitting("|" if column.name == "categories" else "")
    if multi_label:
        present = (mark for mark in SEPARATORS if any(mark in value for value in column.values))
        return Splitting(column.splitting.separators or next(present, SEPARATORS))
    return Splitting() if _is_api_category(table, column) else column.splitting


def _of_corrections(column: Profile, found: Splitting) -> Splitting:
    """Names are parted as Sortwell writes them, unless the person has clearly used another mark."""
    return found if found.separators and not lists_several(column.cells) else Splitting("|")


def _either(columns: Sequence[Profile]) -> str:
    names = [f"“{column.name}”" for column in columns[:_LISTED_COLUMNS]]
    if len(columns) > _LISTED_COLUMNS:
        names.append(f"one of {len(columns) - _LISTED_COLUMNS:,} more")
    return " or ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
