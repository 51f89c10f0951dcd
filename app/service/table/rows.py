"""A set of rows: those of one file, or all that a classifier has. It says nothing of their answers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np
from xxhash import xxh3_64_intdigest

from ...engine.arrays import Flags, Ints, Keys
from ...records.documents import Document
from ...records.fields import field_key
from ...records.shares import ColumnKind
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.files import BLANK, Column, Rows, counted_files, find_file, load_rows
from ...repository.head import FileRef
from ...repository.texts import Texts, stored_texts
from ..recording import ColumnRecorder, fields_as_columns

READ_AT_ONCE = 10_000

# The document of the text at each of some places, or None where it has gone meanwhile.
Reader = Callable[[Ints], list[Document | None]]


class Stretch(NamedTuple):
    """A file's part of a column. Each file has its own way of writing dates and amounts."""

    column: Column
    places: Ints  # among the rows of the set
    positions: Ints  # of the same rows in the file


class SetColumn(NamedTuple):
    name: str
    kind: ColumnKind
    stretches: list[Stretch]

    @property
    def remoteness(self) -> tuple[bool, bool, int]:
        """A person first wants the course over time, and else the column with the fewest values."""
        values = max(len(each.column.values) for each in self.stretches)
        return self.kind != "date", values < 3, values


@dataclass(frozen=True, kw_only=True)
class RowSet:
    name: str
    file: str | None = None  # the id of the kept file, if it is one
    job: str | None = None  # or of the job that sorted it
    is_stored: bool  # its texts are documents of the classifier
    numbers: Ints  # (rows,) rising. In one file, a row's number is its position
    text_of: Ints  # (rows,) a place among the texts
    weights: Ints  # (rows,) 1, unless the row stands for several that were posted
    keys: Keys  # (texts,) rising
    bare: Keys  # (texts,) the keys without the fields
    read: Reader
    find_stretches: Callable[[], list[Stretch]]
    blank: int = 0  # rows that have no readable text
    deleted: int = 0  # rows whose text has been deleted
    examples: int = 0  # that came with a category, and are left out

    @cached_property
    def repeats(self) -> Ints:
        """(texts,) how many rows have each."""
        return np.bincount(self.text_of, self.weights, len(self.keys)).astype(np.int64)

    @cached_property
    def columns(self) -> list[SetColumn]:
        """Those that the caller may read. Where the files disagree on a column's kind, it is text."""
        by_name: dict[str, list[Stretch]] = {}
        for stretch in self.find_stretches():
            by_name.setdefault(field_key(stretch.column.name), []).append(stretch)
        columns = []
        for stretches in by_name.values():
            first = stretches[0].column
            is_agreed = all(each.column.kind == first.kind for each in stretches)
            columns.append(SetColumn(first.name, first.kind if is_agreed else "text", stretches))
        return columns

    @property
    def texts_with_fields(self) -> Ints:
        return np.flatnonzero(self.keys != self.bare)

    def documents(self, texts: Ints) -> Iterator[Document | None]:
        for start in range(0, len(texts), READ_AT_ONCE):
            yield from self.read(texts[start : start + READ_AT_ONCE])


class _Source(NamedTuple):
    """Some rows of stored texts."""

    numbers: Ints
    texts: Ints  # places among the stored texts
    weights: Ints
    columns: Sequence[Column] | None = None  # None stands for the texts' fields
    positions: Ints | None = None  # in those columns
    blank: int = 0
    deleted: int = 0


def file_rows(classifier: Classifier, id: str) -> RowSet:
    texts = stored_texts(classifier)
    ref = find_file(classifier.head, id)
    return _stored_rows(classifier, texts, [_of_file(classifier, texts, ref, 0)], ref.name, file=id)


def all_rows(classifier: Classifier, *, examples: bool = False) -> RowSet:
    """Those of every kept file, and those that were posted without a category.

    Texts that were posted with one count if `examples` says so, or if there is nothing else.
    """
    texts, head = stored_texts(classifier), classifier.head
    sources = [_of_file(classifier, texts, ref, ref.first_row) for ref in counted_files(head)]
    in_files = np.zeros(len(texts.keys), bool)
    for source in sources:
        in_files[source.texts] = True
    posted = texts.posted + np.where(in_files, 0, texts.loose)
    votes = np.array([sum(vote.votes for vote in each) for each in texts.votes])[texts.votes_of]
    left_out = np.where(in_files | (posted > 0), 0, votes)
    if examples or not (in_files.any() or posted.any()):
        posted, left_out = posted + left_out, np.zeros_like(left_out)
    places = posted.nonzero()[0]
    sources.append(_Source(texts.numbers[places].astype(np.int64), places, posted[places]))
    name = head.settings.name or head.id
    return _stored_rows(classifier, texts, sources, name, examples=int(left_out.sum()))


