"""Reads category names out of cells: one name, a list, or names with a separator between them."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence, Set
from typing import Any, NamedTuple

import msgspec

from ....records.imports import cell_text
from .names import is_plural

# What the cells of a column that stands for one category may say.
FLAGS = dict.fromkeys(["1", "1.0", "true", "yes", "y", "x", "✓", "✔", "ja", "oui", "wahr", "vrai"], True)
FLAGS |= dict.fromkeys(["0", "0.0", "false", "no", "n", "nein", "non", "falsch", "faux"], False)
SEPARATORS = "|;,\n，、；"
# The keys under which a JSON object gives a category's name. SortDC's is `id`.
NAME_KEYS = ("name", "label", "title", "value", "id")
_HASH = r"(?<=\S)#(?=[^#\s])"  # doccano's separator, but not the end of "C#"
_LIST_CHARACTERS = 20_000
# What a spreadsheet shows where the formula that looks up the category has failed.
FORMULA_ERRORS = frozenset({"#N/A", "#NV", "#REF!", "#VALUE!", "#NAME?", "#DIV/0!", "#NUM!", "#NULL!"})


class Splitting(NamedTuple):
    separators: str = ""
    unclear: str | None = None  # a cell that may hold one category or several


def listed_names(
    cell: Any, separators: str = "", not_names: Set[str] = FORMULA_ERRORS, whole: Sequence[str] = ()
) -> tuple[str, ...]:
    """`not_names` are left out of a plain cell. No formula writes a list, so there they are names."""
    if isinstance(cell, str):
        if (written := _written_value(cell.strip())) is not None:
            return _names(map(_name, _items(written)))
        names = _names(_parted(cell, separators, whole) if separators else [cell])
        return tuple(name for name in names if name not in not_names)
    return _names(map(_name, _items(cell)))


def is_choice(value: Any) -> bool:
    """Whether this maps each category to 0 or 1, as spaCy's `cats` do."""
    if not isinstance(value, dict) or (len(value) == 1 and value.keys() <= {*NAME_KEYS}):
        return False
    return all(isinstance(mark, int | float) and 0 <= mark <= 1 for mark in value.values())


def find_splitting(column: str, cells: list[Any]) -> Splitting:
    """A separator parts categories if the parts also occur alone or in other company."""
    values = sorted(
        {cell.strip() for cell in cells if isinstance(cell, str) and not cell.lstrip().startswith(("[", "{"))}
        - {""}
    )
    plural = is_plural(column)
    separators = "".join(mark for mark in SEPARATORS + "#" if any(mark in value for value in values))
    # Where names are parted by a rarer mark, their commas are their own.
    for marks in (*separators, *([" "] if plural else [])):
        lists = {value: [name.casefold() for name in listed_names(value, marks)] for value in values}
        compounds = {value: names for value, names in lists.items() if len(names) > 1}
        if not compounds:
            continue
        company = Counter(name for names in {frozenset(names) for names in lists.values()} for name in names)
        if marks == " ":  # most names with a space are one name, so there must be many combinations
            return Splitting(marks if len(values) > 1.2 * len(company) + 2 else "")
        parts = [name for names in compounds.values() for name in names]
        shared = sum(company[name] > 1 for name in parts) / len(parts)
        if marks == "#":  # names such as "Order#" have one of their own, so the parts must prove it
            if shared >= 0.5:
                return Splitting(marks)
            continue
        varied = len({len(names) for names in lists.values()}) > 1
        if (plural and (shared > 0 or marks in "|;")) or (shared >= 0.7 and varied):
            return Splitting(marks)
        if plural or shared >= 0.5:
            return Splitting(marks if plural or (varied and marks != ",") else "", next(iter(compounds)))
    return Splitting()


def _parted(cell: str, separators: str, whole: Sequence[str]) -> list[str]:
    """The names in `whole` keep the separators that they have."""
    marks = re.escape(separators)
    if not whole:
        return re.split(_HASH if separators == "#" else f"[{marks}]", cell)
    names = "|".join(map(re.escape, sorted(whole, key=len, reverse=True)))
    return re.findall(rf"\s*(?:{names})\s*(?![^{marks}])|[^{marks}]+", cell, re.IGNORECASE)


def _items(value: Any) -> list[Any]:
    """The categories in a list, or in one of the objects that annotation tools put around them."""
    match value:
        case {"choices": list(items)}:
            return items
        case {"taxonomy": list(paths)} | [{"taxonomy": list(paths)}]:
            return [" / ".join(map(_name, path)) if isinstance(path, list) else path for path in paths]
        case {"cats": marks} | marks if is_choice(marks):
            return [name for name, mark in marks.items() if mark >= 0.5]
    return value if isinstance(value, list) else [value]


def _written_value(text: str) -> Any:
    """A list or object as JSON or Python spells it, which is how pandas saves one in a cell."""
    if text[:1] + text[-1:] not in ("[]", "{}") or len(text) > _LIST_CHARACTERS:
        return None
    try:
        return msgspec.json.decode(text)
    except (msgspec.DecodeError, RecursionError):
        pass
    try:
        with warnings.catch_warnings(action="ignore"):
            # numpy leaves out the commas, and Python would join the names into one.
            items = ast.literal_eval(re.sub(r"'\s+'", "', '", text))
        return msgspec.json.decode(msgspec.json.encode(items))
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError, msgspec.MsgspecError):
        return None


def _name(item: Any) -> str:
    if isinstance(item, dict):
        item = next((item[key] for key in NAME_KEYS if item.get(key) is not None), item or None)
    return cell_text(item)


def _names(names: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(name for name in map(str.strip, names) if name))
