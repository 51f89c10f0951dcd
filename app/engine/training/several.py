"""Notes in a report that the texts may call for several categories each."""

from dataclasses import replace

import msgspec

from ...records.documents import NONE_NAME
from ..encoders import Encode
from ..several import mention_several
from ..tone.categories import named_tones
from .conclusion import Trained
from .preparation import Prepared


def with_several_noted(trained: Trained, prepared: Prepared, encode: Encode) -> Trained:
    """Unless a setting or many examples have settled that, or the categories are no subjects."""
    dataset, encoder = prepared.dataset, trained.model.encoder
    is_open = dataset.settings.multi_label is None and not dataset.multi_label
    are_subjects = NONE_NAME not in dataset.categories and not named_tones(dataset.categories)
    if encoder and is_open and are_subjects and mention_several(dataset.pile, encoder, encode):
        return replace(trained, report=msgspec.structs.replace(trained.report, several_likely=True))
    return trained
