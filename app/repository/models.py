"""Stored models: publishing one, loading its three objects, and the history."""

import time
import zlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from operator import countOf
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import msgspec
import numpy as np
from msgspec.structs import replace

from ..errors import Damaged, NotFound, Unavailable, Unwritable
from ..records.fields import commonest_fields
from ..records.ids import new_id
from ..records.reports import Report
from ..records.votes import disagreement
from .classifier import Classifier
from .head import Head, ModelRef
from .history import with_model
from .sealing import seal, unseal

if TYPE_CHECKING:
    from ..engine.diagnostics.audit import Audit
    from ..engine.model import Model
    from ..engine.training.conclusion import Trained
    from .segments import Stored

T = TypeVar("T")

PARTS = ("model", "report", "study")  # the last holds the audit
STEMS = "stems"  # a fourth part, which a model gets when it is pinned


class StoredAudit(NamedTuple):
    """`documents`, shape (rows, 2), holds each row's number and its content key at the time."""

    audit: "Audit"
    documents: "np.typing.NDArray[np.uint64]"


class ModelLost(Damaged):
    """An object of this model is damaged or missing."""

    def __init__(self, ref: ModelRef, part: str, cause: str) -> None:
        super().__init__("The stored model is damaged, and is being rebuilt from the examples. Try again.")
        self.ref, self.part, self.cause = ref, part, cause


def keys_of(ref: ModelRef) -> list[str]:
    return [f"{ref.key}-{part}" for part in (*PARTS, STEMS)]


def publish(
    classifier: Classifier,
    trained: "Trained",
    documents: Sequence["Stored"],
    source: Head,
    seconds: float,
    confirm: Callable[[], None],
    missed: tuple[str, ...] = (),
) -> None:
    """Store a model that was learnt from the documents of `source`, unless a later one is there already."""
    from ..engine.diagnostics.audit import dump_audit
    from ..engine.model_file import dump_model
    from .fingerprints import content_key

    key = classifier.key("data", f"models/{new_id()}")
    model = dump_model(trained.model)
    rows = np.array(
        [(each.number, content_key(each.text_key, each.label)) for each in documents], np.uint64
    ).reshape(-1, 2)
    audit = seal((rows.tobytes(), dump_audit(trained.audit)))
    report = zlib.compress(msgspec.json.encode(trained.report), 1)  # for the checksum
    for part, data in zip(PARTS, (model, report, audit), strict=True):
        classifier.store.put(f"{key}-{part}", data)
    fields, disagreeing = commonest_fields(each.fields for each in documents), disagreement(documents)

    def change(head: Head) -> Head:
        latest = head.latest
        overtaken = latest and (latest.changes, latest.final) >= (source.changes, trained.final)
        if overtaken or source.changes < head.oldest_usable:
            return head
        ref = ModelRef(
            number=head.last_model + 1,
            key=key,
            changes=source.changes,
            final=trained.final,
            created=time.time(),
            size=len(model),
            algorithm=trained.report.algorithm,
            encoder=trained.report.encoder,
            documents=len(documents),
            characters=source.workload,
            accuracy=trained.report.accuracy,
            answered_right=trained.report.answered_right,
            rare_found=rare.found / rare.judged if (rare := trained.report.rare) else None,
            seconds=seconds,
            missed=missed,
            fields=fields,
            disagreement=disagreeing,
            identities=source.taxonomy.renamed_identities(),
        )
        return replace(head, models=with_model(head, ref), last_model=ref.number)

    confirm()
    classifier.update(change)


def reopen(classifier: Classifier, ref: ModelRef) -> None:
    """Have a better model trained on the same documents. This one answers meanwhile."""

    def change(head: Head) -> Head:
        models = (replace(each, final=False) if each.key == ref.key else each for each in head.models)
        return replace(head, models=tuple(models))

    classifier.update(change)


def load_model(classifier: Classifier, ref: ModelRef) -> "Model":
    def load() -> "Model":
        from ..engine import model_file
        from ..formats.models import present_model

        def stems() -> model_file.Stems | None:
            data = stored_part(classifier, ref, STEMS)
            return msgspec.json.decode(zlib.decompress(data), type=model_file.Stems) if data else None

        return _decoded(
            classifier, ref, "model", lambda data: model_file.load_model(present_model(data), stems)
        )

    slot = (classifier.head.incarnation, "model")
    return classifier.models.get(slot, ref.key, load, lambda model: model.nbytes)


