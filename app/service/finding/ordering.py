"""The unread texts of a search, likeliest first. The ranker learns afresh from the labels each time."""

from bisect import bisect_right
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from ...engine.arrays import Flags, Floats, Ints, centred
from ...engine.encoders import encoders_for
from ...engine.finding.ranker import Features, rank, words_of
from ...engine.rows import Rows
from ...engine.text.languages import is_english
from ...engine.text.mail import own_words
from ...errors import TooLarge, Unavailable
from ...records import limits
from ...records.downloads import Download
from ...repository.vectors import StoredVectors
from ..encoders import Encoders
from ..table.rows import stored_documents
from ..training.learning import encoding_seconds
from .search import Search, require_start

_MOST_EXAMPLES = 5_000  # of each kind, among the texts that a search does not cover
_LOADED_AT_ONCE = 5_000


class _Pile(NamedTuple):
    texts: list[str]  # with the description last
    words: Rows
    english: bool


def likeliest_first(search: Search, encoders: Encoders, seconds: float | None) -> Ints:
    """Places among the stored texts.

    It encodes for about so many `seconds`, and the next call gets further. With None, it does all that is
    left. Only then does it wait for an encoder's download.
    """
    require_start(search)
    unread = search.unread
    if not unread.any():
        return np.flatnonzero(unread)
    if (covered := int(search.covered.sum())) > limits.SEARCHED_TEXTS:
        raise TooLarge(
            f"A search covers at most {limits.SEARCHED_TEXTS:,} different texts, and this one has "
            f"{covered:,}. Split them into files, and search one file at a time."
        )
    is_used = search.covered.copy()
    for kind in (search.wanted, search.read & ~search.wanted):
        is_used[np.flatnonzero(kind & ~search.covered)[:_MOST_EXAMPLES]] = True
    places = np.flatnonzero(is_used)
    features = _features(search, places, encoders, seconds)
    ranked: Ints = places[rank(features, search.wanted[places], unread[places])]
    return ranked


def _features(search: Search, places: Ints, encoders: Encoders, seconds: float | None) -> Features:
    classifier, description = search.classifier, search.category.description
    settings, cache = classifier.head.settings, classifier.models
    slot = classifier.head.incarnation, "search", search.identity, search.file
    version = xxh3_64_intdigest(search.keys[places].tobytes()), description, settings
    complete: Features | None = cache.peek((*slot, "features"), version)
    if complete is not None:
        return complete

    def read() -> _Pile:
        documents = stored_documents(classifier, search.numbers[places])
        texts = [*(own_words(each.text) if each else "" for each in documents), description]
        return _Pile(texts, words_of(texts), is_english(texts))

    with cache.lock_for(slot):  # people who search together take turns, and so encode each text once
        pile = cache.get(slot, version, read, lambda it: sum(map(len, it.texts)) + it.words.values.nbytes * 2)
        meaning, is_complete = np.zeros((len(pile.texts), 0), np.float32), not settings.reads_meaning
        names = [settings.encoder] if settings.encoder else encoders_for(english=pile.english)
        for name in names if settings.reads_meaning else ():
            with suppress(Unavailable):
                encoders.load(name, None if seconds is None else _do_not_wait)
                meaning, is_complete = _meaning(search, search.read[places], pile, encoders, name, seconds)
                break
            if encoders.is_coming(name):  # the words rank alone until it is here
                break
    features = Features(pile.words, meaning)
    if is_complete:
        cache.keep((*slot, "features"), version, features, meaning.nbytes + pile.words.values.nbytes * 2)
    return features


def _do_not_wait(download: Download) -> None:
    raise Unavailable(str(download))


def _meaning(
    search: Search, is_read: Flags, pile: _Pile, encoders: Encoders, name: str, seconds: float | None
) -> tuple[Floats, bool]:
    """Also says whether every text is encoded. Those that teach come first."""
    vectors, (*texts, description) = StoredVectors(search.classifier), pile.texts
    encoded = set(vectors.known(name, texts))
    order = np.argsort(~is_read, kind="stable").tolist()
    missing = [row for row in order if texts[row] not in encoded]
    costs = list(accumulate(encoding_seconds([texts[row]]) for row in missing))
    affordable = len(missing) if seconds is None else bisect_right(costs, seconds)
    rows = [row for row in order if texts[row] in encoded] + missing[:affordable]

    described = encoders.encode(name, [description])[0, 0]
    meaning = np.zeros((len(pile.texts), len(described)), np.float32)
    meaning[-1] = described * bool(description)
    for start in range(0, len(rows), _LOADED_AT_ONCE):
        part = rows[start : start + _LOADED_AT_ONCE]
        meaning[part] = vectors.of(name, [texts[row] for row in part], encoders.encode)[:, 0]
    return centred(meaning), affordable == len(missing)
