"""Hands out the next texts of a search, and notes them in its trail."""

import time
from collections.abc import Sequence

import numpy as np

from ...engine.arrays import Flags, Ints, Keys, places_in
from ...repository.corpus import Corpus
from ...repository.segments import Stored
from ...repository.trails import Draw, Offer, Trail, change_trail, load_trail
from ..encoders import Encoders
from ..team import CLAIM_SECONDS, share_out
from .ordering import likeliest_first
from .search import Search


def next_texts(
    search: Search,
    encoders: Encoders,
    count: int,
    *,
    skip: Sequence[str] = (),
    showing: Sequence[str] = (),
    seconds: float | None = None,
) -> list[Stored]:
    """For the caller alone. Texts that were passed over come first, since they hold the bound down.

    The caller has come, or is about to come, to those that they `skip` and are `showing`.
    """
    classifier, corpus = search.classifier, Corpus(search.classifier)
    order = likeliest_first(search, encoders, seconds)
    is_drawn = among_draws(search, drawn(search, load_trail(classifier, search.identity, search.file)))
    by_id = {each.id: each.text_key for each in corpus.with_ids([*skip, *showing])}
    held = np.array([by_id[id] for id in dict.fromkeys([*skip, *showing]) if id in by_id], np.uint64)
    order = order[~np.isin(search.keys[order], held)]
    order = order[np.argsort(~is_drawn[order], kind="stable")]

    def best(count: int) -> list[Stored]:
        numbers = search.numbers[order[:count]]
        documents = {each.number: each for each in corpus.fetch(numbers)}
        return [documents[number] for number in numbers.tolist() if number in documents]

    offered = share_out(classifier, "uncategorised", best, count, len(order), showing)
    keys = np.append(held, np.array([each.text_key for each in offered], np.uint64))
    change_trail(classifier, search.identity, search.file, lambda trail: _with_offer(search, trail, keys))
    return offered


def drawn(search: Search, trail: Trail, seats: Sequence[str] | None = None) -> list[Draw]:
    """The draws that people have come to, in the order of their offers, less those of deleted texts.

    Of an open offer, of these `seats` or of all, they have come as far as its last text that is read.
    """
    draws = list(trail.draws)
    for seat in trail.open if seats is None else seats:
        is_read = np.append(search.read, False)[places_of(search, trail.open[seat].draws)]
        draws += trail.open[seat].draws[: np.flatnonzero(is_read).max(initial=-1) + 1]
    draws.sort(key=lambda draw: draw.offer)
    places = places_of(search, draws)
    _, firsts = np.unique(places, return_index=True)
    is_covered = np.append(search.covered, False)[places]
    return [draws[at] for at in np.sort(firsts[is_covered[firsts]]).tolist()]


def places_of(search: Search, draws: Sequence[Draw]) -> Ints:
    """Among the stored texts, or -1."""
    return places_in(search.keys, np.array([draw.key for draw in draws], np.uint64))


def among_draws(search: Search, draws: Sequence[Draw]) -> Flags:
    return np.isin(np.arange(len(search.keys)), places_of(search, draws))


def pooled_since(trail: Trail, keys: Keys) -> Ints:
    """As in a `Draw`. A text that was not in the last pool is first in the next."""
    since = np.append(np.frombuffer(trail.since, np.uint32), [trail.offers + 1])
    return since[places_in(np.frombuffer(trail.pool, np.uint64), keys)]


def _with_offer(search: Search, trail: Trail, keys: Keys) -> Trail:
    now, seat, number = time.time(), search.classifier.caller.seat, trail.offers + 1
    ended = [each for each, offer in trail.open.items() if each == seat or now - offer.made > CLAIM_SECONDS]
    draws = drawn(search, trail, ended)
    pool = search.keys[search.unread & ~among_draws(search, draws)]
    keys = keys[np.isin(keys, pool)]
    offered = zip(keys.tolist(), pooled_since(trail, keys).tolist(), strict=True)
    offer = Offer(now, [Draw(key, number, len(pool) - at, since) for at, (key, since) in enumerate(offered)])
    return Trail(
        offers=number,
        draws=draws,
        open={each: trail.open[each] for each in trail.open if each not in ended} | {seat: offer},
        pool=pool.tobytes(),
        since=pooled_since(trail, pool).astype(np.uint32).tobytes(),
    )
