"""Reads SortDC's config.yaml. Its messages never quote a line, since any line may hold a password."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple
from urllib.parse import quote

import msgspec
import yaml
from msgspec import Meta, inspect

from .errors import Invalid
from .records.charsets import decode
from .records.settings import CLASSIFIER_ID, Settings
from .records.validation import allowed_values

Port = Annotated[int, Meta(ge=0, le=65535)]
Section = dict[str, Any]

# The keys that each part of the file may have, and their types.
TOP = {"webservice": Section, "log": Section, "classifiers": Section}
WEBSERVICE = {"host": str, "port": Port}
LOG = {"verbose": bool, "filepath": str}
DATABASE = {
    "dbms": Literal["mysql", "mongodb"],
    "dbname": str,
    "host": str,
    "port": Port,
    "username": str,
    "password": str,
}
CLASSIFIER = {field.name: field.type for field in msgspec.structs.fields(Settings)} | {
    "stopwords_file": str,
    "database": Section,
}

_DEFAULT_PORTS = {"mysql": 3306, "mongodb": 27017}
_BOOLEANS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
# What `false` means where SortDC's files use it to turn something off.
_TURNED_OFF = {"lang": None, "ngrams_words": (), "ngrams_chars": (), "stopwords": (), "stopwords_file": ""}
_NO_CHARACTER = re.compile("[\0\ud800-\udfff]")
_PLAIN_WORD = re.compile(r"[\w.-]{1,70}")


class ConfigFile(NamedTuple):
    """Only what the file gives. A classifier is its id, its settings and the address of its database."""

    webservice: Section
    log: Section
    classifiers: list[tuple[str, Section, str | None]]


def read_config_file(file: str) -> ConfigFile:
    path = Path(file).expanduser()
    try:
        top = _checked(_parse(_read(path)), TOP, "the file")
        declared = top.get("classifiers", {})
        _check_ids(declared)
        return ConfigFile(
            _checked(top.get("webservice"), WEBSERVICE, "webservice"),
            _checked(top.get("log"), LOG, "log"),
            [_classifier(id, given, path.parent) for id, given in declared.items()],
        )
    except Invalid as error:
        raise Invalid(f"{file}: {error.detail}") from None


class _Loader(yaml.SafeLoader):
    """Leaves values as typed: YAML alone turns the password 007 into 7 and the word `no` into false."""

    def construct_object(self, node: Any, deep: bool = False) -> Any:
        # An unquoted value that starts with `!` is a tag, which SafeLoader refuses below.
        if isinstance(node, yaml.ScalarNode) and node.tag.startswith("tag:"):
            return None if node.tag.endswith(":null") else node.value
        if isinstance(node, yaml.SequenceNode):
            return [item.value for item in node.value]
        return super().construct_object(node, deep)

    def compose_scalar_node(self, anchor: Any) -> Any:
        node = super().compose_scalar_node(anchor)
        if _NO_CHARACTER.search(node.value):
            raise Invalid(
                f"Line {node.start_mark.line + 1} has an escape that is no character. Use single quotes."
            )
        return node

    def flatten_mapping(self, node: Any) -> None:
        super().flatten_mapping(node)
        # Merged keys repeat, and merges of merges would multiply them without end. The last one counts.
        node.value = list({key.value: (key, value) for key, value in node.value}.values())

    def compose_mapping_node(self, anchor: str | None) -> Any:
        node = super().compose_mapping_node(anchor)
        seen = set()
        for key, _ in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise Invalid(f"The key on line {key.start_mark.line + 1} must be a plain word.")
            if key.value in seen:
                raise Invalid(f"The key on line {key.start_mark.line + 1} is given twice. Remove one.")
            seen.add(key.value)
        return node


def _parse(text: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except (yaml.YAMLError, ValueError, OverflowError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        raise Invalid(
            f"This is not YAML{f' at line {mark.line + 1}' if mark else ''}. Indent with spaces, "
            "put a space after each colon, and put quotes around values that have signs in them."
        ) from None


def _read(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise Invalid(f"{path.absolute()} cannot be read ({error.strerror}). Check the path.") from None
    except LookupError:
        raise Invalid(f"{path.absolute()} is not a text file. Save it as plain text.") from None


def _check_ids(declared: Section) -> None:
    seen = set()
    for id in declared:
        if not CLASSIFIER_ID.fullmatch(id):
            raise Invalid(f"A classifier's id{_shown(id)} must be up to 64 letters a to z, digits, - and _.")
        if id.lower() in seen:
            raise Invalid(f"The classifier {id} is declared twice: letter case does not tell ids apart.")
        seen.add(id.lower())


def _classifier(id: str, given: Any, folder: Path) -> tuple[str, Section, str | None]:
    settings = _checked(given, CLASSIFIER, f"classifiers.{id}")
    if name := settings.pop("stopwords_file", None):
        # `Path.expanduser` would raise where there is no such user.
        words = _read(folder / os.path.expanduser(name)).split()  # noqa: PTH111
        settings |= _checked({"stopwords": words}, CLASSIFIER, f"classifiers.{id} (from {name})")
    where = f"classifiers.{id}.database"
    database = _checked(settings.pop("database", None), DATABASE, where)
    return id, settings, _address(database, where) if database else None


def _address(database: Section, where: str) -> str:
    if "dbms" not in database or "dbname" not in database:
        raise Invalid(f"{where} needs dbms (mysql or mongodb) and dbname (the name of the database).")
    login = ":".join(quote(database[key], safe="") for key in ("username", "password") if key in database)
    if login and "username" not in database:
        raise Invalid(f"{where} has a password, so it needs a username.")
    host = database.get("host", "localhost")
    if not re.fullmatch(r"[\w.-]+|\[[0-9a-fA-F:]+\]", host):
        raise Invalid(f"{where}.host must be a name or an address alone, such as localhost or '[::1]'.")
    port = database.get("port", _DEFAULT_PORTS[database["dbms"]])
    return f"{database['dbms']}://{login and f'{login}@'}{host}:{port}/{quote(database['dbname'], safe='')}"


def _checked(given: Any, types: Mapping[str, Any], where: str) -> Section:
    """A part of the file with each value in its type. An empty value counts as not given."""
    if not isinstance(given, dict | None):
        raise Invalid(f"Write {where} as `key: value` lines. Its keys are {', '.join(types)}.")
    values = {}
    for key, value in (given or {}).items():
        if key not in types:
            # A key with no value may be the end of a password that has a comma in it.
            shown = _shown(key) if value is not None else ""
            raise Invalid(f"There is an unknown key{shown} in {where}. Its keys are {', '.join(types)}.")
        if value in (None, ""):
            continue
        try:
            values[key] = _converted(key, value, types[key])
        except msgspec.ValidationError:
            allowed = allowed_values(inspect.type_info(types[key]))
            raise Invalid(f"In {where}, the value{_shown(value)} of {key} must be {allowed}.") from None
    return values


def _converted(key: str, value: Any, kind: Any) -> Any:
    if isinstance(value, str):
        boolean = _BOOLEANS.get(value.lower())
        if boolean is False and key in _TURNED_OFF:
            return _TURNED_OFF[key]
        if boolean is not None:
            with suppress(msgspec.ValidationError):  # where text is wanted, `no` is a word
                return msgspec.convert(boolean, kind)
        if key in ("lang", "dbms", "algorithm"):
            value = value.lower()
    return msgspec.convert(value, kind, strict=False)


def _shown(value: Any) -> str:
    """Quotes only a single word: a badly indented line, perhaps the password's, joins the value above."""
    return f" `{value}`" if isinstance(value, str) and _PLAIN_WORD.fullmatch(value) else ""
