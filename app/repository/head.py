"""The head: the one small object that says what a classifier is now. All that it names is immutable."""

from collections.abc import Iterable
from typing import Literal

import msgspec
from msgspec import Struct, field
from xxhash import xxh3_64_hexdigest

from ..errors import Unavailable
from ..formats.heads import Exists, never_had_checksum, present_head
from ..records.access import Scope
from ..records.category_history import Arrivals, CategoryHistory
from ..records.documents import NONE_NAME
from ..records.fields import distinct_fields
from ..records.imports import ReadOptions
from ..records.pile import MOST_TEXTS, pile_helps
from ..records.settings import Settings
from ..records.taxonomy import Taxonomy
from .sealing import CHECKSUM, FORMAT, damaged

_OPENING = b'{"checksum":"'
_PILE_TEXT_CHARACTERS = 200  # of examples, which take about as long to learn as one text of the pile

ChangeKind = Literal[
    "import",
    "correct",
    "rename",
    "merge",
    "move",
    "delete",
    "delete_category",
    "delete_file",
    "empty",
    "themes",
    "undo",
]


class SegmentRef(Struct, frozen=True):
    key: str
    size: int
    preamble: int  # bytes
    first: int  # the lowest and highest document numbers in it
    last: int
    pages: int = 0
    superseded: tuple[int, ...] | None = None  # a copy of the segment's own list, if that is short
    revision: int = 0  # of the head whose segments its label lists


class ModelRef(Struct, frozen=True, kw_only=True):
    number: int
    key: str
    changes: int  # the head's count of changes when its documents were read
    final: bool  # false while a better model is being trained on the same documents
    created: float
    size: int
    algorithm: str
    encoder: str | None = None
    documents: int
    characters: int  # the head's workload
    accuracy: float | None
    answered_right: float | None = None  # as in the report
    rare_found: float | None = None  # the share of the rare categories' examples, if the report has any
    seconds: float  # to train it, without encoding
    partial: bool = False  # it was pinned and has lost its report or audit, so it can only answer
    missed: tuple[str, ...] = ()  # the encoders that its training asked for and could not get
    fields: tuple[str, ...] = ()  # those that its examples had
    disagreement: float = 0  # how often two votes on one of its examples differed
    # The model knows its categories by the names that they had. Those that were not their identities:
    identities: dict[str, str] = {}


