"""Saying in words which values a field takes."""

import re

from msgspec import ValidationError, inspect

from ..errors import Invalid
from .tones import Tone


def explained(error: ValidationError, shape: object) -> Invalid:
    """The failure to convert a value to this type, naming the field and what it takes."""
    kind, place = inspect.type_info(shape), re.search(r" - at `\$\.(\w+)(\[\d+\])?`$", str(error))
    if str(error).endswith(".tones[...]`"):
        return Invalid(f"Each tone must be {allowed_values(inspect.type_info(Tone))}.", field="tones")
    if place and isinstance(kind, inspect.StructType):
        for field in kind.fields:
            if field.encode_name == place[1]:
                return Invalid(f"“{place[1]}” must be {allowed_values(field.type)}.", field=place[1])
    return Invalid(f"The request does not have the expected shape: {error}.")


def allowed_values(kind: inspect.Type) -> str:
    match kind:
        case inspect.Metadata():
            return allowed_values(kind.type)
        case inspect.UnionType():
            return ", or ".join(
                allowed_values(one) for one in kind.types if not isinstance(one, inspect.NoneType)
            )
        case inspect.LiteralType():
            return "one of " + ", ".join(map(str, kind.values))
        case inspect.BoolType():
            return "true or false"
        case inspect.IntType() | inspect.FloatType():
            bounds = {"at least": kind.ge, "above": kind.gt, "at most": kind.le, "below": kind.lt}
            words = " and ".join(f"{word} {bound}" for word, bound in bounds.items() if bound is not None)
            return f"a {'whole ' if isinstance(kind, inspect.IntType) else ''}number" + (
                words and f" that is {words}"
            )
        case inspect.VarTupleType() | inspect.ListType():
            bounds = {"at least": kind.min_length, "up to": kind.max_length}
            words = "".join(f"{word} {bound} " for word, bound in bounds.items() if bound)
            return f"a list of {words}items, each {allowed_values(kind.item_type)}"
        case inspect.StrType():
            return "text" + (f" of up to {kind.max_length} characters" if kind.max_length else "")
    return "a set of `key: value` pairs"
