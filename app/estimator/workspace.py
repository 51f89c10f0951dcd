"""One classifier in memory, run by the same service as the server's, so that the answers are the same."""

import io
import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from ..config import Config
from ..errors import Conflict, Invalid, TooLarge, Unreadable
from ..ingest.sources import bytes_source
from ..records.documents import Document
from ..records.downloads import by_quarters
from ..records.fields import distinct_fields
from ..records.imports import ImportSummary, ReadOptions
from ..records.labels import LabelForm
from ..records.reports import Report
from ..records.results import Result
from ..records.rules import NewRule
from ..records.split import Split
from ..repository import pins
from ..repository.classifier import Classifier
from ..repository.head import Head
from ..service import classifiers, classifying, exporting, reports
from ..service.categories import add_categories
from ..service.encoders import Encoders
from ..service.imports import importing, readings
from ..service.installation import Installation
from ..service.manifests import read_manifest
from ..service.rules.editing import add_rules, open_rulebook, typed_rules
from ..service.table.split import split_pile
from ..stores.memory import MemoryStore

_ID = "python"


@contextmanager
def as_value_errors() -> Iterator[None]:
    """In Python, and to scikit-learn, a wrong input is a ValueError."""
    try:
        yield
    except (Conflict, Invalid, TooLarge, Unreadable) as error:
        raise ValueError(error.detail) from None


class Workspace:
    """A pickle holds its store, and none of its caches."""

    def __init__(self, store: MemoryStore | None = None) -> None:
        self._store = store or MemoryStore()
        config = Config(store="", encoder=os.environ.get("SORTWELL_ENCODER") or None)
        self._installation = Installation(config, self._store)
        self._installation.encoders.on_download = by_quarters(partial(print, file=sys.stderr))

    def __reduce__(self) -> tuple[Any, ...]:
        return Workspace, (self._store,)

    @property
    def encoders(self) -> Encoders:
        return self._installation.encoders

    @property
    def head(self) -> Head:
        return self._open().head

    @as_value_errors()
    def create(self, settings: Mapping[str, Any], descriptions: Mapping[str, str]) -> None:
        classifier = classifiers.create_classifier(self._installation.catalog, _ID, settings)
        add_categories(classifier, descriptions)

    @as_value_errors()
    def add(self, documents: Sequence[Document]) -> ImportSummary:
        return importing.import_documents(self._open(), documents)

    @property
    def rules(self) -> list[NewRule]:
        return typed_rules(self._open())

    @property
    def fields(self) -> tuple[str, ...]:
        """Those that can decide an answer."""
        classifier = self._open()
        return distinct_fields([*classifier.head.fields, *open_rulebook(classifier).fields])

    @as_value_errors()
    def add_rules(self, rules: Sequence[NewRule]) -> None:
        add_rules(self._open(), rules)

    @as_value_errors()
    def restore(self, path: Path) -> LabelForm:
        """Create the classifier from a .sortwell file. The model in the file answers, if it can run."""
        self.create({}, {})
        classifier, sources = self._open(), [bytes_source(path.name, path.read_bytes())]
        reading = readings.open_readings(classifier, sources, ReadOptions(), "teach", guess=True)[0]
        if reading.manifest is None:
            raise Invalid(f"{path} is not a .sortwell file. To learn from a table, pass its columns to fit.")
        importing.import_files(classifier, sources, ReadOptions())
        manifest = read_manifest(reading.manifest)
        if manifest.model and not manifest.model.pinned:
            pins.carry_in_as_latest(classifier, manifest.model)
        return manifest.labels or LabelForm()

    def export(self, labels: LabelForm, *, texts: bool) -> bytes:
        out = io.BytesIO()
        if texts:
            exporting.export_as(self._open(), out, "sortwell", labels)
        else:
            exporting.export_model(self._open(), out, labels)
        return out.getvalue()

    @as_value_errors()
    def train(self) -> Report:
        """Train, unless the model is up to date or pinned."""
        return reports.current_report(self._installation.trainer(self._open()))

    @as_value_errors()
    def classify(
        self, documents: Sequence[Document], top: int, *, explain: bool = False, mentions: bool = False
    ) -> list[Result]:
        trainer = self._installation.trainer(self._open())
        return classifying.classify(
            trainer, documents, top=top, explain=explain, examples=False, mentions=mentions
        )

    @as_value_errors()
    def split(self) -> Split:
        return split_pile(self._installation.trainer(self._open()))

    def _open(self) -> Classifier:
        return classifiers.open_classifier(self._installation.catalog, _ID)
