"""Spot checks: drawing one, answering it, and its figures."""

from functools import partial
from typing import Annotated, Any

from flask import Blueprint, Response, g
from msgspec import Meta, Struct
from msgspec.structs import asdict

from ...errors import Invalid
from ...records.checks import ANSWERS_FOR_SURE, DEFAULT_SIZE, FEWEST_ANSWERS, MOST_CODERS, CheckFigures, Said
from ...records.tones import Tones
from ...repository.checks import find_check
from ...repository.classifier import Classifier
from ...repository.head import Head
from ...service.checks import answers, offers
from ...service.checks.reading import Check, checks_of, latest_check, open_check
from ...service.labelling import Refusal
from ...service.next_step import corrections_left, next_step
from ...service.reports import asks_about_several, needed_for_sure
from .. import inputs
from ..links import href, path
from ..operations import C, job_queue, route, trainer
from ..paging import listed
from ..presentation import brief
from ..replies import Deleted
from ..requests import Category, DocumentIn
from ..responder import done, encoded, respond, see, wants_html
from .jobs import patience

blueprint = Blueprint("checks", __name__)

CHECKS = f"{C}/checks"
CHECK = f"{CHECKS}/<check>"


class NewCheck(Struct):
    size: Annotated[int, Meta(ge=1, description="How many different texts. Fewer are taken whole.")] = (
        DEFAULT_SIZE
    )
    file: Annotated[str, Meta(description="Draw from this kept file alone.")] | None = None
    job: Annotated[str, Meta(description="Draw from the file that this job sorted.")] | None = None
    seed: Annotated[int, Meta(description="Makes the draw repeatable.")] | None = None
    coders: Annotated[
        int,
        Meta(ge=1, le=MOST_CODERS, description="How many people answer each text, with their own keys."),
    ] = 1


class CheckAnswer(Struct):
    """No categories means that the text fits none. Null takes an earlier answer back."""

    id: str | int
    categories: list[Category] | None
    tones: Annotated[Tones | None, Meta(description="A tone for each of its categories.")] = None
    revision: Annotated[int | None, Meta(description="For pages: the state that they showed.")] = None

    def said(self) -> Said | None:
        if self.categories is None:
            return None
        names = DocumentIn(categories=self.categories).names()
        if self.categories and not names:
            raise Invalid("A category of an answer is blank. For a text that fits no category, send [].")
        return Said(names or (), self.tones)


class CheckAnswers(Struct):
    answers: list[CheckAnswer]

    def given(self, head: Head) -> dict[str, Said | None]:
        for each in self.answers:
            if each.revision is not None and (said := each.said()):
                head.taxonomy.refuse_taken(said.categories, each.revision)
        return {str(each.id): each.said() for each in self.answers}


class CheckDocument(Struct):
    """`categories` is the caller's answer, or null. Neither the model's nor another coder's is shown."""

    id: str
    text: str
    fields: dict[str, str]
    categories: tuple[str, ...] | None
    tones: Tones
    outdated: bool  # it was answered before the categories changed, and needs another look
    open: bool  # it waits for the caller's answer, or for its tones


class CheckSummary(CheckFigures, kw_only=True):
    href: str


class CheckOut(CheckSummary, kw_only=True):
    documents: list[CheckDocument]


class CheckAnswered(CheckSummary, kw_only=True):
    refused: list[Refusal]


@blueprint.app_context_processor
def _for_every_page() -> dict[str, Any]:
    if "classifier" not in g:
        return {}
    return {
        "latest_check": partial(latest_check, g.classifier),
        "check_offer": partial(offers.offer_for, g.classifier),
        "corrections_left": partial(corrections_left, g.classifier.head),
        "asks_about_several": partial(asks_about_several, g.classifier),
        "needed_for_sure": partial(needed_for_sure, g.classifier),
        "answers_for_sure": ANSWERS_FOR_SURE,
        "fewest_to_check": offers.FEWEST_TEXTS,
    }


