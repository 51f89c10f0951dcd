"""Fields: the named values beside a text, such as a cost centre or an amount, that help to decide."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from ..errors import Invalid
from . import limits
from .documents import category_key, check_name
from .imports import cell_text

Fields = dict[str, str]
FieldRows = Sequence[Fields | None]  # one entry a text


def fields_of(given: Mapping[str, object] | None) -> Fields | None:
    """Values as text. A blank value is no value."""
    texts = ((name.strip(), cell_text(value).strip()) for name, value in (given or {}).items())
    return {name: text for name, text in texts if text} or None


def field_rows(rows: Iterable[Fields | None]) -> FieldRows | None:
    """None if no document has any."""
    listed = list(rows)
    return listed if any(listed) else None


def by_key(fields: Fields | None) -> Fields:
    """Under names that are the same in any letter case."""
    return {field_key(name): value for name, value in (fields or {}).items()}


@lru_cache(maxsize=1000)
def field_key(name: str) -> str:
    return category_key(name)


def distinct_fields(names: Iterable[str]) -> tuple[str, ...]:
    """Each name in its first spelling."""
    spellings: dict[str, str] = {}
    for name in names:
        spellings.setdefault(field_key(name), name)
    return tuple(spellings.values())


def commonest_fields(rows: Iterable[Fields | None]) -> tuple[str, ...]:
    """As many as a model learns from."""
    counts = Counter(name for fields in rows if fields for name in fields)
    return distinct_fields(sorted(counts, key=lambda name: (-counts[name], name)))[: limits.FIELDS]


def check_field_count(count: int) -> None:
    if count > limits.FIELDS:
        raise Invalid(f"There are {count:,} fields. Choose at most {limits.FIELDS}.")


def check_fields(fields: Fields) -> None:
    check_field_count(len(fields))
    for name, value in fields.items():
        check_name(name, "field's name")
        if len(value) > limits.FIELD_CHARACTERS:
            raise Invalid(
                f"The field “{name}” is longer than {limits.FIELD_CHARACTERS:,} characters. "
                "Shorten it, or make it part of the text."
            )