def passing_rows(
    name: str, rows: Rows, read: Reader, job: str | None = None, erased: Flags | None = None
) -> RowSet:
    """Those of a file that is not kept. `read` takes positions in it. `erased` marks rows that are out."""
    is_blank = rows.keys == BLANK
    is_out = is_blank if erased is None else is_blank | erased
    positions = (~is_out).nonzero()[0]
    keys, firsts, text_of = np.unique(rows.keys[positions], return_index=True, return_inverse=True)
    places = np.arange(len(positions))
    return RowSet(
        name=name,
        job=job,
        is_stored=False,
        numbers=positions,
        text_of=text_of,
        weights=np.ones(len(positions), np.int64),
        keys=keys,
        bare=keys,
        read=lambda texts: read(positions[firsts[texts]]),
        find_stretches=lambda: [Stretch(each, places, positions) for each in rows.columns],
        blank=int(is_blank.sum()),
        deleted=int(is_out.sum() - is_blank.sum()),
    )


def stored_documents(classifier: Classifier, numbers: Keys) -> list[Document | None]:
    """As they are asked about, without their labels. No document has the number 0."""
    found = {
        each.number: Document(each.text, id=each.id, tokens=each.tokens, fields=each.fields)
        for each in classifier.reading(
            lambda: list(Corpus(classifier).fetch(np.unique(numbers[numbers > 0])))
        )
    }
    return list(map(found.get, numbers.tolist()))


def _of_file(classifier: Classifier, texts: Texts, ref: FileRef, first_number: int) -> _Source:
    rows = load_rows(classifier, ref.key)
    places, blank = texts.follow(rows.keys), int((rows.keys == BLANK).sum())
    positions = (places >= 0).nonzero()[0]
    has_columns = ref.content is not None and classifier.caller.may_read_file(ref.sender)
    return _Source(
        first_number + positions,
        places[positions],
        np.ones(len(positions), np.int64),
        rows.columns if has_columns else None,
        positions,
        blank,
        len(places) - len(positions) - blank,
    )


def _stored_rows(
    classifier: Classifier,
    texts: Texts,
    sources: list[_Source],
    name: str,
    file: str | None = None,
    examples: int = 0,
) -> RowSet:
    numbers, places, weights = (np.concatenate([each[part] for each in sources]) for part in range(3))
    order = numbers.argsort(kind="stable")
    is_used = np.bincount(places, minlength=len(texts.keys)) > 0
    used, text_of = is_used.nonzero()[0], (is_used.cumsum() - 1)[places]

    def find_stretches() -> list[Stretch]:
        ends = np.cumsum([len(each.numbers) for each in sources])
        stretches, without = [], [np.empty(0, np.int64)]
        for source, own in zip(sources, np.split(order.argsort(), ends[:-1]), strict=True):
            if source.columns is None or source.positions is None:
                without.append(own)
            else:
                stretches += [Stretch(each, own, source.positions) for each in source.columns]
        rest = np.concatenate(without)
        fields = _fields(classifier, texts, places[order][rest], file)
        return [*stretches, *(Stretch(each, rest, np.arange(len(rest))) for each in fields)]

    return RowSet(
        name=name,
        file=file,
        is_stored=True,
        numbers=numbers[order],
        text_of=text_of[order],
        weights=weights[order],
        keys=texts.keys[used],
        bare=texts.bare[used],
        read=lambda wanted: stored_documents(classifier, texts.numbers[used[wanted]]),
        find_stretches=find_stretches,
        blank=sum(each.blank for each in sources),
        deleted=sum(each.deleted for each in sources),
        examples=examples,
    )


def _fields(classifier: Classifier, texts: Texts, places: Ints, file: str | None) -> list[Column]:
    """The fields of these texts. They come from the documents, so that none outlives a deleted text."""
    if (texts.keys[places] == texts.bare[places]).all():
        return []
    return classifier.objects.get(
        (classifier.head.incarnation, "fields", file),
        xxh3_64_intdigest(texts.keys[places].tobytes()),
        partial(_read_fields, classifier, texts.numbers[places]),
        lambda columns: sum(len(each.packed) + 100 * len(each.values) for each in columns) + 500,
    )


def _read_fields(classifier: Classifier, numbers: Keys) -> list[Column]:
    recorder = ColumnRecorder()
    for start in range(0, len(numbers), READ_AT_ONCE):
        documents = stored_documents(classifier, numbers[start : start + READ_AT_ONCE])
        recorder.add(len(documents), fields_as_columns([each or Document("") for each in documents]))
    return recorder.columns()
