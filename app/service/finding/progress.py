"""How far a search has come, and how many of the wanted texts it has surely found."""

import math

import numpy as np
from msgspec.structs import replace

from ...engine.arrays import Flags, Ints
from ...engine.finding.stopping import Draws, missed_at_most, more_to_read
from ...records.finding import DEFAULT_TARGET, SearchProgress, statement_of
from ...repository.trails import Draw, Trail, load_trail
from .offering import among_draws, drawn, places_of, pooled_since
from .search import Search


def search_progress(search: Search, target: float = DEFAULT_TARGET) -> SearchProgress:
    """Every label counts as read. Only the texts that the search offered speak for the unread ones."""
    trail = load_trail(search.classifier, search.identity, search.file)
    draws = drawn(search, trail)
    places = places_of(search, draws)
    is_found, is_skipped = search.wanted[places], ~search.read[places]
    is_waiting = search.unread & ~among_draws(search, draws)
    found, read = (int((flags & search.covered).sum()) for flags in (search.wanted, search.read))
    skipped, waiting = int(is_skipped.sum()), int(is_waiting.sum())

    # People skip the texts that they are unsure of, so each one counts as wanted until it is answered.
    missed = skipped + missed_at_most(
        _evidence(search, trail, draws, is_found | is_skipped, is_waiting), waiting
    )
    allowed = math.floor(found / target + 1e-9) - found
    further = 0
    if missed > allowed:
        answered = _evidence(search, trail, draws, is_found, is_waiting)
        further = skipped + more_to_read(answered, waiting, allowed)
    progress = SearchProgress(
        category=search.category.name,
        found=found,
        read=read,
        unread=skipped + waiting,
        skipped=skipped,
        missed_at_most=missed,
        recall_at_least=found / (found + missed) if missed else 1.0,
        target=target,
        more_to_read=further,
        curve=_curve(is_found[~is_skipped], read, found),
    )
    return replace(progress, statement=statement_of(progress))


def _evidence(search: Search, trail: Trail, draws: list[Draw], hits: Flags, is_waiting: Flags) -> Draws:
    """A draw says nothing of the texts that came after it, nor of those that a colleague was holding."""
    offers, pools, since = (
        np.array([(each.offer, each.pool, each.since) for each in draws], int).reshape(-1, 3).T
    )
    ahead = _overlaps(offers.searchsorted(since[hits]), np.flatnonzero(hits) + 1, len(draws))
    until = np.full(len(search.keys) + 1, trail.offers)
    for offer in trail.open.values():
        np.minimum.at(until, places_of(search, offer.draws), [each.offer for each in offer.draws])
    firsts = offers.searchsorted(pooled_since(trail, search.keys[is_waiting]))
    present = _overlaps(firsts, offers.searchsorted(until[:-1][is_waiting], "right"), len(draws))
    return Draws(hits, pools, ahead, is_waiting.sum() - present)


def _overlaps(starts: Ints, stops: Ints, count: int) -> Ints:
    """For each number below `count`, how many of the ranges hold it."""
    begun, ended = (np.bincount(ends, minlength=count + 1) for ends in (starts, np.maximum(starts, stops)))
    return (begun - ended).cumsum()[:count]


def _curve(is_found: Flags, read: int, found: int) -> list[tuple[int, int]]:
    """What was labelled outside the search stands at the start."""
    read_before, found_before = read - len(is_found), found - int(is_found.sum())
    finds = enumerate((read_before + 1 + np.flatnonzero(is_found)).tolist(), found_before + 1)
    points = [(read_before, found_before), *((at, count) for count, at in finds), (read, found)]
    return list(dict.fromkeys(points))
