"""A classifier's documents as a sheet, and the whole classifier as one file."""

import gzip
from collections.abc import Iterator, Mapping
from functools import cache
from typing import IO, Literal, cast, get_args

import msgspec
from msgspec.structs import replace

from ..errors import Conflict
from ..records.documents import Document, details_of
from ..records.fields import commonest_fields
from ..records.labels import LabelForm
from ..repository.classifier import Classifier
from ..repository.corpus import Corpus
from ..repository.fingerprints import content_key
from ..repository.pins import carry_out, record_stems_in_use
from .manifests import Manifest
from .rules.editing import typed_rules

# "sortwell" is the whole classifier: gzipped JSON Lines that open with a manifest.
Export = Literal["csv", "xlsx", "jsonl", "sortwell"]
FORMATS: tuple[Export, ...] = get_args(Export)


def export_as(
    classifier: Classifier,
    out: IO[bytes],
    format: Export,
    labels: LabelForm | None = None,
    *,
    files: bool = False,
) -> None:
    """With `files`, an exported classifier carries its kept files whole."""
    from ..export.documents import Extras, write_documents
    from .carrying import files_to_export, frames_to_export, samples_to_export

    head = classifier.head
    if format != "sortwell":
        fields = commonest_fields(each.fields for each in Corpus(classifier).documents())
        rows = _rows_of_unlabelled(classifier)
        labelled = Corpus(classifier).documents(bool)
        kinds = {(each.repeats > 1, bool(each.labeller), bool(each.tones)) for each in labelled}
        extras = Extras(
            fields,
            repeats=bool(rows) or any(is_repeated for is_repeated, _, _ in kinds),
            labellers=any(is_signed for _, is_signed, _ in kinds),
            tones=any(is_toned for _, _, is_toned in kinds),
        )
        write_documents(out, format, _documents(classifier, rows), head.multi_label, extras=extras)
        return
    settings, model = msgspec.to_builtins(head.settings), carry_out(classifier)
    manifest = Manifest(
        settings=settings,
        taxonomy=head.taxonomy,
        memory=replace(head.memory, rules={}, files={}),
        rules=typed_rules(classifier),
        checks=samples_to_export(classifier),
        frames=frames_to_export(classifier),
        files=files_to_export(classifier, whole=files),
        model=model,
        labels=labels,
    )
    with gzip.GzipFile("", "wb", 3, out) as packed:
        packed.write(msgspec.json.encode({"sortwell": manifest}) + b"\n")
        write_documents(
            cast("IO[bytes]", packed), "jsonl", _documents(classifier, {}), head.multi_label, details=True
        )


def export_model(classifier: Classifier, out: IO[bytes], labels: LabelForm | None = None) -> None:
    """A .sortwell file with no documents. Its model is pinned, since no other could be learnt."""
    head = classifier.head
    multi_label = True if head.multi_label else head.settings.multi_label  # no document will show it
    record_stems_in_use(classifier)
    if (model := carry_out(classifier)) is None:
        raise Conflict("There is no trained model to save. Train the classifier first.")
    manifest = Manifest(
        settings=msgspec.to_builtins(replace(head.settings, multi_label=multi_label)),
        taxonomy=head.taxonomy,
        rules=typed_rules(classifier),
        model=replace(model, pinned=True),
        labels=labels,
    )
    out.write(gzip.compress(msgspec.json.encode({"sortwell": manifest}) + b"\n", 3))


def _rows_of_unlabelled(classifier: Classifier) -> dict[int, int]:
    """By a document's number, the rows that it stands for in a sheet, if those are several."""
    import numpy as np

    from ..repository.texts import stored_texts
    from .table.rows import all_rows

    if not classifier.head.uncategorised:
        return {}
    rows, texts = all_rows(classifier), stored_texts(classifier)
    places = texts.find(rows.keys)
    repeats = rows.repeats - texts.documents[places] + 1  # the text's other documents count for themselves
    chosen = np.flatnonzero((repeats > 1) & (texts.votes_of[places] == 0))
    return dict(zip(texts.numbers[places[chosen]].tolist(), repeats[chosen].tolist(), strict=True))


def _documents(classifier: Classifier, rows: Mapping[int, int]) -> Iterator[Document]:
    names, arrivals = cache(classifier.head.taxonomy.names), classifier.head.arrivals()
    for stored in Corpus(classifier).documents():
        document = Document(
            stored.text, names(stored.category_ids), stored.id, stored.tokens, **details_of(stored)
        )
        document.tones = classifier.head.taxonomy.named_tones(stored.tones, stored.label) or None
        document.repeats = rows.get(stored.number, stored.repeats)
        document.unconsidered = arrivals.unconsidered(stored.label, stored.labelled, stored.unconsidered)
        if stored.origin != content_key(stored.text_key, stored.label):
            document.origins = (stored.origin, *stored.origins)  # so that its old row stays a duplicate
        yield document
