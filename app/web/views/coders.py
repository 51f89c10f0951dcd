"""A spot check with several coders: their disagreements, closing it, and everyone's answers as a sheet."""

from typing import IO, Annotated, Any, Literal

from flask import Blueprint, Response
from msgspec import Meta, Struct
from msgspec.structs import asdict

from ...records.checks import Disagreement
from ...records.tones import with_tones
from ...repository.checks import find_check
from ...repository.classifier import Classifier
from ...service.checks import answers, comparing
from ...service.checks.reading import open_check
from .. import inputs
from ..links import path
from ..operations import FILE, route
from ..paging import listed
from ..presentation import brief
from ..responder import done, download, encoded, respond
from .checks import CHECK, CheckAnswered, CheckAnswers, after_answers

blueprint = Blueprint("coders", __name__)

DISAGREEMENTS = f"{CHECK}/disagreements"


class DisagreementsQuery(Struct):
    first: Annotated[str, Meta(description="For pages: the text to ask about first, even if settled.")] = ""


class SheetQuery(Struct):
    format: Literal["csv", "xlsx", "jsonl"] = "jsonl"


@route(
    blueprint,
    "GET",
    DISAGREEMENTS,
    access="teach",
    query=DisagreementsQuery,
    replies={200: list[Disagreement]},
)
def list_disagreements(classifier: Classifier, check: str, query: DisagreementsQuery) -> Response:
    """The texts on which the coders differ, with each one's answer. A coder sees them once finished."""
    opened = open_check(classifier, find_check(classifier.head, check))
    found = comparing.disagreements(classifier, opened)
    asked = [each for each in found if each.is_open or each.id == query.first]
    cards = map(_card, sorted(asked, key=lambda each: each.id != query.first))
    return listed(respond(found, "disagreements.html", check=opened.figures, cards=list(cards)), len(found))


@route(blueprint, "PUT", DISAGREEMENTS, access="teach", body=CheckAnswers, replies={200: CheckAnswered})
def settle_disagreements(classifier: Classifier, check: str) -> Response:
    """Say what these texts are. That labels them, and changes neither the coders' answers nor alpha."""
    given = inputs.body(CheckAnswers).given(classifier.head)
    return encoded(after_answers(classifier, check, answers.settle_check(classifier, check, given)))


@route(blueprint, "POST", f"{CHECK}/close", access="manage", replies={200: CheckAnswered})
def close_check(classifier: Classifier, check: str) -> Response:
    """Wait for no more coders. Each answered text then counts with the answers that it has."""
    answers.close_check(classifier, check)
    return done(after_answers(classifier, check, []), "Closed.", go=path(classifier.head, "checks", check))


@route(blueprint, "GET", f"{CHECK}/export", access="teach", query=SheetQuery, replies={200: FILE})
def export_answers(classifier: Classifier, check: str, query: SheetQuery) -> Response:
    """A row for each text that all have answered, with a column for each coder and one for the model."""
    opened = open_check(classifier, find_check(classifier.head, check))

    def write(out: IO[bytes]) -> str:
        comparing.write_answers(classifier, opened, out, query.format)
        return f"{classifier.head.id}-spot-check.{query.format}"

    return download(write)


def _card(disagreement: Disagreement) -> dict[str, Any]:
    """What the labeller shows. The coders' answers stand beside the text's own fields."""
    given = [each for each in disagreement.answers if each.categories is not None]
    said = {
        f"{each.coder} said": ", ".join(with_tones(each.categories or ["None of these"], each.tones))
        for each in given
    }
    return asdict(disagreement) | {
        "open": disagreement.is_open,
        "text": brief(disagreement.text),
        "fields": disagreement.fields | said,
        "offered": [name for each in given for name in each.categories or ()],
    }
