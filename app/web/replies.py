"""What replies hold, and how the service's values become them."""

from typing import Any, Literal

from flask import url_for
from msgspec import UNSET, Struct, UnsetType
from msgspec.structs import asdict, replace

from ..records.access import Scope
from ..records.documents import Tokens
from ..records.downloads import Download
from ..records.imports import ImportSummary
from ..records.results import Ranked
from ..records.settings import Settings
from ..records.taxonomy import Category
from ..records.tones import Tones
from ..repository.classifier import Classifier
from ..repository.files import kept_files
from ..repository.head import ChangeKind, ChangeRef, FileRef, Head, KeyRef, ModelRef
from ..repository.ownership import HEADS
from ..repository.segments import Stored
from ..service.classifiers import Unopened
from ..service.labelling import Refusal
from ..service.model_history import steps_of
from ..service.sorting.outputs import SortSummary
from ..service.training.scheduling import State
from ..service.training.trainer import Trainer
from ..service.undo.stakes import Stakes
from .links import href


class Link(Struct, gc=False):
    id: str
    href: str


class CategoryOut(Link):
    documents: int
    description: str
    group: str | UnsetType = UNSET  # if it is in one


class CategoryLikelihood(Link):
    likelihood: float


class DocumentOut(Link):
    text: str
    category: Link | None
    categories: list[Link]
    none: bool
    fields: dict[str, str] | UnsetType = UNSET
    tones: Tones | UnsetType = UNSET  # those that a person gave its categories
    repeats: int | UnsetType = UNSET  # its votes, if its row was repeated
    tokens: Tokens | UnsetType = UNSET
    labeller: str | UnsetType = UNSET  # the name of the key that gave it its categories


class ModelOut(Struct):
    number: int
    created: float  # seconds since 1970
    size: int
    algorithm: str
    documents: int
    accuracy: float | None
    answered_right: float | None
    in_use: bool
    pinned: bool
    missed_encoders: list[str]  # it was trained without them, and is trained again once they can be had
    changed: list[str]  # since the model before it, in plain words


class ClassifierOut(Settings, frozen=True, kw_only=True):
    id: str
    href: str
    documents: int
    uncategorised: int
    none: int  # documents that fit no category
    categories: int
    read_only: list[str]  # the settings that the configuration file gives
    state: State | Literal["damaged"]
    progress: float | None
    download: Download | None = None  # of the encoder that the training waits for
    error: str | None
    pending: int
    model: ModelOut | None
    damaged: list[str]  # the stored objects that are known to be


class Changed(Struct):
    documents: int


class Deleted(Struct):
    deleted: str


class ImportOut(Link):
    name: str
    created: float
    added: int
    undone: bool
    kept: int
    removes: int
    resets: int
    redo: str | None


class FileOut(Link):
    name: str
    rows: int
    size: int
    created: float
    download: str | None  # null unless the caller may have it
    summary: ImportSummary | UnsetType = UNSET  # when it has just been added


class ChangeOut(Link):
    """Once it is `undone`, `kept` counts the documents that have kept later work.

    Undoing it `removes` at most so many documents, and `resets` the text or categories of at most so many.
    DELETE on `redo` takes the undo back.
    """

    kind: ChangeKind
    name: str
    created: float
    documents: int
    undone: bool
    kept: int
    removes: int
    resets: int
    redo: str | None


class SortOut(SortSummary, kw_only=True):
    href: str  # the download


JobKind = Literal["train", "import", "sort", "themes", "results", "corrections"]


class JobOut(Struct):
    href: str
    kind: JobKind
    state: Literal["running", "done", "failed"]
    progress: float
    result: Any
    error: str | None
    id: str
    created: float
    name: str | UnsetType = UNSET  # of its file, in a list of jobs


class UploadOut(Link):
    """With `url`, post the files' bytes there: a form of `fields` and then `file`."""

    url: str | None = None
    fields: dict[str, str] = {}


class ReviewItem(DocumentOut, kw_only=True):
    suggestions: list[Ranked]
    suggested: list[str]  # the answer itself, which may be none or several of them
    suggested_tones: Tones | UnsetType = UNSET


class ReviewGroup(Struct):
    suggested: list[str]
    documents: list[DocumentOut]


class ReviewProgress(Struct):
    uncategorised: int
    sure_share: float | None  # of their rows


class SearchOut(Struct):
    category: str
    href: str  # of its next texts
    progress: str


class Labelled(Struct):
    saved: int
    refused: list[Refusal]


class Contradiction(Struct):
    text: str
    documents: list[DocumentOut]


class ReviewOut(Struct):
    uncategorised: str
    suspects: str
    contradictions: str
    groups: str
    progress: str


