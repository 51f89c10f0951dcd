"""Keeping segments few and free of deleted text."""

from collections.abc import Iterable, Sequence

from msgspec.structs import replace
from xxhash import xxh3_64_hexdigest

from ..errors import Damaged
from ..formats.segments import is_unpaged
from ..records.limits import MB
from .classifier import Classifier
from .corpus import Corpus
from .head import Head, SegmentRef
from .sealing import damaged
from .segment_objects import StoredSegment, write_segment
from .segments import Stored

SEGMENT_BYTES = 48 * MB
# A write takes in the newest segments while they are not much larger than itself. That keeps segments few,
# and each document is rewritten only a logarithmic number of times.
_MERGE_ALWAYS_BYTES = 8192
_MERGE_RATIO = 4
_MERGE_MOST_BYTES = 8 * MB


def appended(
    classifier: Classifier, refs: list[SegmentRef], added: list[Stored], superseded: set[int]
) -> list[SegmentRef]:
    """The segments after a write."""
    size, kept = sum(document.size for document in added), len(refs)
    while kept and refs[kept - 1].size <= max(_MERGE_ALWAYS_BYTES, _MERGE_RATIO * size):
        size += refs[kept - 1].size
        if size > _MERGE_MOST_BYTES:
            break
        kept -= 1
    try:
        return refs[:kept] + _merge(classifier, refs[:kept], refs[kept:], superseded, added, on_top=True)
    except Damaged:
        return refs + _merge(classifier, refs, [], superseded, added, on_top=True)


def compact(classifier: Classifier) -> None:
    """Rewrite the segments that hold deleted text, join small neighbours, and drop unused vectors.

    Segments without checksums, and damaged ones that have lost nothing, are rewritten too.
    """
    from .vectors import FOLDER, StoredVectors

    start = classifier.refresh().segments
    worn = {ref for ref in start if is_unpaged(ref) or classifier.damage.get(ref.key) is False}
    if classifier.head.compacted == _digest(start) and not worn:
        return
    refs = list(start)
    dirty = worn | {
        segment.ref
        for segment, dead in Corpus(classifier).layers
        if len(dead) and not set(dead.tolist()).isdisjoint(segment.directory().numbers.tolist())
    }
    broken = {ref for ref in start if classifier.damage.get(ref.key)}
    for run in _runs(start, broken):
        if len(run) > 1 or run[0] in dirty - broken:
            at = refs.index(run[0])
            later = Corpus(classifier, refs[at + len(run) :]).layers
            superseded = {number for segment, _ in later for number in segment.superseded.tolist()}
            merged = _merge(classifier, refs[:at], run, superseded)
            refs[at : at + len(run)] = merged
            _replace_run(classifier, run, merged)
            if classifier.head.segments[: at + len(merged)] != tuple(refs[: at + len(merged)]):
                return  # what may be dropped from later segments depends on the earlier ones
    if any(classifier.store.list(classifier.key("data", FOLDER))):
        classifier.refresh()
        StoredVectors(classifier).prune(each.text for each in Corpus(classifier).documents())
    if classifier.head.trained or not classifier.head.trainable:  # or a training may yet add old vectors
        classifier.update(lambda head: replace(head, compacted=_digest(refs)))


def _runs(refs: tuple[SegmentRef, ...], apart: set[SegmentRef]) -> list[list[SegmentRef]]:
    """Neighbours to join. A large segment is not rewritten for the sake of a much smaller one."""
    runs: list[list[SegmentRef]] = []
    for ref in refs:
        size = sum(each.size for each in runs[-1]) if runs else SEGMENT_BYTES
        joins = size + ref.size <= SEGMENT_BYTES and apart.isdisjoint([runs[-1][-1], ref])
        if joins and runs[-1][-1].size <= 16 * ref.size:
            runs[-1].append(ref)
        else:
            runs.append([ref])
    return runs


def _replace_run(classifier: Classifier, run: list[SegmentRef], merged: list[SegmentRef]) -> None:
    def change(head: Head) -> Head:
        refs = list(head.segments)
        at = refs.index(run[0]) if run[0] in refs else len(refs)
        if refs[at : at + len(run)] != run:
            return head  # a writer has merged part of it meanwhile
        refs[at : at + len(run)] = merged
        return replace(head, segments=tuple(refs))

    classifier.update(change)


def _merge(
    classifier: Classifier,
    older: Sequence[SegmentRef],
    run: Sequence[SegmentRef],
    superseded: set[int],
    added: Iterable[Stored] = (),
    *,
    on_top: bool = False,
) -> list[SegmentRef]:
    """One segment, or none if nothing is left, in place of a run of them less `superseded` plus `added`."""
    documents = [each for each in Corpus(classifier, run).documents() if each.number not in superseded]
    for ref in run:
        if classifier.damage.get(ref.key):  # a backup may yet restore it: only a repair gives it up
            raise damaged(ref.key)
    documents += added
    hidden = superseded.union(*(StoredSegment(classifier, ref).superseded.tolist() for ref in run))
    hidden = {number for number in hidden if any(ref.first <= number <= ref.last for ref in older)}
    if not documents and not hidden:
        return []
    return [write_segment(classifier, documents, hidden, older if on_top else None)]


def _digest(refs: Iterable[SegmentRef]) -> str:
    return xxh3_64_hexdigest(" ".join(ref.key for ref in refs).encode())
