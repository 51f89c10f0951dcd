"""Orders uncategorised texts by how much labelling them would teach, and groups those that are alike."""

from collections.abc import Iterator, Sequence
from itertools import chain

import numpy as np

from ..arrays import Floats, Ints, shuffled
from ..decisions.verdicts import Decisions, Refusal
from ..encoders import Encode
from ..model import Model
from ..text.tf_idf import inverse_document_frequencies, unit_tf_idf
from ..text.tokens import Tokenizer
from ..text.vocabulary import learn_vocabulary

RANDOM_EVERY = 5  # so that the report is not judged on hard cases alone

# The most doubtful texts, which are compared in pairs. More give more variety, in quadratic time and memory.
_FEWEST_CANDIDATES, _MOST_CANDIDATES = 600, 2_000
_COMPARED_CHARACTERS = 1_000  # of each text, which bounds the time
_ALIKE = 0.2**2  # by eye, the similarity from which two short texts share more than common words


def labelling_order(
    texts: Sequence[str], model: Model | None, encode: Encode, count: int, seed: int
) -> list[int]:
    """Indices of the `count` texts to label next: doubtful, typical of many others, and unlike each other."""
    if not texts:
        return []
    at_random = shuffled(len(texts), seed)
    doubts = np.ones(len(texts)) if model is None else _doubts(texts, model, encode)
    by_doubt = at_random[(-doubts[at_random]).argsort(kind="stable")]
    candidates = by_doubt[: min(max(2 * count, _FEWEST_CANDIDATES), _MOST_CANDIDATES)]
    similarities = _similarities([texts[row] for row in candidates.tolist()])
    best = chain(_varied(candidates, similarities, doubts[candidates]), by_doubt.tolist())
    any_other = iter(at_random.tolist())

    chosen: dict[int, None] = {}
    for place in range(1, min(count, len(texts)) + 1):
        source = best if place % RANDOM_EVERY else any_other
        chosen[next(row for row in source if row not in chosen)] = None
    return list(chosen)


def similar_groups(texts: Sequence[str], kinds: Ints, size: int) -> Iterator[list[int]]:
    """Disjoint groups of two to `size` texts of one kind, each gathered around its first.

    The closest groups come first, and the kinds take turns. Texts of kind -1 must also share words.
    """
    if not texts:
        return
    closeness = _similarities(list(texts))  # (text, text)
    is_known = kinds >= 0
    closeness[is_known] += _ALIKE
    closeness[(kinds[:, None] != kinds) | (closeness < _ALIKE)] = 0
    np.fill_diagonal(closeness, 0)
    turns = np.zeros(len(texts))  # how many groups each text's kind has had
    others = min(size, len(texts)) - 1
    while closeness.any():
        tightness = -np.partition(-closeness, others - 1, axis=1)[:, :others].sum(axis=1)
        first = int((tightness / (1 + turns)).argmax())
        nearest = (-closeness[first]).argsort(kind="stable")[:others]
        group = [first, *nearest[closeness[first, nearest] > 0].tolist()]
        yield group
        closeness[group] = closeness[:, group] = 0
        turns[is_known & (kinds == kinds[first])] += 1


def _doubts(texts: Sequence[str], model: Model, encode: Encode) -> Floats:
    """From 0 for a clear answer to 1 for a toss-up."""
    answers = Decisions.join(list(model.answer(texts, encode, None, 3)))
    likelihoods = answers.likelihoods
    if model.multi_label:
        doubts: Floats = np.maximum(1 - np.abs(2 * likelihoods - 1).min(axis=1), 1 - likelihoods[:, 0])
    else:
        doubts = 1 - (likelihoods[:, 0] - likelihoods[:, 1])
    # A text that fits nothing may be the first of a new category, but a blank one teaches nothing.
    doubts[answers.refusals > 0] = 1
    doubts[answers.refusals == Refusal.EMPTY] = 0
    return doubts


def _similarities(texts: list[str]) -> Floats:
    tokenizer = Tokenizer()
    _, counts, _ = learn_vocabulary(
        tokenizer, tokenizer.split([text[:_COMPARED_CHARACTERS] for text in texts])
    )
    vectors = unit_tf_idf(counts, inverse_document_frequencies(counts)).to_scipy()
    # Squared, so that sharing a few common words counts for little.
    similarities: Floats = (vectors @ vectors.T).toarray() ** 2
    return similarities


def _varied(rows: Ints, similarities: Floats, worth: Floats) -> Iterator[int]:
    """Each next row is the one most like the worthy rows that no earlier one resembles."""
    gains = similarities * worth.astype(np.float32)  # (choice, row it stands for)
    totals = gains.sum(axis=1)
    covered = np.zeros(len(rows), np.float32)
    for _ in rows:
        best = int(totals.argmax())
        yield int(rows[best])
        helped = (gains[best] > covered).nonzero()[0]
        shared = np.minimum(gains[:, helped], gains[best, helped]) - covered[helped]
        totals -= np.maximum(shared, 0).sum(axis=1)
        covered[helped] = gains[best, helped]
        totals[best] = -np.inf
