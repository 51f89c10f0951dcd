"""The first line of an exported classifier: all that it knows beside its documents. This needs no store."""

from typing import Any, Literal

import msgspec
from msgspec import Struct, field

from ..errors import Invalid
from ..records.labels import LabelForm
from ..records.rules import NewRule
from ..records.taxonomy import Category, Taxonomy
from ..repository.checks import Sample
from ..repository.head import Memory
from ..repository.pins import CarriedModel
from ..repository.tallies import CarriedTally

FORMAT = 2


class Manifest(Struct, kw_only=True):
    format: Literal[2] = 2
    settings: dict[str, Any]
    taxonomy: Taxonomy = field(default_factory=Taxonomy)
    memory: Memory = Memory()
    checks: dict[str, Sample] = {}  # by the ids that `memory` lists
    baselines: dict[str, CarriedTally] = {}  # of some of those
    rules: list[NewRule] = []  # oldest first
    model: CarriedModel | None = None
    labels: LabelForm | None = None  # if Python saved it


def read_manifest(content: dict[str, Any]) -> Manifest:
    format = content.get("format")
    if isinstance(format, int) and format > FORMAT:
        raise Invalid("A later version of Sortwell exported this classifier. Upgrade Sortwell to open it.")
    try:
        if format == 1:
            names = msgspec.convert(content.get("categories"), list[str])
            taxonomy = Taxonomy({name: Category(name) for name in names})
            content = content | {"format": FORMAT, "taxonomy": taxonomy}
        return msgspec.convert(content, Manifest)
    except msgspec.ValidationError as error:
        raise Invalid(f"The first line of the exported classifier cannot be read: {error}.") from None
