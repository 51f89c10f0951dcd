"""Sorting a file: one result for each of its rows."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

from ...jobs.state import Output
from ...records.results import Result
from ..classifying import Sorter
from .unsorted import Unsorted

if TYPE_CHECKING:
    from ...ingest.reading import Batch

Sorted = Iterable[tuple["Batch", Sequence[Result]]]

A = TypeVar("A")
B = TypeVar("B")

# Of the texts that the engine gets at once. Encoding is slow, and its progress should show.
_GROUP_CHARACTERS, _ENCODED_GROUP_CHARACTERS = 16_000_000, 1_000_000


def ranked_for(sorter: Sorter, format: Output | None, top: int) -> int | None:
    """How many categories to rank. A sheet needs the likelihood of each category given, and no other."""
    several = sorter.model.gives_several
    return top if format == "json" else None if several else 1


def sort_batches(
    sorter: Sorter,
    unsorted: Unsorted,
    top: int,
    *,
    people: bool,
    on_progress: Callable[[float], None] = lambda progress: None,
) -> Sorted:
    def sort(group: list["Batch"]) -> list[tuple["Batch", Sequence[Result]]]:
        documents = [document for batch in group for document in batch.documents]
        results = iter(sorter.answer(documents, ranked, people=people, mentions=unsorted.format == "json"))
        return [(batch, list(islice(results, len(batch.documents)))) for batch in group]

    ranked, batches = ranked_for(sorter, unsorted.format, top), unsorted.batches()
    if unsorted.format == "json":  # it has only the results, so the rows need not wait in memory
        batches = (replace(batch, cells=()) for batch in batches)
    size = _ENCODED_GROUP_CHARACTERS if sorter.model.encoder else _GROUP_CHARACTERS
    for group in _one_ahead(sort, _grouped(batches, size)):
        yield from group
        on_progress(group[-1][0].progress)


def _grouped(batches: Iterable["Batch"], size: int) -> Iterator[list["Batch"]]:
    """The engine's work for each distinct word is shared by all the texts that it gets at once."""
    group, characters = [], 0
    for batch in batches:
        group.append(batch)
        characters += sum(len(document.text) + 100 for document in batch.documents)
        if characters >= size:
            yield group
            group, characters = [], 0
    if group:
        yield group


def _one_ahead(work: Callable[[A], B], items: Iterable[A]) -> Iterator[B]:
    """Like `map`, but the next item is read, and the last outcome written, while the work goes on."""
    from concurrent.futures import Future, ThreadPoolExecutor

    with ThreadPoolExecutor(1) as pool:
        running: list[Future[B]] = []
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 1:
                yield running.pop(0).result()
        yield from (each.result() for each in running)