@route(blueprint, "GET", CHECKS, access="teach", replies={200: list[CheckSummary]})
def list_checks(classifier: Classifier) -> Response:
    """The spot checks with their figures, newest first."""
    head = classifier.head
    found = [CheckSummary(**_summary(head, open_check(classifier, ref))) for ref in checks_of(head)]
    begun = offers.unfinished_check(classifier) if wants_html() else None
    page = respond(found, "checks.html", size=DEFAULT_SIZE, most_coders=MOST_CODERS, begun=begun)
    return listed(page, len(found))


@route(blueprint, "POST", CHECKS, access="teach", body=NewCheck, replies={201: CheckOut})
def draw_check(classifier: Classifier) -> Response:
    """Draw a random sample of the unlabelled rows, of one file or of all, for a person to answer.

    A page is led to the check that is under way, if there is one and it has coders enough.
    """
    from ...service.table import drawing
    from ...service.table.figures import shares_of
    from ...service.table.opening import Scope, open_table

    wanted: NewCheck = inputs.body(NewCheck) if inputs.has_body() else NewCheck()
    if wanted.file and wanted.job:
        raise Invalid("A spot check is drawn from a “file” or from a “job”. Name only one.")
    table, sorter, _ = open_table(trainer(classifier), Scope(wanted.file, wanted.job), patience())
    begun = next_step(classifier, shares_of(classifier, table)).check if wants_html() else None
    if begun and find_check(classifier.head, begun).coders >= wanted.coders:
        return see(path(classifier.head, "checks", begun))
    ref = drawing.draw_check(sorter, job_queue(classifier), table, wanted.size, wanted.seed, wanted.coders)
    out = _check_out(classifier, ref.id)
    return done(out, "Drawn.", 201, location=out.href, go=path(classifier.head, "checks", ref.id))


@route(blueprint, "GET", CHECK, access="teach", replies={200: CheckOut})
def show_check(classifier: Classifier, check: str) -> Response:
    """A spot check's documents and figures. These judge the answers given before the model learnt from it."""
    ref = find_check(classifier.head, check)
    page = "check.html" if ref.coders == 1 else "coding.html"
    out = _check_out(classifier, check)
    return respond(out, page, job=ref.job, fewest=FEWEST_ANSWERS, me=classifier.caller)


@route(blueprint, "PUT", CHECK, access="teach", body=CheckAnswers, replies={200: CheckAnswered})
def answer_check(classifier: Classifier, check: str) -> Response:
    """Answer some or all of its documents. To keep the sample random, answer them in their order."""
    given = inputs.body(CheckAnswers).given(classifier.head)
    return encoded(after_answers(classifier, check, answers.answer_check(classifier, check, given)))


@route(blueprint, "DELETE", CHECK, access="manage", replies={200: Deleted})
def delete_check(classifier: Classifier, check: str) -> Response:
    """Delete a spot check's figures. Its documents keep the categories that they were given."""
    answers.delete_check(classifier, check)
    return done(Deleted(check), "Deleted.")


def after_answers(classifier: Classifier, id: str, refused: list[Refusal]) -> CheckAnswered:
    """Have the model learn from them, and give the check's new figures."""
    trainer(classifier).after_write()
    head = classifier.head
    return CheckAnswered(**_summary(head, open_check(classifier, find_check(head, id))), refused=refused)


def _summary(head: Head, check: Check) -> dict[str, Any]:
    return asdict(check.figures) | {"href": href(head, "checks", check.ref.id)}


def _check_out(classifier: Classifier, id: str) -> CheckOut:
    check = open_check(classifier, find_check(classifier.head, id))
    documents = [
        CheckDocument(
            each.document.id,
            brief(each.document.text) if wants_html() else each.document.text,
            each.document.fields or {},
            each.answer,
            each.tones,
            each.outdated,
            each.is_open,
        )
        for each in check.questions(classifier.caller)
    ]
    return CheckOut(**_summary(classifier.head, check), documents=documents)
