"""The first line of an exported classifier: all that it knows beside its documents. This needs no store."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from ..errors import Invalid
from ..formats.manifests import present_manifest
from ..records.labels import LabelForm
from ..records.rules import NewRule
from ..records.taxonomy import Taxonomy
from ..repository.checks import Frame, Sample
from ..repository.files import Rows
from ..repository.head import Memory
from ..repository.pins import CarriedModel
from ..repository.sealing import FORMAT


class CarriedFile(Struct):
    id: Annotated[str, Meta(pattern="^[0-9a-f]{16}$")]
    name: Annotated[str, Meta(max_length=200)]
    created: float
    kept: bool
    fingerprint: int
    rows: Rows
    content: bytes  # empty unless the whole file was asked for

    def __post_init__(self) -> None:
        self.rows.check()


class Manifest(Struct, kw_only=True):
    format: Literal[3] = 3
    settings: dict[str, Any]
    taxonomy: Taxonomy = field(default_factory=Taxonomy)
    memory: Memory = Memory()
    checks: dict[str, Sample] = {}  # by the ids that `memory` lists
    frames: dict[str, Frame] = {}  # of those
    files: list[CarriedFile] = []
    rules: list[NewRule] = []  # oldest first
    model: CarriedModel | None = None
    labels: LabelForm | None = None  # if Python saved it


def read_manifest(content: dict[str, Any]) -> Manifest:
    format = content.get("format")
    if isinstance(format, int) and format > FORMAT:
        raise Invalid("A later version of Sortwell exported this classifier. Upgrade Sortwell to open it.")
    try:
        return msgspec.convert(present_manifest(content), Manifest)
    except ValueError as error:
        raise Invalid(f"The first line of the exported classifier cannot be read: {error}.") from None
