"""The texts behind a share, and correcting one of them."""

from collections.abc import Iterator, Sequence
from typing import get_args

import numpy as np
from msgspec.structs import replace

from ...engine.arrays import Ints
from ...errors import NotFound, Stale
from ...records.documents import NONE
from ...records.shares import CountedText, Selection, Standing
from ...records.taxonomy import Taxonomy
from ...repository.classifier import Classifier
from ...repository.tallies import Mark
from ..categories import find_category
from ..documents import add_document, change_document
from .breakdowns import groups_of
from .census import Census

_STANDINGS: tuple[Standing, ...] = get_args(Standing)
_READ_AT_ONCE = 10_000


def select(census: Census, taxonomy: Taxonomy, selection: Selection) -> Ints:
    """Places among the census's rows."""
    chosen = np.ones(len(census.rows), bool)
    if (name := selection.category) and taxonomy.means_none(name):
        chosen &= census.has(None)
    elif name:
        chosen &= census.has(taxonomy.categories[taxonomy.find(name) or find_category(taxonomy, name)].name)
    if selection.standing:
        chosen &= census.rows["mark"] == _STANDINGS.index(selection.standing)
    if selection.group is not None:
        groups = groups_of(census, selection)
        chosen &= np.array([name == selection.group for name in groups.names], bool)[groups.of_rows]
    return chosen.nonzero()[0]


def read_texts(census: Census, places: Ints) -> Iterator[CountedText]:
    for start in range(0, len(places), _READ_AT_ONCE):
        rows = census.rows[places[start : start + _READ_AT_ONCE]]
        answers = {number: (label, mark) for number, label, mark in rows[["row", "label", "mark"]].tolist()}
        for number, document in census.texts(list(answers)):
            label, mark = answers[number]
            names, fields = list(census.answers[label]), document.fields or {}
            yield CountedText(number, document.text, names, _STANDINGS[mark], fields, document.id)


def correct(
    classifier: Classifier, census: Census, row: int, names: Sequence[str], shown: Sequence[str] | None
) -> CountedText:
    """A file's row becomes an example. With the categories that were `shown`, others' labels are kept."""
    places = (census.rows["row"] == row).nonzero()[0]
    text = next(read_texts(census, places), None)
    if text is None:
        raise NotFound("There is no such text in these results. It may have been deleted.")
    now, sent, was = (
        {*map(classifier.head.taxonomy.find, each)} for each in (text.categories, names, shown or ())
    )
    if shown is not None and census.rows["mark"][places[0]] == Mark.LABELLED and now not in (sent, was):
        theirs = " and ".join(f"“{name}”" for name in text.categories) or "none of the categories"
        raise Stale(
            f"Meanwhile, someone has given this text {theirs}. Nothing was saved. Reload to see it.",
            stored={"categories": text.categories},
            sent={"categories": list(names)},
        )
    if census.is_stored and text.id:
        saved = change_document(classifier, text.id, None, names or NONE)
    else:
        [(_, document)] = census.texts([row])
        saved, _ = add_document(
            classifier, replace(document, id=None, categories=tuple(names), none=not names)
        )
    return replace(
        text, categories=list(classifier.head.taxonomy.names(saved.category_ids)), standing="labelled"
    )
