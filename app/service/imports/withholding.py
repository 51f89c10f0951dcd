"""Deleted text is never shown, so a staged upload that has such a text is withheld."""

from collections.abc import Iterator
from contextlib import suppress

from ...errors import Invalid, NotFound, Unreadable
from ...records.access import allows
from ...records.imports import ReadOptions
from ...repository.classifier import Classifier
from ...repository.erasures import any_erased
from ...repository.fingerprints import document_keys, text_keys
from .readings import open_readings
from .uploads import Upload, find_upload, staged_sources


def showable_upload(classifier: Classifier, id: str) -> Upload:
    """A caller who can only classify reads only their own files, and learns nothing of the documents."""
    upload = find_upload(classifier, id)
    teaches = allows(classifier.caller.level, "teach")
    if teaches and any_erased(classifier, upload.revision, _keys_in(classifier, id, upload.options)):
        raise NotFound(
            "This upload is no longer shown, because texts have been deleted since. Send it again."
        )
    return upload


def _keys_in(classifier: Classifier, id: str, options: ReadOptions) -> Iterator[list[int]]:
    """Of its texts as they were imported, and of every cell, since a preview can show any column."""
    with staged_sources(classifier, id) as sources, suppress(Invalid, Unreadable):
        for reading in open_readings(classifier, sources, options, "sort", guess=True):
            for batch in reading.batches():
                yield document_keys(batch.documents)
                yield text_keys([cell for row in batch.cells for cell in row if isinstance(cell, str)])
