"""The route table. One declaration gives an operation its URL, guard, validation and description."""

from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import wraps
from typing import Any, TypeVar

from flask import Blueprint, Response, current_app, g, request
from msgspec import Struct

from ..jobs.queue import JobQueue
from ..records.access import Level
from ..repository.classifier import Classifier
from ..service.installation import Installation
from ..service.training.trainer import Trainer
from ..stores.reserve import making_room
from . import inputs
from .links import from_segment

View = TypeVar("View", bound=Callable[..., Response])

C = "/classifiers/<classifier>"
FILE = object()  # in `replies`: a download


@dataclass(frozen=True, kw_only=True)
class Operation:
    method: str
    rule: str
    endpoint: str
    description: str
    access: Level
    query: type[Struct] | None = None
    body: Any = None  # as JSON
    form: type[Struct] | None = None  # the fields beside the files of a multipart form
    text: bool = False  # the body may be plain text
    xml: bool = False  # one of SortDC's URLs, which also speak XML
    even_damaged: bool = False  # the view gets the classifier's id, also if it cannot be opened
    replies: Mapping[int, Any] = field(default_factory=dict)  # by status: a type, or a tuple of choices


OPERATIONS: dict[str, Operation] = {}


def route(
    blueprint: Blueprint, method: str, rule: str, *, access: Level, **described: Any
) -> Callable[[View], View]:
    """The view gets the open `classifier`, decoded ids and, if one is declared, the validated `query`."""

    def register(view: View) -> View:
        endpoint = f"{blueprint.name}.{view.__name__}"
        operation = OPERATIONS[endpoint] = Operation(
            method=method,
            rule=rule,
            endpoint=endpoint,
            description=view.__doc__ or "",
            access=access,
            **described,
        )

        @wraps(view)
        def call(**arguments: Any) -> Response:
            for name in arguments.keys() & {"document", "category"}:
                arguments[name] = from_segment(arguments[name])
            if "classifier" in arguments and "classifier" in g:
                arguments["classifier"] = g.classifier.head.id if operation.even_damaged else g.classifier
            if operation.query:
                arguments["query"] = inputs.fields(operation.query, request.args)
            with making_room() if method == "DELETE" else nullcontext():
                return view(**arguments)

        blueprint.add_url_rule(rule, view.__name__, call, methods=[method])
        return view

    return register


def current_operation() -> Operation | None:
    return OPERATIONS.get(request.endpoint or "")


def installation() -> Installation:
    found: Installation = current_app.extensions["sortwell"]
    return found


def trainer(classifier: Classifier) -> Trainer:
    return installation().trainer(classifier)


def job_queue(classifier: Classifier) -> JobQueue:
    return installation().jobs(classifier)


def owner_password() -> str:
    return installation().config.password or ""
