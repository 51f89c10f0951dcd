"""Brings a large model up to date with a few corrections, in this process and without storing anything."""

from typing import TYPE_CHECKING

from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.head import ModelRef
from ...repository.models import load_model
from ..encoders import Encoders

if TYPE_CHECKING:
    from ...engine.model import Model


def amended_model(classifier: Classifier, ref: ModelRef, encoders: Encoders) -> "Model":
    """The model with the corrections that the head lists. A training follows once they have stopped."""
    head, model = classifier.head, load_model(classifier, ref)

    def amend() -> "Model":
        from ...engine.examples import Examples

        documents = list(Corpus(classifier).fetch(head.corrections_since(ref) or ()))
        names = [head.taxonomy.names(each.category_ids) for each in documents]
        return model.amended(Examples([each.text for each in documents], names), encoders.encode)

    slot, version = (head.incarnation, "amended"), (ref.key, head.changes)
    return classifier.models.get(slot, version, lambda: classifier.reading(amend), lambda it: it.nbytes)
