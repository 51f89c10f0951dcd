"""Looking up what people have said of some texts, at little cost where they have said nothing."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

import numpy as np
from msgspec.structs import replace

from ..errors import Damaged
from ..records.documents import NONE
from ..records.votes import Vote, count_votes
from .classifier import Classifier
from .corpus import Corpus
from .fingerprints import as_array
from .head import SegmentRef
from .segment_objects import StoredSegment
from .segments import Numbers, Stored

_FEW_KEYS = 3  # those of one document; more would push all else out of the cache


def stored_votes(classifier: Classifier, keys: Sequence[int]) -> dict[int, list[Vote]]:
    """By text key, the votes on each text that has any, with the categories' names."""
    with suppress(Damaged):  # the model still answers
        return classifier.reading(lambda: _look_up(classifier, keys))
    return {}


def _look_up(classifier: Classifier, keys: Sequence[int]) -> dict[int, list[Vote]]:
    head, cache = classifier.head, classifier.objects
    wanted, stored = as_array(keys), set[int]()
    for ref in head.segments:
        known = cache.get((ref.key, "keys"), None, partial(_keys_in, classifier, ref), lambda it: it.nbytes)
        if len(known):
            stored.update(wanted[known.take(known.searchsorted(wanted), mode="clip") == wanted].tolist())
    if not 0 < len(stored) <= _FEW_KEYS:
        return _read(classifier, stored) if stored else {}
    return cache.get(
        (head.incarnation, "votes", *stored),
        head.revision,
        partial(_read, classifier, stored),
        lambda _: 1000,
    )


def _keys_in(classifier: Classifier, ref: SegmentRef) -> Numbers:
    """None of a segment that holds only the pile, which may be large."""
    segment = StoredSegment(classifier, ref)
    return segment.keys() if any(segment.directory().sets) else np.empty(0, np.uint64)


def _read(classifier: Classifier, keys: set[int]) -> dict[int, list[Vote]]:
    head, by_text = classifier.head, dict[int, list[Stored]]()
    arrivals, names = head.arrivals(), head.taxonomy.names
    for each in Corpus(classifier).with_keys(keys):
        if each.label:
            unconsidered = arrivals.unconsidered(each.label, each.labelled, each.unconsidered)
            tones = head.taxonomy.named_tones(each.tones, each.label)
            by_text.setdefault(each.text_key, []).append(
                replace(each, unconsidered=unconsidered, tones=tones)
            )
    return {
        key: [
            vote._replace(
                label=NONE if vote.label == NONE else names(vote.label), unconsidered=names(vote.unconsidered)
            )
            for vote in count_votes(documents)
        ]
        for key, documents in by_text.items()
    }
