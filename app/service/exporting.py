"""A classifier's documents as a sheet, and the whole classifier as one file."""

import gzip
from collections.abc import Iterator
from typing import IO, Any, Literal, cast, get_args

import msgspec
from msgspec import Struct

from ..records.documents import Document
from ..records.labels import LabelForm
from ..repository.classifier import Classifier
from ..repository.corpus import Corpus
from ..repository.pins import CarriedModel, carry_out

# "sortwell" is the whole classifier: gzipped JSON Lines that open with a manifest.
Export = Literal["csv", "xlsx", "jsonl", "sortwell"]
FORMATS: tuple[Export, ...] = get_args(Export)


class Manifest(Struct):
    """The first line of an exported classifier. Its documents follow, one a line."""

    format: Literal[1]
    settings: dict[str, Any]
    categories: list[str]
    model: CarriedModel | None = None
    labels: LabelForm | None = None  # if Python saved it


def export_as(
    classifier: Classifier, out: IO[bytes], format: Export, labels: LabelForm | None = None
) -> None:
    from ..export.documents import write_documents

    head = classifier.head
    if format != "sortwell":
        write_documents(out, format, _documents(classifier), head.multi_label)
        return
    manifest = Manifest(
        1, msgspec.to_builtins(head.settings), list(head.categories), carry_out(classifier), labels
    )
    with gzip.GzipFile("", "wb", 3, out) as packed:
        packed.write(msgspec.json.encode({"sortwell": manifest}) + b"\n")
        write_documents(cast("IO[bytes]", packed), "jsonl", _documents(classifier), head.multi_label)


def _documents(classifier: Classifier) -> Iterator[Document]:
    for stored in Corpus(classifier).documents():
        yield Document(stored.text, stored.categories, stored.id, stored.tokens)
