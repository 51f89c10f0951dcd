"""The samples of spot checks of format 2. They listed rows, and did not note when each answer was given."""

import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple, Protocol

import msgspec
from msgspec import Struct

from ..errors import NotFound
from ..records.documents import Label
from .sealed import Plain, earlier_content
from .tallies import Tally, stored_tally

_MOST_REPORT_BYTES = 50_000_000  # one in an export may be anything


class _Drawn(Struct):
    id: str
    text_key: int
    verdict: str
    category_ids: Label


class _Answer(Struct):
    label: Label
    before: Label


class _Sample(Struct):
    drawn: list[_Drawn]
    answers: dict[str, _Answer] = {}  # in the order in which they were given


class _Reported(Struct):
    id: str


class _Report(Struct):
    categories: list[_Reported]


class Circumstances(NamedTuple):
    """What is still known of a check, beside its sample."""

    population: int
    tally: Tally | None
    categories: list[str]  # today's identities, in the order in which they came or came back
    of_model: set[str]  # those that the model knew which it judges
    returned: dict[str, bool]  # those that an undo brought back, and whether they left after the draw


class _Document(Protocol):
    id: str
    text_key: int
    labelled: int

    @property
    def bare_key(self) -> int: ...


def present_sample(sample: object, known: Circumstances, documents: Sequence[_Document] = ()) -> Plain:
    """The `documents` tell the keys of the texts without their fields, and when each was answered."""
    old = msgspec.convert(sample, _Sample)
    bare_keys = {each.text_key: each.bare_key for each in documents}
    stamps = {each.id: each.labelled for each in documents}
    drawn = [each | {"bare_key": bare_keys.get(each["text_key"], 0)} for each in _texts(old, known)]
    outdated, ids = _outdated(old, known), {each["id"] for each in drawn}
    answers = {
        id: {
            "label": each.label,
            "before": each.before,
            "stamp": stamps.get(id, 0),
            "outdated": id in outdated,
        }
        for id, each in old.answers.items()
        if id in ids
    }
    return {"drawn": drawn, "answers": answers}


def present_stored_sample(
    sample: Plain,
    check: Plain,
    head: Plain,
    get: Callable[[str], bytes],
    with_ids: Callable[[Iterable[str]], Sequence[_Document]],
) -> Plain:
    """The `check` and its `head` are in the present format. It does without whatever has expired."""
    tally, of_model, returned = None, set[str](), dict[str, bool]()
    with suppress(NotFound, ValueError):
        tally = stored_tally(earlier_content(get(check["frame"]))) if check.get("frame") else None
    for model in (each for each in head["models"] if each["number"] == check["model"]):
        with suppress(NotFound):
            names = reported_categories(get(f"{model['key']}-report"))
            of_model = {model["identities"].get(name, name) for name in names}
    for change in head["journal"]:
        if change.get("undone") and change["kind"] in ("merge", "delete_category"):
            with suppress(NotFound, ValueError):  # `category_history` has those of the present format
                category = earlier_content(get(change["key"]))["category"]
                returned[category] = change["created"] > check["created"]
    categories = list(head["taxonomy"].get("categories", ()))
    known = Circumstances(check["population"], tally, categories, of_model, returned)
    return present_sample(sample, known, with_ids(each["id"] for each in sample["drawn"]))


def reported_categories(report: bytes) -> list[str]:
    """The names in a model's stored report, or none if it is damaged."""
    with suppress(ValueError, zlib.error):
        content = zlib.decompressobj().decompress(report, _MOST_REPORT_BYTES)
        return [each.id for each in msgspec.json.decode(content, type=_Report).categories]
    return []


def _texts(sample: _Sample, known: Circumstances) -> list[Plain]:
    """Each text once, with its number of rows and the time at which its first row is expected to come up."""
    population = max(known.population, len(sample.drawn))
    times = accumulate(1 / (population - before) for before in range(len(sample.drawn)))
    draws = Counter(each.text_key for each in sample.drawn)
    if known.tally:
        repeats = known.tally.repeats() | draws
    else:  # a text that came up repeatedly has about as large a share of the rows as of the draws
        scale = population / max(len(sample.drawn), 1)
        repeats = Counter({key: round(count * scale) if count > 1 else 1 for key, count in draws.items()})
    # Several documents may have had one text. One that was answered stands for them.
    asked = {each.text_key: each for each in sorted(sample.drawn, key=lambda each: each.id in sample.answers)}
    texts: dict[int, Plain] = {}
    for each, time in zip(sample.drawn, times, strict=True):
        key = each.text_key
        texts.setdefault(key, msgspec.structs.asdict(asked[key]) | {"rows": repeats[key], "time": time})
    return list(texts.values())


def _outdated(sample: _Sample, known: Circumstances) -> set[str]:
    """The answers of which nothing shows that the person could choose from all of today's categories.

    A category was there if the model knew or gave it, or once the person had chosen it. So were all that
    came before it. A last category that was there but never used thus costs a second look at the answers.
    """
    there: set[str] = set()
    places = {identity: place for place, identity in enumerate(known.categories)}

    def note(identities: Iterable[str]) -> None:
        present = places.keys() & identities
        last = max((places[each] for each in present if not known.returned.get(each)), default=0)
        there.update(present, known.categories[:last])

    given = {identity for each in sample.drawn for identity in each.category_ids}
    given |= known.tally.given() if known.tally else set()
    note(each for each in given if not known.returned.get(each))
    note(known.of_model - known.returned.keys())  # a pinned model knows categories that have been merged
    outdated = set()
    for id, answer in sample.answers.items():
        note(answer.label)
        if len(there) < len(places):
            outdated.add(id)
    return outdated
