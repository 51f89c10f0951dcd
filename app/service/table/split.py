"""How the rows that nobody has labelled split into the categories, with a few texts of each part."""

from collections.abc import Sequence

import numpy as np

from ...engine.arrays import Flags, Floats, Ints
from ...records.documents import Document
from ...records.results import Result
from ...records.split import Guess, Part, Split
from ...repository.corpus import Corpus
from ...repository.head import Head
from ...repository.segments import Stored
from ...repository.texts import stored_texts
from ..advice import needs_description
from ..classifying import Sorter
from ..training.trainer import Trainer
from ..versions import version_of
from .columns import category_columns
from .counts import Count, count_rows
from .movement import compare_with_last_shown
from .opening import Scope, glance_at_table, is_common
from .table import Table

_SHOWN_TEXTS = 4
_CANDIDATES = 4 * _SHOWN_TEXTS  # of each part
_SHOWN_CHARACTERS = 500
_RANKED = 6


def split_pile(trainer: Trainer, scope: Scope | None = None, *, wait: bool = True) -> Split:
    table, sorter, _ = glance_at_table(trainer, scope or Scope(), wait=wait)
    return table.remembered("split", lambda: _split(table, sorter))


def sure_share(trainer: Trainer, scope: Scope, *, wait: bool = True) -> float | None:
    """How many of the unlabelled rows can be sorted alone. None if there are none."""
    table, sorter, _ = glance_at_table(trainer, scope, wait=wait)
    count = _count(sorter.classifier.head, table, _sample(table))
    return count.standings["sure"] / count.rows if count.rows else None


def _sample(table: Table) -> Floats:
    """(texts,) the rows that each unlabelled text stands for. That is its own, unless others lack answers."""
    repeats = table.rows.repeats * table.where(lambda answer: not answer.label)
    answered, is_rare = repeats * ~table.lacking, ~is_common(table.rows)
    left_out = (repeats - answered).sum()
    scaled: Floats = answered * (1 + is_rare * left_out / max(answered[is_rare].sum(), 1))
    return scaled


def _count(head: Head, table: Table, sample: Floats) -> Count[str]:
    rows, columns = table.rows, category_columns(head, table)
    return count_rows(table, columns, rows.weights * (sample / rows.repeats)[rows.text_of])[0]


def _split(table: Table, sorter: Sorter) -> Split:
    head, sample = sorter.classifier.head, _sample(table)
    count, is_sampled = _count(head, table, sample), sample > 0
    pile = int(table.rows.repeats[table.where(lambda answer: not answer.label)].sum())
    movement, moved = compare_with_last_shown(sorter.classifier, sorter.ref, table, sample)
    candidates = _candidates(table, is_sampled)
    guesses = _guesses(
        table, sorter, np.unique(np.concatenate([[], *candidates.values()])).astype(int), moved
    )

    def part(identity: str | None) -> Part:
        own = [guesses[text] for text in candidates.get(identity, ()) if text in guesses]
        return _part(head, identity, count.of(identity).total(), pile, _shown(own))

    return Split(
        pile=pile,
        sampled=int(table.rows.repeats[is_sampled].sum()),
        categories=[part(identity) for identity in table.names],
        none=part(None),
        moved=movement,
        model=sorter.ref.number,
        final=sorter.ref.final,
        pending=head.changes - sorter.ref.changes,
    )


def _candidates(table: Table, chosen: Flags) -> dict[str | None, list[int]]:
    """The first texts of each part. Their order is as good as random, and keeps the same ones in view."""
    candidates: dict[str | None, list[int]] = {}
    for text, answer in zip(chosen.nonzero()[0].tolist(), table.answer_of[chosen].tolist(), strict=True):
        for identity in table.answers[answer].categories or (None,):
            if len(own := candidates.setdefault(identity, [])) < _CANDIDATES:
                own.append(text)
    return candidates


def _guesses(table: Table, sorter: Sorter, texts: Ints, moved: Flags) -> dict[int, tuple[float, Guess]]:
    """By text, with the likelihood of its best category."""
    classifier, stored = sorter.classifier, stored_texts(sorter.classifier)
    text_of = dict(
        zip(stored.numbers[stored.find(table.rows.keys[texts])].tolist(), texts.tolist(), strict=True)
    )
    documents = classifier.reading(lambda: list(Corpus(classifier).fetch(text_of)))
    asked = [Document(each.text, tokens=each.tokens, fields=each.fields) for each in documents]
    guesses = {}
    for document, result in zip(documents, sorter.answer(asked, _RANKED), strict=True):
        text, likelihood = (
            text_of[document.number],
            max((each.likelihood for each in result.ranking), default=0),
        )
        guesses[text] = likelihood, _guess(document, result, moved=bool(moved[text]))
    return guesses


def _shown(candidates: Sequence[tuple[float, Guess]]) -> list[Guess]:
    """Half from the clearest quarter, and half as they come."""
    places = range(len(candidates))
    clear = sorted(sorted(places, key=lambda at: -candidates[at][0])[: len(candidates) // 4])
    return [candidates[at][1] for at in dict.fromkeys([*clear[: _SHOWN_TEXTS // 2], *places])][:_SHOWN_TEXTS]


def _guess(document: Stored, result: Result, *, moved: bool) -> Guess:
    return Guess(
        id=document.id,
        text=document.text[:_SHOWN_CHARACTERS],
        version=str(version_of(document.text, document.label, document.fields)),
        categories=result.categories,
        alternatives=[each.id for each in result.ranking if each.id not in result.categories],
        moved=moved,
    )


def _part(head: Head, identity: str | None, rows: int, pile: int, texts: list[Guess]) -> Part:
    share = rows / max(pile, 1)
    if identity is None:
        return Part(id=None, examples=head.none, documents=rows, share=share, texts=texts)
    category = head.taxonomy.categories[identity]
    return Part(
        id=category.name,
        description=category.description,
        needs_description=needs_description(head, category),
        examples=category.documents,
        documents=rows,
        share=share,
        texts=texts,
    )
