"""The rows behind a figure, and correcting one of them."""

from collections.abc import Iterator, Sequence
from functools import partial
from operator import attrgetter

import numpy as np
from msgspec import UNSET
from msgspec.structs import replace

from ...engine.arrays import Flags, Ints
from ...errors import Conflict, NotFound, Stale
from ...records.documents import NONE, Document, category_key
from ...records.shares import CountedText, Selection
from ...records.taxonomy import Taxonomy
from ...records.tones import Tone, Tones, combined
from ...records.votes import Vote
from ...repository.classifier import Classifier
from ...repository.head import ChangeRef
from ...repository.texts import stored_texts
from ..categories import find_category
from ..classifying import Sorter
from ..corrections import correct_text
from ..documents import has_words
from .non_answers import non_answers
from .rows import RowSet
from .subgroups import subgroups_of
from .table import Answer, Table


def select(table: Table, taxonomy: Taxonomy, selection: Selection) -> Ints:
    """Places among the table's rows."""
    standing = attrgetter("group_standing" if selection.in_group and not selection.category else "standing")
    texts = table.where(lambda answer: answer.standing and selection.standing in (None, standing(answer)))
    identity, members = None, set[str]()
    if (name := selection.category) and taxonomy.means_none(name):
        texts &= table.where(lambda answer: not answer.categories)
    elif name:
        identity = taxonomy.find(name) or find_category(taxonomy, name)
        texts &= table.where(lambda answer: identity in answer.categories)
    if selection.in_group:
        members = _members(taxonomy, selection.in_group)
        texts &= table.where(lambda answer: not members.isdisjoint(answer.categories))
    if selection.non_answers:
        texts &= non_answers(table)
    if wanted := selection.tone:
        texts &= table.where(lambda it: wanted in _tones_among(it, {identity} if identity else members))
    if selection.q.strip():
        texts &= table.remembered(("search", selection.q), partial(_search, table.rows, selection.q))
    chosen = texts[table.rows.text_of]
    if selection.subgroup is not None:
        subgroups = subgroups_of(table, selection)
        chosen &= np.array([name == selection.subgroup for name in subgroups.names], bool)[subgroups.of_rows]
    return chosen.nonzero()[0]


def read_texts(table: Table, places: Ints) -> Iterator[CountedText]:
    rows = table.rows
    columns = (each[places].tolist() for each in (rows.numbers, rows.weights, table.row_answers))
    for document, number, repeats, place in zip(rows.documents(rows.text_of[places]), *columns, strict=True):
        answer = table.answers[place]
        if document and answer.standing:
            names, fields = [table.names[each] for each in answer.categories], document.fields or {}
            text = CountedText(number, document.text, names, answer.standing, fields, document.id, repeats)
            text.tones = {table.names[of]: tone for of, tone in answer.tones} if table.has_tones else UNSET
            yield text


def add_mentions(sorter: Sorter, texts: Sequence[CountedText], category: str) -> None:
    for text, mentions in zip(texts, sorter.mentions([each.text for each in texts], category), strict=True):
        text.mentions = mentions


def doubtful_texts(table: Table) -> list[Document]:
    """One for each row that is neither sure nor labelled."""
    texts = table.rows.text_of[
        table.where(lambda answer: answer.standing in ("unsure", "none"))[table.rows.text_of]
    ]
    if not len(texts):
        raise Conflict("Every row of this file was sorted with confidence, so there is nothing to review.")
    return list(filter(None, table.rows.documents(texts)))


def correct(
    classifier: Classifier,
    rows: RowSet,
    number: int,
    names: Sequence[str],
    shown: Sequence[str] | None,
    tones: Tones | None = None,
) -> tuple[CountedText, ChangeRef]:
    """Label a row's text. With the categories that were `shown`, a label that came since is kept."""
    places = (rows.numbers == number).nonzero()[0]
    document = next(rows.documents(rows.text_of[places]), None)
    if document is None:
        raise NotFound("There is no such text in these results. It may have been deleted.")
    if shown is not None:
        texts = stored_texts(classifier)
        [place] = texts.votes_on(rows.keys[rows.text_of[places]])
        _refuse_if_relabelled(classifier.head.taxonomy, texts.votes[place], names, shown)
    saved, change = correct_text(
        classifier, replace(document, categories=tuple(names), none=not names, tones=tones)
    )
    given, repeats = list(classifier.head.taxonomy.names(saved.category_ids)), int(rows.weights[places[0]])
    text = CountedText(number, document.text, given, "labelled", document.fields or {}, document.id, repeats)
    return text, change


def _refuse_if_relabelled(
    taxonomy: Taxonomy, votes: Sequence[Vote], sent: Sequence[str], shown: Sequence[str]
) -> None:
    allowed = [{*map(taxonomy.find, names)} - {None} or set(NONE) for names in (sent, shown)]
    current = [vote for vote in votes if not vote.unconsidered]
    if current and all(set(vote.label) not in allowed for vote in current):
        stored = [] if current[0].label == NONE else list(taxonomy.names(current[0].label))
        theirs = " and ".join(f"“{name}”" for name in stored) or "none of the categories"
        raise Stale(
            f"Meanwhile, someone has given this text {theirs}. Nothing was saved. Reload to see it.",
            stored={"categories": stored},
            sent={"categories": list(sent)},
        )


def _tones_among(answer: Answer, identities: set[str]) -> list[Tone]:
    """The one tone that these categories have together or, if none is named, the tone of each."""
    tones = [tone for of, tone in answer.tones if of in identities or not identities]
    return [combined(tones)] if identities and tones else tones


def _members(taxonomy: Taxonomy, group: str) -> set[str]:
    key = category_key(group)
    if members := {each for each, own in taxonomy.groups_by_identity.items() if category_key(own) == key}:
        return members
    raise NotFound(f"There is no group “{group[:200]}” in this classifier. Check the spelling.")


def _search(rows: RowSet, search: str) -> Flags:
    matches = has_words(search)
    documents = rows.documents(np.arange(len(rows.keys)))
    return np.array([each is not None and matches(each) for each in documents], bool)
