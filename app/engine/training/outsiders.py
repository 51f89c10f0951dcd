"""Sets held-out examples beside outsiders: everyday sentences, and a person's examples of "none"."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..algorithms.protocol import Batch, Fitted, Predictor
from ..arrays import Flags, Floats, Ints
from ..decisions.out_of_scope import Clue, gather_clues, mean_keyness, nearest_similarities
from ..decisions.scope_fitting import FEWEST_HELD_OUT, measure_keyness
from ..decisions.verdicts import Opinions
from ..encoders import Encode
from ..fitting.folds import FOLDS
from ..rows import Rows
from ..text.background import BACKGROUND
from ..text.tokens import Found
from ..text.vocabulary import Vocabulary
from .preparation import Prepared

_MAX_OUTSIDERS = 5_000  # that are kept in a model; each is compared with every text
_PILE_SAMPLE = 500


class Clues(NamedTuple):
    """The clues of each text, none of which the text has had a part in."""

    inside: Floats  # (held-out examples, clues)
    everyday: Floats  # (everyday sentences, clues)
    outsiders: Floats  # (examples of "none", clues)
    pile: Floats  # (some uncategorised texts, clues), if there are too few held-out examples
    outsider_is_sampled: Flags
    outsider_opinions: Opinions
    keyness: Floats  # for the finished model
    vectors: Ints | None  # of the everyday sentences and the examples of "none"


def gather_held_out_clues(prepared: Prepared, fitted: Fitted, encode: Encode) -> Clues:
    dataset, vocabulary = prepared.dataset, prepared.dataset.vocabulary
    nones = prepared.outsiders.take(range(min(len(prepared.outsiders.texts), _MAX_OUTSIDERS)))
    texts, own = [*prepared.quotes.readable(nones.texts), *BACKGROUND], slice(0, len(nones.texts))
    found, counts, opinions = _read(texts, vocabulary, fitted.predictor, encode)

    examples, inside, outside = dataset.labels.height, dataset.counts.column_counts(), counts.column_counts()
    held_words, held_folds = np.zeros(len(fitted.held), np.float32), dataset.folds[fitted.held]
    for fold in np.unique(held_folds):
        rows, places = np.flatnonzero(dataset.folds == fold), np.flatnonzero(held_folds == fold)
        others = inside - dataset.counts.take(rows).column_counts()
        keyness = measure_keyness(others, examples - len(rows), outside, len(texts))
        held_words[places] = mean_keyness(prepared.found.take(fitted.held[places]), keyness)
    outside_words = np.zeros(len(texts), np.float32)
    for rows in (np.arange(fold, len(texts), FOLDS) for fold in range(FOLDS)):
        others = outside - counts.take(rows).column_counts()
        keyness = measure_keyness(inside, examples, others, len(texts) - len(rows))
        outside_words[rows] = mean_keyness(found.take(rows), keyness)

    held_clues, outside_clues = (
        gather_clues(fitted.opinions, held_words),
        gather_clues(opinions, outside_words),
    )
    vectors, pile_clues = opinions.encoded.vectors if opinions.encoded else None, held_clues[:0]
    if vectors is not None and fitted.opinions.encoded:
        held_clues[:, Clue.OUTSIDER] = nearest_similarities(fitted.opinions.encoded.vectors, vectors)
        outside_clues[:, Clue.OUTSIDER] = nearest_similarities(
            vectors, vectors, rank=2
        )  # the first is itself
        if dataset.pile and len(fitted.held) < FEWEST_HELD_OUT:
            _, _, piled = _read(dataset.pile[:_PILE_SAMPLE], vocabulary, fitted.predictor, encode)
            assert piled.encoded is not None
            pile_clues = gather_clues(piled, np.zeros(len(piled.fit), np.float32))
            pile_clues[:, Clue.OUTSIDER] = nearest_similarities(piled.encoded.vectors, vectors)
    return Clues(
        pile=pile_clues,
        inside=held_clues,
        everyday=outside_clues[own.stop :],
        outsiders=outside_clues[own],
        outsider_is_sampled=np.array(nones.sampled or [False] * own.stop, bool),
        outsider_opinions=opinions.part(own),
        keyness=measure_keyness(inside, examples, outside, len(texts)),
        vectors=vectors,
    )


def _read(
    texts: Sequence[str], vocabulary: Vocabulary, predictor: Predictor, encode: Encode
) -> tuple[Found, Rows, Opinions]:
    """With no text settled by its words."""
    found = vocabulary.find(vocabulary.tokenizer.split(texts))
    counts = vocabulary.count(found)
    batch = Batch(texts, counts, np.zeros(len(texts), np.int8), np.zeros(len(texts), bool))
    return found, counts, predictor.opinions(batch, encode)