class KeyOut(Link):
    name: str
    scope: Scope
    created: float
    key: str | UnsetType = UNSET  # only when it is made
    share_href: str | UnsetType = UNSET
    local_only: bool | UnsetType = UNSET  # the link leads nowhere on another computer


class UsageOut(Struct):
    curl: str
    python: str
    javascript: str
    library: str  # for `import sortwell`


class TextOut(Struct):
    text: str


class Status(Struct):
    status: str


class ProblemOut(Struct):
    """RFC 9457."""

    type: str
    title: str
    status: int
    detail: str


def category_link(head: Head, name: str) -> Link:
    return Link(name, href(head, "categories", name))


def category_out(head: Head, category: Category) -> CategoryOut:
    return CategoryOut(
        category.name,
        href(head, "categories", category.name),
        category.documents,
        category.description,
        head.taxonomy.groups.get(category.name, UNSET),
    )


def document_out(head: Head, document: Stored) -> DocumentOut:
    links = [category_link(head, name) for name in head.taxonomy.names(document.category_ids)]
    return DocumentOut(
        document.id,
        href(head, "documents", document.id),
        document.text,
        next(iter(links), None),
        links,
        document.none,
        labeller=document.labeller or UNSET,
        fields=document.fields or UNSET,
        tones=head.taxonomy.named_tones(document.tones, document.label) or UNSET,
        repeats=document.repeats if document.repeats > 1 else UNSET,
    )


def model_out(head: Head, ref: ModelRef) -> ModelOut:
    return ModelOut(
        ref.number,
        ref.created,
        ref.size,
        ref.algorithm,
        ref.documents,
        ref.accuracy,
        ref.answered_right,
        in_use=ref == head.in_use,
        pinned=ref.number == head.pinned,
        missed_encoders=list(ref.missed),
        changed=next((step.titles for step in steps_of(head) if step.model == ref), []),
    )


def classifier_out(trainer: Trainer, *, brief: bool = False) -> ClassifierOut:
    """A brief one, for a list, reads nothing beyond the head."""
    state, job = trainer.status(look=not brief)
    head = trainer.classifier.head
    model = head.in_use if head.can_answer else None
    return ClassifierOut(
        **asdict(replace(head.settings, name=head.settings.name or head.id)),
        id=head.id,
        href=href(head),
        documents=head.documents,
        uncategorised=head.documents - head.categorised,
        none=head.none,
        categories=len(head.categories),
        read_only=list(head.declared),
        state=state,
        progress=job.progress if job else None,
        error=(job.error if job else None) or trainer.classifier.loss,
        damaged=list(trainer.classifier.damage),
        download=job.download if job else None,
        pending=head.changes - (model.changes if model else 0),
        model=model_out(head, model) if model else None,
    )


def unopened_out(unopened: Unopened) -> ClassifierOut:
    return ClassifierOut(
        name=unopened.id,
        id=unopened.id,
        href=url_for("classifiers.show", classifier=unopened.id, _external=True),
        documents=0,
        uncategorised=0,
        none=0,
        categories=0,
        read_only=[],
        state="damaged",
        progress=None,
        error=unopened.error,
        pending=0,
        model=None,
        damaged=[HEADS + unopened.id],
    )


def file_out(classifier: Classifier, ref: FileRef) -> FileOut:
    link = href(classifier.head, "files", ref.id)
    may_download = ref.content and classifier.caller.may_read_file(ref.sender)
    return FileOut(
        ref.id, link, ref.name, ref.rows, ref.size, ref.created, f"{link}/download" if may_download else None
    )


def imported_out(classifier: Classifier, summary: ImportSummary) -> FileOut | ImportSummary:
    kept = next((ref for ref in kept_files(classifier.head) if ref.id == summary.file), None)
    return replace(file_out(classifier, kept), summary=summary) if kept else summary


def import_out(head: Head, ref: ChangeRef, stakes: Stakes) -> ImportOut:
    link = href(head, "imports", ref.id)
    return ImportOut(ref.id, link, ref.name, ref.created, ref.documents, **_undoing(head, ref, stakes))


def change_out(head: Head, ref: ChangeRef, stakes: Stakes) -> ChangeOut:
    link, undoing = href(head, "changes", ref.id), _undoing(head, ref, stakes)
    return ChangeOut(ref.id, link, ref.kind, ref.name, ref.created, ref.documents, **undoing)


def _undoing(head: Head, ref: ChangeRef, stakes: Stakes) -> dict[str, Any]:
    undo = head.undo_of(ref)
    redo = href(head, "changes", undo.id) if undo else None
    return {"undone": ref.undone, "kept": ref.kept, "redo": redo, **stakes.of(ref)._asdict()}


def key_out(head: Head, key: KeyRef) -> KeyOut:
    return KeyOut(key.id, href(head, "keys", key.id), key.name, key.scope, key.created)
