"""Names for array types, and small routines for ragged arrays, hashing and scores."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Keys = NDArray[np.uint64]

_ODD = np.uint64(0x9E3779B97F4A7C15)  # 2⁶⁴ over the golden ratio, the multiplier of Fibonacci hashing
# Picking a row's best one by one beats sorting it if few are wanted, unless the scores are few too.
_COLUMNS_FOR_EACH_PICK, _FEW_SCORES = 8, 4096


def starts_of(lengths: Ints | Sequence[int]) -> Ints:
    """Where each of several pieces starts when they are laid end to end, then where the last one ends."""
    starts = np.zeros(len(lengths) + 1, np.int64)
    np.add.accumulate(lengths, out=starts[1:], dtype=np.int64)
    return starts


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The ranges [start, start + length), end to end."""
    ends = lengths.cumsum()
    indices: Ints = (starts - ends + lengths).repeat(lengths)
    indices += np.arange(len(indices))
    return indices


def batches(sizes: Ints, limit: int) -> list[slice]:
    """Cuts items of these sizes into consecutive slices of about `limit` in all."""
    total = int(sizes.sum())
    if total <= limit:
        return [slice(0, len(sizes))]
    count = -(-total // limit)
    cuts = sizes.cumsum().searchsorted(np.arange(1, count) * total // count) + 1
    return [slice(*ends) for ends in pairwise(sorted({0, *cuts.tolist(), len(sizes)}))]


def scrambled(keys: Keys) -> Keys:
    """A one-to-one mixing of bits, so that sums and prefixes of keys serve as hashes."""
    mixed = keys * _ODD
    mixed ^= mixed >> np.uint64(32)
    mixed *= _ODD
    mixed ^= mixed >> np.uint64(29)
    return mixed


def shuffled(count: int, seed: int) -> Ints:
    """A permutation that is the same in every version of numpy."""
    return scrambled(scrambled(np.arange(count, dtype=np.uint64)) + np.uint64(seed % 2**64)).argsort()


def number_distinct(keys: Keys) -> tuple[Ints, Ints]:
    """A number for each key, equal for equal keys, and for each number the place of a key that has it.

    This is a hash table filled in rounds, which takes a quarter of the time of `np.unique`'s sort.
    """
    everywhere = np.arange(len(keys))
    twins = _slot_owners(keys, everywhere)
    waiting = (keys[twins] != keys).nonzero()[0]
    rehashed = keys[waiting]
    while len(waiting):
        rehashed = scrambled(rehashed)
        twins[waiting] = owners = _slot_owners(rehashed, waiting)
        lost = keys[owners] != keys[waiting]
        waiting, rehashed = waiting[lost], rehashed[lost]
    places = (twins == everywhere).nonzero()[0]
    numbers = np.empty(len(keys), np.int32)
    numbers[places] = everywhere[: len(places)]
    return numbers[twins], places


def places_in(known: Keys, keys: Keys) -> Ints:
    """For each key, a place at which `known` has it, or -1."""
    if not len(known):
        return np.full(len(keys), -1)
    order = known.argsort(kind="stable")  # which is quick if they are in order already
    places = order.take(known[order].searchsorted(keys), mode="clip")
    return np.where(known[places] == keys, places, -1)


def _slot_owners(keys: Keys, places: Ints) -> Ints:
    """For each key, the place of the last key that falls into the same slot."""
    bits = max(len(keys).bit_length(), 10)
    slots = ((keys * _ODD) >> np.uint64(64 - bits)).view(np.int64)
    table = np.empty(1 << bits, np.int64)
    table[slots] = places
    return table[slots]


def unit_rows(vectors: Floats) -> Floats:
    """Scaled to length 1 along the last axis. A vector of zeros stays so."""
    units: Floats = vectors / np.sqrt((vectors * vectors).sum(axis=-1, keepdims=True) + 1e-24)
    return units


def softmax(scores: Floats) -> Floats:
    shares: Floats = scores - scores.max(axis=1, keepdims=True)
    np.exp(shares, out=shares)
    shares /= shares.sum(axis=1, keepdims=True)
    return shares


def log_sum_exp(scores: Floats) -> Floats:
    """(rows, 1) the logarithm of the softmax's divisor."""
    highest = scores.max(axis=1, keepdims=True)
    totals: Floats = highest + np.log(np.exp(scores - highest).sum(axis=1, keepdims=True))
    return totals


def sigmoid(scores: Floats) -> Floats:
    shares: Floats = 1 / (1 + np.exp(-scores.clip(-30, 30)))
    return shares


def logit(likelihoods: Floats) -> Floats:
    """The inverse of `sigmoid`, kept finite."""
    odds: Floats = np.log((likelihoods + 1e-6) / (1 + 1e-6 - likelihoods))
    return odds


def best_columns(scores: Floats, count: int) -> Ints:
    """(rows, count) columns of each row's highest scores, best first."""
    if count * _COLUMNS_FOR_EACH_PICK > scores.shape[1] or scores.size < _FEW_SCORES:
        return (-scores).argsort(axis=1, kind="stable")[:, :count]
    left, rows = scores.copy(), np.arange(len(scores))
    best = np.empty((len(scores), count), np.intp)
    for place in range(count):
        best[:, place] = left.argmax(axis=1)
        left[rows, best[:, place]] = -np.inf
    return best


def centred(vectors: Floats) -> Floats:
    """Of length 1. In place, since a large pile's vectors are most of the memory. Rows of zeros stay so."""
    has_content = vectors.any(axis=1, keepdims=True)
    vectors -= (vectors.sum(axis=0, dtype=np.float64) / max(has_content.sum(), 1)).astype(np.float32)
    vectors *= has_content / np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12)[:, None]
    return vectors
