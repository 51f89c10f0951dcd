"""Turning a request's query, body and files into validated values."""

import io
import re
from collections.abc import Mapping
from difflib import get_close_matches
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar, get_args, get_type_hints

import msgspec
from flask import request
from msgspec import Struct, inspect
from werkzeug.datastructures import MultiDict
from werkzeug.exceptions import UnsupportedMediaType

from ..errors import Invalid, TooLarge
from ..records import limits
from ..records.charsets import decode
from ..records.validation import explained

if TYPE_CHECKING:
    from ..ingest.sources import Source

S = TypeVar("S", bound=Struct)

FORMS = ("application/x-www-form-urlencoded", "multipart/form-data")
FIELD_PREFIX = "fields."  # in a form, of the name of each of a document's fields
TONE_PREFIX = "tones."  # and of the tone of each of its categories
_MISSPELT = 0.85  # how like a known field an unknown one must be, to be refused and not passed over
_KEYED = re.compile(r"(\w+)\[(.+)\]", re.DOTALL)
# A body of one of these types is a file, and this is its name.
_FILE_BODIES = {
    "text/csv": "body.csv",
    "text/tab-separated-values": "body.tsv",
    "application/x-ndjson": "body.jsonl",
    "application/jsonl": "body.jsonl",
}
_MAY_HOLD_FILES = {*FORMS, *_FILE_BODIES}


def has_body() -> bool:
    return bool(request.content_length or (request.content_length is None and _data()))


def is_form() -> bool:
    """curl calls every body a form unless it is told otherwise, also one that is plainly JSON."""
    kind = request.mimetype
    return kind in FORMS and not (kind == FORMS[0] and _data().lstrip()[:1] in (b"{", b"["))


def body(shape: Any, form_shape: type[Struct] | None = None) -> Any:
    """The body as a value of this type, from JSON, XML, a form or, as the field `text`, plain text."""
    if is_form():
        return fields(form_shape or shape, request.form)
    return converted(content(), shape)


def content() -> Any:
    """The body, which is not a form, as plain dictionaries and lists."""
    kind, data = request.mimetype, _data()
    if kind == "text/plain":
        charset = request.mimetype_params.get("charset", "utf-8-sig")
        try:
            return {"text": decode(data, charset, "strict").encode().decode()}
        except (LookupError, ValueError):
            raise Invalid("The text is not in the charset of its Content-Type, by default UTF-8.") from None
    if not data:
        raise Invalid("The request has no body. Send JSON with Content-Type: application/json.")
    if kind.endswith(("/xml", "+xml")):
        from .sortdc_xml import parse_xml

        return parse_xml(data, request.mimetype_params.get("charset"))
    if not kind.endswith(("/json", "+json")) and kind not in ("", FORMS[0]):
        raise UnsupportedMediaType(
            f"A body of type {kind} is not read here. Send JSON, or a form with a “file”."
        )
    try:
        return msgspec.json.decode(data.removeprefix(b"\xef\xbb\xbf"))
    except ValueError as error:
        raise Invalid(f"The body is not valid JSON in UTF-8: {error}.") from None
    except RecursionError:
        raise Invalid("The JSON is nested too deeply.") from None


def converted(value: Any, shape: Any, *, strict: bool = True) -> Any:
    try:
        return msgspec.convert(value, shape, strict=strict)
    except msgspec.ValidationError as error:
        raise explained(error, shape) from None


def fields(shape: type[S], given: "MultiDict[str, str]") -> S:
    value: S = converted(form_values(shape, given) if given else {}, shape, strict=False)
    return value


def form_values(shape: type[Struct], given: "MultiDict[str, str]") -> dict[str, Any]:
    """Only a text may be given as blank. Of a repeated field, a list takes all values and others the last."""
    keyed: dict[str, MultiDict[str, str]] = {}
    values: dict[str, Any] = {}
    for name in [name for name in given if name not in _kinds(shape)]:
        if not isinstance(name, str):
            raise Invalid("A part of the form has no name. Give each a name in its Content-Disposition.")
        if name.startswith(FIELD_PREFIX) and "fields" in _kinds(shape):
            values.setdefault("fields", {})[name.removeprefix(FIELD_PREFIX)] = given[name]
        elif name.startswith(TONE_PREFIX) and "tones" in _kinds(shape):
            tones, category = values.setdefault("tones", {}), name.removeprefix(TONE_PREFIX)
            if given[name] and category in given.getlist("categories"):  # and not one that was unticked
                tones[category] = given[name]
        elif _keyed_field(shape) and (parts := _KEYED.fullmatch(name)):
            keyed.setdefault(parts[2], MultiDict()).setlist(parts[1], given.getlist(name))
        elif meant := get_close_matches(name[:100], _kinds(shape), 1, _MISSPELT):
            raise Invalid(f"There is no field “{name[:100]}”. Did you mean “{meant[0]}”?")
    for name, kind in _kinds(shape).items():
        if kind is not dict and (texts := given.getlist(name)):
            if kind is list:
                values[name] = [text for text in texts if text.strip()]
            elif texts[-1] or kind is str:
                values[name] = texts[-1]
    if field := _keyed_field(shape):
        values[field[0]] = {key: form_values(field[1], own) for key, own in keyed.items()}
    return values


def files() -> list["Source"]:
    """The files of a form, rows pasted into its field `rows`, or a body that is itself a table."""
    if request.mimetype not in _MAY_HOLD_FILES:
        return []
    from ..ingest.sources import bytes_source
    from ..service.imports.slices import slice_source

    if request.mimetype in _FILE_BODIES:
        return [bytes_source(_FILE_BODIES[request.mimetype], _data())]
    if not is_form():
        return []
    sources = []
    for _, file in request.files.items(multi=True):
        size = file.stream.seek(0, io.SEEK_END)
        if file.filename or size:  # a browser sends an empty part when no file is chosen
            sources.append(slice_source(file.filename or "file", file.stream, 0, size))
    if request.form.get("rows", "").strip():
        sources.append(bytes_source("pasted", request.form["rows"].encode()))
    return sources


def refuse_filters() -> None:
    """For a DELETE that removes many documents: one that seems to mean less must not go through."""
    if request.args or has_body():
        raise Invalid(
            "A DELETE here removes everything, so it takes no filter and no body. To delete some documents, "
            'POST {"action": "delete", "ids": [...]} to the classifier\'s /selection.'
        )


def _data() -> bytes:
    if (request.content_length or 0) > limits.REQUEST_BYTES:
        raise TooLarge(
            f"A body can be at most {limits.REQUEST_BYTES // limits.MB} MB. Send it as a file instead."
        )
    return request.get_data()


@cache
def _keyed_field(shape: type[Struct]) -> tuple[str, type[Struct]] | None:
    """The field that maps keys to structs, and their type. A form spells their fields as `field[key]`."""
    for name, kind in _kinds(shape).items():
        if kind is dict:
            return name, get_args(get_type_hints(shape)[name])[1]
    return None


@cache
def _kinds(shape: type[Struct]) -> Mapping[str, type]:
    def kind_of(info: inspect.Type) -> type:
        match info:
            case inspect.Metadata():
                return kind_of(info.type)
            case inspect.UnionType():
                return list if list in map(kind_of, info.types) else object
            case inspect.ListType() | inspect.VarTupleType():
                return list
            case inspect.StrType():
                return str
            case inspect.DictType(value_type=inspect.StructType()):
                return dict
        return object

    info = inspect.type_info(shape)
    assert isinstance(info, inspect.StructType)
    return {field.encode_name: kind_of(field.type) for field in info.fields}
