"""Sets held-out examples beside outsiders: everyday sentences, and a person's examples of "none"."""

from collections.abc import Sequence

import numpy as np

from ..algorithms.protocol import Batch, Fitted, Predictor
from ..arrays import Floats, Ints
from ..decisions.out_of_scope import Outsiders, gather_clues, mean_keyness
from ..decisions.scope_fitting import FEWEST_HELD_OUT, Clues, measure_keyness
from ..decisions.verdicts import Opinions
from ..encoders import Encode
from ..fitting.folds import FOLDS
from ..rows import Rows
from ..text.background import BACKGROUND
from ..text.tokens import Found
from ..text.vocabulary import Vocabulary
from .preparation import Prepared

_PILE_SAMPLE = 500  # texts; they place its lowest fiftieth well enough
_IMAGINED_NONES = 3  # so that the first example does not condemn each of its words


def gather_held_out_clues(prepared: Prepared, fitted: Fitted, encode: Encode) -> tuple[Clues, Opinions]:
    """Also the opinions of the examples of "none"."""
    dataset, vocabulary = prepared.dataset, prepared.dataset.vocabulary
    nones = prepared.nones
    texts, own = [*prepared.quotes.readable(nones.texts), *BACKGROUND], slice(0, len(nones.texts))
    found, counts, opinions = _read(texts, vocabulary, fitted.predictor, encode)

    encoded = opinions.encoded
    outsiders = Outsiders(encoded.vectors, int((encoded.rows < own.stop).sum())) if encoded else None
    held_words, outside_words, keyness = _word_clues(prepared, fitted.held, found, counts, own.stop)
    outside = gather_clues(opinions, outside_words, outsiders, are_outsiders=True)
    pile = dataset.pile[:_PILE_SAMPLE] if encoded and len(fitted.held) < FEWEST_HELD_OUT else ()
    of_pile = _read(pile, vocabulary, fitted.predictor, encode)[2] if pile else opinions.part(slice(0))
    return Clues(
        inside=gather_clues(fitted.opinions, held_words, outsiders),
        everyday=outside[own.stop :],
        nones=outside[own],
        pile=gather_clues(of_pile, np.zeros(len(pile), np.float32), outsiders),
        keyness=keyness,
        outsiders=outsiders,
    ), opinions.part(own)


def _word_clues(
    prepared: Prepared, held: Ints, found: Found, counts: Rows, nones: int
) -> tuple[Floats, Floats, Floats]:
    """Those of the held rows and of the outsiders, each without its own fold, and the keyness from all."""
    dataset = prepared.dataset
    examples, inside = dataset.labels.height, dataset.counts.column_counts()
    # A person's few examples of "none" count as much as all the everyday sentences together.
    shares = np.where(np.arange(counts.height) < nones, 1 / (nones + _IMAGINED_NONES), 1 / len(BACKGROUND))

    def rates(rows: Ints) -> Floats:
        part = counts.take(rows)
        return np.bincount(part.columns, shares[rows].repeat(part.lengths), counts.width).astype(np.float64)

    outside, held_folds = rates(np.arange(counts.height)), dataset.folds[held]
    of_held, of_outsiders = np.zeros(len(held), np.float32), np.zeros(counts.height, np.float32)
    for fold in np.unique(held_folds):
        rows, places = np.flatnonzero(dataset.folds == fold), np.flatnonzero(held_folds == fold)
        others = inside - dataset.counts.take(rows).column_counts()
        keyness = measure_keyness(others, examples - len(rows), outside)
        of_held[places] = mean_keyness(prepared.found.take(held[places]), keyness)
    for rows in (np.arange(fold, counts.height, FOLDS) for fold in range(FOLDS)):
        keyness = measure_keyness(inside, examples, outside - rates(rows))
        of_outsiders[rows] = mean_keyness(found.take(rows), keyness)
    return of_held, of_outsiders, measure_keyness(inside, examples, outside)


def _read(
    texts: Sequence[str], vocabulary: Vocabulary, predictor: Predictor, encode: Encode
) -> tuple[Found, Rows, Opinions]:
    """With no text settled by its words."""
    found = vocabulary.find(vocabulary.tokenizer.split(texts))
    counts = vocabulary.count(found)
    batch = Batch(texts, counts, np.zeros(len(texts), np.int8), np.zeros(len(texts), bool))
    return found, counts, predictor.opinions(batch, encode)
