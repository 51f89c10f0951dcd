"""What templates use to put figures into plain words and evidence into text."""

import socket
import time
from collections.abc import Sequence
from functools import cache, partial
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from flask import Flask, g, request
from msgspec import to_builtins

from ..records.colours import colours_of
from ..records.documents import NONE
from ..records.groups import own_name, tree_of
from ..records.reports import Coverage, Report
from ..records.results import Evidence, Mention
from ..records.tones import TONES
from ..repository.files import kept_files
from ..repository.head import Head
from ..service.advice import description_advice, reason_for_doubt
from ..service.model_history import steps_of
from ..service.undo.stakes import Stakes
from ..service.versions import Version, version_of
from . import home, links
from .guard import is_local_only, may
from .operations import installation, trainer
from .picking import listed_categories
from .replies import DocumentOut, classifier_out
from .responder import from_htmx

_BRIEF_CHARACTERS = 5000
_CHARTED_CATEGORIES = 10
_CONTEXT_CHARACTERS = 140
_WHOLE_TEXT_CHARACTERS = 1500


class Stretch(NamedTuple):
    text: str
    weight: float  # 0 for plain text


def install(app: Flask) -> None:
    app.jinja_options = {"trim_blocks": True, "lstrip_blocks": True}
    for filter in (percent, likelihood, count, size, when, kept):
        app.add_template_filter(filter)
    app.add_template_filter(to_builtins, "builtins")

    @app.context_processor
    def context() -> dict[str, Any]:
        values: dict[str, Any] = {
            "htmx": from_htmx(),
            "may": may,
            "here": links.here,
            "has_password": bool(installation().config.password),
            "local_only": is_local_only,
            "network_address": _network_address,
            "highlighted": highlighted,
            "passages": passages,
            "reason_for_doubt": reason_for_doubt,
            "listed_categories": listed_categories,
            "TONES": TONES,
            "tree_of": tree_of,
            "own_name": own_name,
            "pairs": lambda names: [(name, name) for name in names],
            "confusion_chart": confusion_chart,
            "distinct_targets": distinct_targets,
            "steps_of": steps_of,
        }
        if "classifier" in g and may("classify"):
            head = g.classifier.head
            values |= {
                "head": head,
                "visitor": g.classifier.caller,
                "url": partial(links.path, head),
                "version_of": partial(_version, head),
                "stake_of": lambda ref: Stakes(g.classifier).of(ref),
                "kept_files": partial(kept_files, head),
                "file_in_view": partial(home.file_in_view, head),
                "has_rows": partial(home.has_rows, head),
                "results_page": partial(home.results_page, head),
                "results_of": partial(home.results_of, head),
                "description_advice": partial(description_advice, head),
                "colours": cache(partial(_colours, head)),
                "cannot_read": partial(_cannot_read, head),
                "loss": lambda: g.classifier.loss,
                "summarise": partial(classifier_out, trainer(g.classifier)),
            }
        return values


def _network_address() -> str:
    port = urlsplit(request.host_url).port
    return f"http://{socket.gethostname()}" + (f":{port}" if port else "")


def _version(head: Head, document: DocumentOut) -> Version:
    """For a form to send back with its change."""
    identities = (head.taxonomy.named(each.id) or "" for each in document.categories)
    return version_of(document.text, NONE if document.none else identities, document.fields or None)


def _colours(head: Head) -> dict[str, str]:
    """By name."""
    colours = colours_of(head.taxonomy, head.category_history)
    return {each.name: colours[identity] for identity, each in head.taxonomy.categories.items()}


def _cannot_read(head: Head, text: str) -> bool:
    """Whether the multilingual encoder would help with a text that was not recognised."""
    from ..engine.text.languages import is_foreign

    encoder = head.in_use and head.in_use.encoder
    return head.settings.reads_meaning and encoder != "multilingual" and is_foreign(text)


