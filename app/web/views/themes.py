"""Themes in a classifier's pile: finding them, arranging them, and accepting them as categories."""

from contextlib import suppress
from typing import Annotated

from flask import Blueprint, Response, request
from msgspec import UNSET, Meta, Struct, UnsetType

from ...errors import Invalid, NotFound
from ...jobs import state as jobs
from ...records import limits
from ...records.themes import Among, Themes
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.themes import Proposal, load_proposal
from ...service.documents import Page
from .. import inputs
from ..home import results_of
from ..links import path
from ..operations import C, job_queue, route, trainer
from ..paging import paged
from ..replies import DocumentOut, JobOut
from ..requests import PageQuery, ShortText
from ..responder import done, encoded, respond, wants_html
from .changes import undoable
from .jobs import awaited, job_out

blueprint = Blueprint("themes", __name__)

THEMES = f"{C}/themes"
THEME = f"{THEMES}/<id>"
ThemeCount = Annotated[int, Meta(ge=2, le=limits.THEMES, description="How many themes.")]


class ThemesQuery(Struct):
    among: Annotated[Among | None, Meta(description="Where the page begins to look.")] = None
    file: Annotated[str, Meta(description="The kept file in which the page begins to look.")] | None = None


class ThemeSearch(Struct):
    count: ThemeCount | None = None
    among: Annotated[Among, Meta(description="`unmatched`: only texts that fit no category.")] = (
        "uncategorised"
    )
    file: Annotated[str, Meta(description="Only the rows of this kept file.")] | None = None
    keep_edits: Annotated[bool, Meta(description="Keep the themes that were renamed, merged or dropped.")] = (
        False
    )
    multi_label: Annotated[bool | None, Meta(description="Themes of passages. By default, if they suit.")] = (
        None
    )


class CountChange(Struct):
    count: ThemeCount


class ThemeChange(Struct):
    name: ShortText | UnsetType = UNSET
    dropped: bool | None = None


class ChosenThemes(Struct):
    ids: Annotated[list[str], Meta(max_length=limits.THEMES)] = []


class Accepted(Struct):
    categories: list[str]


@route(blueprint, "GET", THEMES, access="teach", query=ThemesQuery, replies={200: Themes})
def show_themes(classifier: Classifier, query: ThemesQuery) -> Response:
    """The themes that were found last, as they have been arranged since."""
    return _shown(classifier, load_proposal(classifier), query.among)


@route(blueprint, "POST", THEMES, access="teach", body=ThemeSearch, replies={200: Themes, 202: JobOut})
def find_themes(classifier: Classifier) -> Response:
    """Find themes among the uncategorised documents. They take the place of any found before."""
    from ...service.themes.finding import start_finding

    given: ThemeSearch = inputs.body(ThemeSearch) if inputs.has_body() else ThemeSearch()
    id = start_finding(
        classifier,
        job_queue(classifier),
        jobs.FindThemes(given.count, given.among, given.file, given.keep_edits, given.multi_label),
    )
    page = path(classifier.head, "themes", file=given.file)
    return awaited(classifier, id, lambda job: encoded(job_out(classifier, job).result), page)


@route(blueprint, "PUT", THEMES, access="teach", body=CountChange, replies={200: Themes})
def set_count(classifier: Classifier) -> Response:
    """Make the themes fewer or more, without reading the texts again. Edited ones stay as they are."""
    from ...service.themes import arranging

    return _shown(classifier, arranging.set_count(classifier, inputs.body(CountChange).count))


@route(blueprint, "PUT", THEME, access="teach", body=ThemeChange, replies={200: Themes})
def change_theme(classifier: Classifier, id: str) -> Response:
    """Rename a theme, drop it, or bring it back. A blank name gives it Sortwell's own again."""
    from ...service.themes import arranging

    given: ThemeChange = inputs.body(ThemeChange)
    name = request.form.get("name") if given.name is UNSET else given.name
    if name is None and given.dropped is None:
        raise Invalid("There is nothing to change. Send a “name”, or “dropped”.")
    proposal = arranging.change_theme(classifier, id, name=name, dropped=given.dropped)
    if given.dropped is None:  # a page must not be redrawn while someone types in it
        return _shown(classifier, proposal)
    return _changed(classifier, proposal, "Dropped." if given.dropped else "Brought back.")


@route(blueprint, "POST", f"{THEME}/split", access="teach", replies={200: Themes})
def split_theme(classifier: Classifier, id: str) -> Response:
    """Split a theme in two, or a merged one into its parts."""
    from ...service.themes import arranging

    return _changed(classifier, arranging.split_theme(classifier, id), "Split.")


@route(blueprint, "POST", f"{THEMES}/merge", access="teach", body=ChosenThemes, replies={200: Themes})
def merge_themes(classifier: Classifier) -> Response:
    """Merge some themes into one."""
    from ...service.themes import arranging

    return _changed(classifier, arranging.merge_themes(classifier, inputs.body(ChosenThemes).ids), "Merged.")


@route(blueprint, "POST", f"{THEMES}/accept", access="manage", body=ChosenThemes, replies={200: Accepted})
def accept_themes(classifier: Classifier) -> Response:
    """Make categories of some themes or, without `ids`, of all that are not dropped. No document changes."""
    from ...service.themes import accepting

    given: ChosenThemes = inputs.body(ChosenThemes) if inputs.has_body() else ChosenThemes()
    names, change = accepting.accept_themes(classifier, given.ids)
    trainer(classifier).after_write()
    head = classifier.head
    page = results_of(head, load_proposal(classifier).file)
    return undoable(done(Accepted(names), "Accepted.", go=page), head, change)


@route(
    blueprint, "GET", f"{THEME}/documents", access="teach", query=PageQuery, replies={200: list[DocumentOut]}
)
def list_members(classifier: Classifier, id: str, query: PageQuery) -> Response:
    """A theme's documents."""
    from ...service.themes.describing import find_theme, open_survey
    from ...service.themes.matching import describe_themes

    proposal = load_proposal(classifier)
    survey = open_survey(classifier, proposal)
    group, theme, _ = find_theme(describe_themes(classifier, survey, proposal.groups), id)
    numbers = survey.members(group)

    def read(start: int, count: int) -> Page:
        return Page(list(Corpus(classifier).fetch(numbers[start : start + count])), len(numbers))

    return paged(classifier.head, query, read, "theme.html", theme=theme)


def _changed(classifier: Classifier, proposal: Proposal, message: str) -> Response:
    return done(None, message) if wants_html() else _shown(classifier, proposal)


def _shown(classifier: Classifier, proposal: Proposal, asked: Among | None = None) -> Response:
    from ...service.themes.matching import themes_of

    if not wants_html():
        return encoded(themes_of(classifier, proposal))
    job = themes = None
    with suppress(NotFound):
        job = job_queue(classifier).poll(proposal.awaited)
    with suppress(NotFound):
        themes = themes_of(classifier, proposal)
    fewest = limits.FEWEST_THEME_TEXTS
    return respond(themes, "themes.html", proposal=proposal, job=job, asked=asked, fewest=fewest)
