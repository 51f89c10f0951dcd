"""The OpenAPI 3.1 document, made from the route table and the definitions that validate requests."""

import re
from collections.abc import Callable
from functools import cache
from http import HTTPStatus
from typing import Any

import msgspec

from .. import __version__
from ..records.settings import CLASSIFIER_ID
from .operations import FILE, OPERATIONS, Operation
from .replies import ProblemOut
from .responder import CONTENT_TYPES

Schema = dict[str, Any]

_PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
_BINARY = {"type": "string", "format": "binary"}
_CALLERS = {
    "anyone": "Open to anyone.",
    "classify": "Needs the password or any key of the classifier.",
    "teach": "Needs the password, or a key that can teach or manage.",
    "manage": "Needs the password, or a key that can manage.",
    "owner": "Needs the password.",
}


@cache
def describe_api(tags: tuple[str, ...]) -> Schema:
    shapes: list[Any] = [ProblemOut]
    for operation in OPERATIONS.values():
        shapes += [operation.query, operation.body, operation.form]
        shapes += [each for shape in operation.replies.values() for each in _choices(shape)]
    shapes = [shape for shape in dict.fromkeys(shapes) if shape is not None and shape is not FILE]
    schemas, components = msgspec.json.schema_components(shapes, ref_template="#/components/schemas/{name}")
    schema_of = dict(zip(shapes, schemas, strict=True)).__getitem__

    paths: dict[str, Schema] = {}
    for operation in OPERATIONS.values():
        described = _operation(operation, schema_of, components)
        paths.setdefault(_PARAMETER.sub(r"{\1}", operation.rule), {})[operation.method.lower()] = described
    return {
        "openapi": "3.1.0",
        "info": {
            "title": "Sortwell",
            "version": __version__,
            "description": "Every URL answers JSON, and a page to a browser. Failures are RFC 9457 problems.",
            "license": {"name": "MIT", "identifier": "MIT"},
        },
        "tags": [{"name": tag} for tag in tags],
        "paths": paths,
        "security": [{"bearer": []}, {}],
        "components": {
            "schemas": components,
            "securitySchemes": {"bearer": {"type": "http", "scheme": "bearer"}},
        },
    }


def _operation(operation: Operation, schema_of: Callable[[Any], Schema], components: Schema) -> Schema:
    summary, _, details = operation.description.partition("\n")
    failure = {"application/problem+json": {"schema": schema_of(ProblemOut)}}
    described: Schema = {
        "operationId": operation.endpoint,
        "tags": [operation.endpoint.partition(".")[0]],
        "summary": summary,
        "description": " ".join([*details.split(), _CALLERS[operation.access]]),
        "parameters": _parameters(operation, components),
        "responses": {
            **{str(status): _reply(status, shape, schema_of) for status, shape in operation.replies.items()},
            "4XX": {"description": "The detail names the cause and the remedy.", "content": failure},
            "503": {"description": "The store or the encoder fails. Try again.", "content": failure},
        },
    }
    if operation.form and "format" in operation.form.__struct_fields__:
        described["responses"]["200"]["content"] |= {
            kind: {} for kind in CONTENT_TYPES.values() if kind != "application/json"
        }
    bodies: Schema = {}
    if operation.body:
        bodies["application/json"] = {"schema": schema_of(operation.body)}
    if operation.text:
        bodies["text/plain"] = {"schema": {"type": "string"}}
    if operation.form:
        fields = components[operation.form.__name__]["properties"]
        properties = {"file": _BINARY, **{name: _given(schema) for name, schema in fields.items()}}
        bodies["multipart/form-data"] = {"schema": {"type": "object", "properties": properties}}
    if bodies:
        described["requestBody"] = {"required": True, "content": bodies}
    return described


def _parameters(operation: Operation, components: Schema) -> list[Schema]:
    parameters: list[Schema] = []
    for name in _PARAMETER.findall(operation.rule):
        rule = {"pattern": f"^{CLASSIFIER_ID.pattern}$"} if name == "classifier" else {"minLength": 1}
        parameters.append(
            {"name": name, "in": "path", "required": True, "schema": {"type": "string", **rule}}
        )
    if operation.query:
        query = components[operation.query.__name__]
        for name, schema in query["properties"].items():
            parameters.append(
                {"name": name, "in": "query", "required": name in query["required"], "schema": _given(schema)}
            )
    return parameters


def _given(schema: Schema) -> Schema:
    """A query or a form has no null: a field is given or left out."""
    choices = [choice for choice in schema.get("anyOf", []) if choice != {"type": "null"}]
    return choices[0] if len(choices) == 1 else schema


def _reply(status: int, shape: Any, schema_of: Callable[[Any], Schema]) -> Schema:
    reply: Schema = {"description": HTTPStatus(status).phrase}
    if FILE in _choices(shape):
        reply["content"] = {kind: {} for kind in CONTENT_TYPES.values()}
    if schemas := [schema_of(each) for each in _choices(shape) if each not in (FILE, None)]:
        reply["content"] = reply.get("content", {}) | {
            "application/json": {"schema": schemas[0] if len(schemas) == 1 else {"anyOf": schemas}}
        }
    return reply


def _choices(shape: Any) -> tuple[Any, ...]:
    return shape if isinstance(shape, tuple) else (shape,)