def percent(share: float | None, digits: int = 0) -> str:
    """Never rounds up to certainty."""
    if share is None:
        return "–"
    return f"{min(share, 1 - 10 ** -(digits + 2)) if share < 1 else 1:.{digits}%}"


def likelihood(share: float) -> str:
    """No answer is certain, however its figure rounds."""
    return "<1%" if share < 0.005 else percent(min(share, 0.99))


def count(number: int, one: str = "", many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or (one and one + 's')}".strip()


def kept(documents: int) -> str:
    """What undoing a change left alone."""
    them = "it" if documents == 1 else "them"
    return f"{count(documents, 'text was', 'texts were')} kept, as a later change or import needs {them}."


def size(bytes: int) -> str:
    return f"{bytes / 1e6:.1f} MB" if bytes >= 1e6 else f"{max(bytes / 1e3, 1):.0f} kB"


def when(seconds: float) -> str:
    ago = time.time() - seconds
    if ago < 60:
        return "just now"
    if ago < 3600:
        return f"{count(int(ago / 60), 'minute')} ago"
    return time.strftime("%d %b %Y, %H:%M UTC", time.gmtime(seconds)).lstrip("0")


def brief(text: str) -> str:
    """As much of a text as a person needs in order to label it."""
    return text if len(text) <= _BRIEF_CHARACTERS else f"{text[:_BRIEF_CHARACTERS]} …"


def highlighted(text: str, evidence: Sequence[Evidence]) -> list[Stretch]:
    """The text cut at its evidence. Of a long one, only what stands near the evidence is kept."""

    def plain(start: int, stop: int) -> Stretch:
        if len(text) <= _WHOLE_TEXT_CHARACTERS or stop - start <= 2 * _CONTEXT_CHARACTERS:
            return Stretch(text[start:stop], 0)
        return Stretch(
            f"{text[start : start + _CONTEXT_CHARACTERS]} … {text[stop - _CONTEXT_CHARACTERS : stop]}", 0
        )

    stretches, at = [], 0
    for each in sorted(evidence, key=lambda each: each.start):
        if each.start >= at:
            stretches += [plain(at, each.start), Stretch(text[each.start : each.end], each.weight)]
            at = each.end
    return [*stretches, plain(at, len(text))]


def passages(text: str, mentions: Sequence[Mention]) -> list[Evidence]:
    """The mentions of one category, with neighbours joined."""
    spans: list[tuple[int, int]] = []
    for each in mentions:
        follows = spans and not text[spans[-1][1] : each.start].strip()
        spans.append((spans.pop()[0] if follows else each.start, each.end))
    return [Evidence(text[start:end], start, end, 1) for start, end in spans]


def distinct_targets(coverage: Sequence[Coverage], in_use: float) -> list[Coverage]:
    """Of targets whose figures read the same, the one in use or else the strictest that sorts anything."""
    distinct: dict[tuple[str, str], Coverage] = {}
    for each in sorted(coverage, key=lambda each: (each.target_precision == in_use, each.target_precision)):
        if each.share or each.target_precision == in_use:
            distinct[percent(each.share), percent(each.precision)] = each
    return sorted(distinct.values(), key=lambda each: each.target_precision)


class Chart(NamedTuple):
    names: list[str]
    cells: dict[tuple[str, str], int]  # by actual and predicted category
    most: int


def confusion_chart(report: Report) -> Chart:
    """The mistakes among all categories or, when there are many, among the most confused."""
    names = [category.id for category in report.categories]
    if len(names) > _CHARTED_CATEGORIES:
        confused = dict.fromkeys(name for each in report.confusions for name in (each.actual, each.predicted))
        names = list(confused)[:_CHARTED_CATEGORIES]
    cells = {
        (each.actual, each.predicted): each.documents
        for each in report.confusions
        if each.actual in names and each.predicted in names
    }
    return Chart(names, cells, max(cells.values(), default=0))