def load_report(classifier: Classifier, ref: ModelRef) -> Report:
    def decode(data: bytes) -> Report:
        return msgspec.json.decode(zlib.decompress(data), type=Report)

    report = classifier.models.get(
        (classifier.head.incarnation, "report"),
        ref.key,
        lambda: _decoded(classifier, ref, "report", decode),
        lambda report: 1000 * len(report.categories) + 200 * len(report.confusions),
    )
    return stamped(report, classifier.head, ref)


def stamped(report: Report, head: Head, ref: ModelRef) -> Report:
    """The report with its model's number and arrears, today's names, and no words of deleted text."""
    if ref.changes < head.last_removal:
        report = replace(report, categories=[replace(each, telling_words=[]) for each in report.categories])
    if ref.changes != head.changes:
        now: dict[str, str | None] = {each.id: each.id for each in report.categories}
        now |= head.renamed(ref, now)
        names = partial(_present_name, head, ref, now)
        report = replace(
            report,
            categories=[replace(each, id=names(each.id)) for each in report.categories],
            confusions=[
                replace(each, actual=names(each.actual), predicted=names(each.predicted))
                for each in report.confusions
            ],
        )
        if rare := report.rare:
            report.rare = replace(rare, common=names(rare.common), categories=[*map(names, rare.categories)])
    return replace(report, model=ref.number, pending=head.changes - ref.changes)


def _present_name(head: Head, ref: ModelRef, now: Mapping[str, str | None], name: str) -> str:
    """What a report calls a model's category. One that is gone keeps its old name, unless that is taken."""
    if category := head.taxonomy.categories.get(ref.identities.get(name, name)):
        return category.name
    # A merge into a category that is new to the model is as good as a rename.
    if (successor := now.get(name)) and countOf(now.values(), successor) == 1:
        return successor
    return f"{name} (former)" if head.taxonomy.named(name) else name


def flagged_numbers(classifier: Classifier) -> set[int]:
    """The documents whose label the latest or the pinned model doubts."""
    flagged: set[int] = set()
    head = classifier.head
    for ref in {
        each.key: each for each in (head.latest, head.pinned_model) if each and not each.partial
    }.values():
        with suppress(ModelLost):
            audit, documents = load_audit(classifier, ref)
            flagged.update(int(documents[issue.row, 0]) for issue in audit.label_issues)
    return flagged


def load_audit(classifier: Classifier, ref: ModelRef) -> StoredAudit:
    def decode(data: bytes) -> StoredAudit:
        from ..engine.diagnostics import audit

        rows, content = unseal(data, tuple[bytes, bytes], f"{ref.key}-study")
        return StoredAudit(audit.load_audit(content), np.frombuffer(rows, np.uint64).reshape(-1, 2))

    return classifier.models.get(
        (classifier.head.incarnation, "study"),
        ref.key,
        lambda: _decoded(classifier, ref, "study", decode),
        lambda stored: stored.audit.nbytes + stored.documents.nbytes,
    )


def discard(classifier: Classifier, lost: ModelLost) -> None:
    """Take a lost model out of use, so that another is trained. No other answers for a pinned one."""
    ref = lost.ref

    def change(head: Head) -> Head:
        if head.pinned != ref.number:
            return replace(head, models=tuple(each for each in head.models if each.key != ref.key))
        if lost.part == "model":
            raise Damaged(
                f"Model {ref.number} is pinned, and cannot run. {lost.cause}. No other model answers in its "
                "place. Unpin it under Settings, or pin another model."
            )
        models = (replace(each, partial=True) if each.key == ref.key else each for each in head.models)
        return replace(head, models=tuple(models))

    try:
        classifier.update(change)
    except Unavailable as error:
        raise Unwritable(error.detail) from error


def stored_part(classifier: Classifier, ref: ModelRef, part: str) -> bytes | None:
    try:
        return classifier.store.get(f"{ref.key}-{part}")
    except NotFound:
        return None


def _decoded(classifier: Classifier, ref: ModelRef, part: str, decode: Callable[[bytes], T]) -> T:
    try:
        return decode(classifier.store.get(f"{ref.key}-{part}"))
    except Damaged as error:
        raise ModelLost(ref, part, error.detail.partition(". ")[0]) from error
    except (NotFound, ValueError, zlib.error) as error:
        raise ModelLost(ref, part, "The stored model is damaged") from error