class ChangeRef(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A change that can be undone. An undo is one too."""

    id: str
    kind: ChangeKind
    name: str  # an import's file, or what was done
    created: float
    documents: int
    key: str  # of its receipt
    keeps: tuple[str, ...] = ()  # the keys of other objects that undoing it needs
    undone: bool = False
    kept: int = 0  # documents that undoing it left alone, wholly or in part, for the sake of later work
    undoes: str = ""  # of an undo, the id of the change that it took back
    restored: int = 0  # of an undo, the documents that it brought back
    changes: tuple[int, int] = (0, 0)  # the head's count of changes before and after it

    @property
    def title(self) -> str:
        return f"Imported {self.name}" if self.kind == "import" else self.name

    @property
    def is_expendable(self) -> bool:
        """A full store gives these up, so that there is a way to free space before the week is over."""
        return self.kind in ("undo", "correct") or (self.kind == "delete" and self.documents == 1)


class CheckRef(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A spot check."""

    id: str
    key: str  # of its sample and answers
    created: float
    population: int  # how many rows it was drawn from
    model: int  # whose answers it judges
    first_new: int  # documents from this number on came after it
    answered: int = 0  # with those that have been deleted since
    coders: int = 1  # how many people answer each text
    closed: bool = False  # it waits for no more of their answers
    file: str | None = None  # the name of the file that it was drawn from, if not from all rows
    file_id: str | None = None  # if that file is kept
    job: str | None = None  # or else the job that sorted it
    frame: str | None = None  # the key of the texts that it could have drawn


class FileRef(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """One version of a file or an array that was added. Adding it again makes another with the same `id`."""

    id: str
    name: str
    created: float
    stamp: int  # of its import
    kept: bool = False  # if not, it was posted as documents, and only its unlabelled rows count
    key: str = ""  # of its rows, if it has any that count
    rows: int = 0
    first_row: int = 0  # the number of its first row among all rows, which no document has
    content: str | None = None  # the key of its bytes
    size: int = 0
    sender: str = ""  # the seat from which it came
    checksum: int = 0  # of its bytes, and the names of the sheets that were read
    fingerprint: int = 0  # of its texts

    @property
    def keys(self) -> list[str]:
        content = [self.content, self.content + CHECKSUM] if self.content else []
        return [self.key, *content] if self.key else []


class Memory(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """What a classifier knows beside its documents and categories. Exports and undo carry every field."""

    columns: ReadOptions | None = None  # of the last file
    # From a file's category, by its key, to an identity, NONE_NAME or nothing.
    merges: dict[str, str | None] = {}
    rules: dict[str, int] = {}  # by the id of each stored bundle of rules, how many it has
    checks: dict[str, CheckRef] = {}  # by id
    files: dict[str, FileRef] = {}  # by the id of each version
    typical: dict[str, tuple[int, ...]] = {}  # by an accepted theme's identity, the keys of typical texts


class KeyRef(Struct, frozen=True, kw_only=True):
    id: str
    name: str
    scope: Scope
    digest: str
    created: float


class Head(Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    id: str
    incarnation: str
    deleted: bool = False
    provisional: bool = False  # it was made to hold a preview, and nothing has been put in it
    created: float
    updated: float
    revision: int = 0
    writes: tuple[str, ...] = ()  # the ids of the latest writes, to recognise one whose reply was lost

    settings: Settings = Settings()
    declared: tuple[str, ...] = ()  # the settings that the configuration file gives
    keys: tuple[KeyRef, ...] = ()

    segments: tuple[SegmentRef, ...] = ()  # oldest first
    damaged: dict[str, bool] = {}  # by a segment's key, whether documents are missing from it
    compacted: str = ""  # a digest of the segments as the last compaction left them
    next_number: int = 1
    taxonomy: Taxonomy = field(default_factory=Taxonomy)
    category_history: CategoryHistory = {}
    documents: int = 0
    categorised: int = 0  # with those that fit no category
    none: int = 0
    with_several: int = 0  # documents with more than one category
    characters: int = 0  # of the categorised documents

    journal: tuple[ChangeRef, ...] = ()  # oldest first
    memory: Memory = Memory()

    changes: int = 0  # only those that a model would notice
    last_removal: int = 0  # a model of fewer changes knows words of a text that has been deleted
    oldest_usable: int = 0  # a model of fewer changes was learnt from documents that have been emptied out
    models: tuple[ModelRef, ...] = ()  # oldest first
    last_model: int = 0
    pinned: int | None = None

    @property
    def categories(self) -> dict[str, int]:
        """The number of documents under each category's name."""
        return {each.name: each.documents for each in self.taxonomy.categories.values()}

    def renamed(self, model: ModelRef, names: Iterable[str]) -> dict[str, str | None]:
        """Those of a model's categories that have another name now, or (None) have been deleted.

        A model of one category has learnt “none” as a second, which counts as deleted.
        """
        categories = self.taxonomy.categories
        if model.changes == self.changes and len(categories) > 1:
            return {}
        now = {name: self.taxonomy.follow(model.identities.get(name, name)) for name in names}
        present = {name: identity and categories[identity].name for name, identity in now.items()}
        return {then: name for then, name in present.items() if name != then}

    def arrivals(self) -> Arrivals:
        return Arrivals(self.category_history, self.taxonomy, multi_label=self.multi_label)

    @property
    def listed_changes(self) -> list[ChangeRef]:
        """Newest first. An undo is listed only once the change that it took back has left the journal.

        Corrections of one text are too many to list. Each is undone where it was made.
        """
        ids = {ref.id for ref in self.journal}
        return [ref for ref in reversed(self.journal) if ref.undoes not in ids and ref.kind != "correct"]

    def undo_of(self, change: ChangeRef) -> ChangeRef | None:
        return next((ref for ref in self.journal if ref.undoes == change.id), None)

    @property
    def uncategorised(self) -> int:
        return self.documents - self.categorised

    @property
    def fields(self) -> tuple[str, ...]:
        """Those chosen in the last file, and those that the model in use knows."""
        chosen = (self.memory.columns and self.memory.columns.field_columns) or ()
        return distinct_fields([*chosen, *(self.in_use.fields if self.in_use else ())])

    def kept_for(self, memory: Memory) -> set[str]:
        """The keys of the objects that a memory names."""
        checks = (key for check in memory.checks.values() for key in (check.key, check.frame) if key)
        files = (key for file in memory.files.values() for key in file.keys)
        return {*map(self.rules_key, memory.rules), *checks, *files}

    def rules_key(self, bundle: str) -> str:
        return f"data/{self.id.lower()}/{self.incarnation}/rules/{bundle}"

    @property
    def latest(self) -> ModelRef | None:
        return next((model for model in reversed(self.models) if not model.partial), None)

    @property
    def pinned_model(self) -> ModelRef | None:
        return next((model for model in self.models if model.number == self.pinned), None)

    @property
    def in_use(self) -> ModelRef | None:
        return self.pinned_model or self.latest

    @property
    def learns_from_pile(self) -> bool:
        sizes = (each.documents for each in self.taxonomy.categories.values())
        return self.settings.reads_meaning and pile_helps(sizes)

    @property
    def workload(self) -> int:
        """How much a training has to learn, as characters of examples."""
        pile = min(self.uncategorised, MOST_TEXTS) if self.uncategorised and self.learns_from_pile else 0
        return self.characters + pile * _PILE_TEXT_CHARACTERS

    @property
    def trainable(self) -> bool:
        if not self.settings.reads_meaning:
            return self.has_examples
        return len(self.taxonomy.categories) >= 2 or self.sole_category is not None

    @property
    def sole_category(self) -> str | None:
        """The name of the only category, if there are other texts to tell it from."""
        if len(self.taxonomy.categories) != 1 or self.taxonomy.named(NONE_NAME):
            return None
        return next(iter(self.categories)) if self.uncategorised or self.none else None

    @property
    def can_answer(self) -> bool:
        """A pinned model needs no examples, and may have been shared without them."""
        return self.trainable or (self.pinned is not None and bool(self.taxonomy.categories))

    @property
    def has_examples(self) -> bool:
        """Of two categories, which is the least that words alone can learn from. “None” may be the second."""
        filled = (each for each in self.taxonomy.categories.values() if each.documents)
        if self.none and self.sole_category:
            return next(filled, None) is not None
        return next(filled, None) is not None and next(filled, None) is not None

    @property
    def trained(self) -> bool:
        return self.latest is not None and self.latest.final and self.latest.changes == self.changes

    @property
    def multi_label(self) -> bool:
        return bool(self.settings.multi_label or self.with_several)

    @property
    def reads_passages(self) -> bool:
        return self.multi_label or self.settings.tone


class _Format(Struct):
    format: int


def encode_head(head: Head) -> bytes:
    """JSON that opens with the checksum of its rest, so that every release can read which format it is."""
    return _sealed(msgspec.json.encode(head).removeprefix(b"{"))


def decode_head(data: bytes, key: str, exists: Exists = lambda _: True) -> Head:
    """A head of an earlier format may name objects that need not be there, of which `exists` is asked."""
    whole = data == _sealed(data.partition(b",")[2])
    try:
        format = msgspec.json.decode(data, type=_Format).format
        if format > FORMAT and (whole or not data.startswith(_OPENING)):
            detail = f"A later version of Sortwell wrote {key}. Upgrade Sortwell to open it."
            raise Unavailable(detail, object=key)
        if not whole and not never_had_checksum(data):
            raise damaged(key)
        if format < FORMAT:
            return msgspec.convert(present_head(msgspec.json.decode(data), exists), Head)
        return msgspec.json.decode(data, type=Head)
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise damaged(key) from error


def _sealed(rest: bytes) -> bytes:
    return b'%s%s",%s' % (_OPENING, xxh3_64_hexdigest(rest).encode(), rest)
