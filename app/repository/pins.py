"""Pinning a model, and carrying a model out of a store and into another."""

import zlib
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from ..errors import Conflict, NotFound
from ..records.ids import new_id
from .classifier import Classifier
from .corpus import Corpus
from .head import Head, ModelRef
from .models import STEMS, ModelLost, load_model, stored_part


class CarriedModel(Struct, kw_only=True):
    """A model in an exported classifier. Its audit stays behind, since that knows documents by number."""

    ref: ModelRef
    pinned: bool
    pending: int  # the changes that it has not learnt
    renamed: dict[str, str | None] = {}  # its categories that have another name now, or are gone
    parts: dict[str, bytes]


def pin(classifier: Classifier, number: int) -> None:
    """Use this model until further notice."""

    def change(head: Head) -> Head:
        head = replace(head, pinned=number)
        if not head.pinned_model:
            raise NotFound(f"Model {number} is not in this classifier's history.")
        _record_stems(classifier, head.pinned_model)
        return head

    classifier.update(change)


def unpin(classifier: Classifier) -> None:
    classifier.update(lambda head: replace(head, pinned=None))


def secure_pin(classifier: Classifier) -> None:
    """Record the stems of a pinned model that lacks them, while its stemmer is still there."""
    if (pinned := classifier.head.pinned_model) and not stored_part(classifier, pinned, STEMS):
        with suppress(Conflict):
            _record_stems(classifier, pinned)


def record_stems_in_use(classifier: Classifier) -> None:
    """For a model that will be pinned elsewhere, without the examples that it would take them from."""
    if ref := classifier.head.in_use:
        _record_stems(classifier, ref)


def carry_out(classifier: Classifier) -> CarriedModel | None:
    """The model that answers, unless the next answer would replace it."""
    head = classifier.head
    ref = head.pinned_model or (head.latest if head.trained and head.trainable else None)
    if ref is None:
        return None
    parts = {part: stored_part(classifier, ref, part) for part in ("model", "report", STEMS)}
    return CarriedModel(
        ref=replace(ref, key="", identities={}),
        pinned=head.pinned is not None,
        pending=head.changes - ref.changes,
        renamed=head.renamed(ref, _category_names(classifier, ref)) if ref.changes != head.changes else {},
        parts={part: data for part, data in parts.items() if data},
    )


def carry_in(classifier: Classifier, carried: CarriedModel) -> CarriedModel:
    """Store a carried model's parts, which nobody sees before `with_pinned`."""
    key = classifier.key("data", f"models/{new_id()}")
    for part in carried.parts.keys() & {"model", "report", STEMS}:
        classifier.store.put(f"{key}-{part}", carried.parts[part])
    return replace(carried, ref=replace(carried.ref, key=key, partial=True), parts={})


def with_pinned(head: Head, carried: CarriedModel) -> Head:
    number = max(carried.ref.number, head.last_model + 1)
    present = {name: name for name in head.categories} | carried.renamed
    identities = {then: (now and head.taxonomy.find(now)) or "" for then, now in present.items()}
    ref = replace(
        carried.ref,
        number=number,
        changes=head.changes - max(carried.pending, bool(carried.renamed)),
        identities={name: identity for name, identity in identities.items() if identity != name},
    )
    return replace(
        head,
        models=(*head.models, ref),
        last_model=number,
        pinned=number,
        last_removal=head.changes,  # it may know words of texts that did not come along
    )


def carry_in_as_latest(classifier: Classifier, carried: CarriedModel) -> None:
    """Spare a training, where the documents are just those that the model came with."""
    ref = replace(carry_in(classifier, carried).ref, partial=False)

    def change(head: Head) -> Head:
        latest = replace(ref, changes=head.changes, identities=head.taxonomy.renamed_identities())
        return replace(head, models=(latest,), last_model=ref.number)

    classifier.update(change)


def _category_names(classifier: Classifier, ref: ModelRef) -> list[str]:
    """A model that cannot run here may run elsewhere, so it travels with the names that the head knows."""
    try:
        return load_model(classifier, ref).categories
    except ModelLost:
        return [*classifier.head.taxonomy.categories, *ref.identities]


def _record_stems(classifier: Classifier, ref: ModelRef) -> None:
    """Note how the stemmer reads the examples, so that a later version can be held against that."""
    from ..engine.model_file import record_stems

    try:
        model = load_model(classifier, ref)
    except ModelLost as lost:
        raise Conflict(f"Model {ref.number} cannot run. {lost.cause}. Pin another model.") from None
    if not stored_part(classifier, ref, STEMS):
        stems = record_stems(model, [each.text for each in Corpus(classifier).documents(bool)])
        classifier.store.put(f"{ref.key}-{STEMS}", zlib.compress(msgspec.json.encode(stems), 1))
