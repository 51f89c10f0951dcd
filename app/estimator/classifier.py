"""A classifier for scripts and notebooks, which follows scikit-learn's conventions."""

import os
import warnings
from collections.abc import Iterable, Mapping
from itertools import compress
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from msgspec.structs import asdict
from numpy.typing import NDArray

from ..records.documents import NONE_NAME, Document
from ..records.fields import field_key
from ..records.reports import Report
from ..records.results import Result
from ..records.rules import NewRule
from ..records.settings import Algorithm, Settings
from ..records.split import Split
from .columns import documents_of, texts_of, values_of
from .conventions import Estimator
from .labels import Classes, ClassLabel, add_tones, distinct, keys_of, name_of, rows_of
from .targets import numbered_names, targets_of
from .workspace import Workspace, as_value_errors

Categories = Iterable[ClassLabel] | Mapping[ClassLabel, str | None]
Texts = Iterable[str | None]
Rules = Iterable[Mapping[str, ClassLabel]]

_DEFAULT = Settings()
_MISSING_FIELDS = (
    "The texts are sorted without these fields: {}. Pass them as `fields`. scikit-learn passes them only to "
    "`fit`, unless you call sklearn.set_config(enable_metadata_routing=True) and leave `scoring` out."
)


class Classifier(Estimator):
    """Sorts text into your own categories, and says when it is unsure.

    `categories` is a list of names, or a dict from name to description. `rules` is a list of dicts with
    `contains`, `category` and perhaps `field`. Every other argument is one of a classifier's settings, as in
    the manual. It lives in memory, and never touches SORTWELL_STORE.

    >>> tickets = Classifier(target_precision=0.9).fit(texts, labels)
    >>> tickets.predict(["I was charged twice"])
    """

    classes_: NDArray[Any]
    report_: Report

    def __init__(
        self,
        *,
        categories: Categories | None = None,
        rules: Rules | None = None,
        algorithm: Algorithm = _DEFAULT.algorithm,
        multi_label: bool | None = _DEFAULT.multi_label,
        target_precision: float = _DEFAULT.target_precision,
        **settings: Any,
    ) -> None:
        super().__init__(
            categories=categories,
            rules=rules,
            algorithm=algorithm,
            multi_label=multi_label,
            target_precision=target_precision,
            **settings,
        )

    def fit(
        self,
        texts: Texts | None = None,
        labels: Any = None,
        *,
        fields: Any = None,
        tones: Iterable[Any] | None = None,
    ) -> Self:
        """Learn from these texts alone. None or NaN leaves a text uncategorised; a list gives it several.

        `labels` may also be a 0/1 matrix, with a column for each category.
        The label "(none)" marks a text that fits no category. `fields` are other columns that help to
        decide: a frame, a dict of columns, or a dict for each text. `tones` has for each text a tone, a dict
        from its labels to their tones, or None.
        """
        documents, _ = documents_of(() if texts is None else texts, fields)
        settings = {name: _plain(value) for name, value in self.get_params().items()}
        described = _described(settings.pop("categories"))
        given_rules = list(settings.pop("rules") or ())
        rules = list(map(_rule, given_rules))
        rows, as_lists, columns = targets_of(labels, len(documents), list(described))
        named = distinct([*described, *(each["category"] for each in given_rules)])
        numbered = None if columns else numbered_names(rows, named)
        if columns:
            if strays := keys_of(named) - keys_of(columns):
                raise ValueError(f"The matrix has no column for the category “{min(strays)}”.")
            described = dict.fromkeys(columns, "") | described
            settings["multi_label"] = settings["multi_label"] is not False
        elif numbered:
            rows = [tuple(numbered[number] for number in row) for row in rows]
            described = dict.fromkeys(numbered, "") | described
        elif numbered is not None:
            described, rules = {label: "" for row in rows for label in row}, []
        for document, row in zip(documents, rows, strict=True):
            document.categories = tuple(map(name_of, row))
        if tones is not None:
            with as_value_errors():
                add_tones(documents, tones)

        workspace = Workspace()
        workspace.create(settings, {name_of(label): text for label, text in described.items()})
        if documents and (summary := workspace.add(documents)).skipped:
            first = summary.problems[0]
            cause = f"The first is at position {first.row - 1}. {first.reason}"
            warnings.warn(f"Texts left out: {summary.skipped:,}. {cause}", stacklevel=2)
        if rules:
            workspace.add_rules(rules)
        names, as_lists = workspace.head.categories, as_lists or workspace.head.multi_label
        if listed := columns or numbered:
            classes = Classes.in_order(names, listed, as_matrix=bool(columns), as_lists=as_lists)
        else:
            classes = Classes.matching(names, [*(label for row in rows for label in row), *named], as_lists)
        return self._fitted(workspace, classes)

    def predict(self, texts: Texts, *, fields: Any = None) -> NDArray[Any] | list[list[ClassLabel]]:
        """Each text's category, or the first-ranked one where it gets none. Lists of them if multi-label.

        If it was fitted on a 0/1 matrix, it gives one, of shape (texts, classes_).
        """
        documents = self._documents(texts, fields)
        results = self._workspace.classify(documents, top=1)
        if self._classes.as_matrix:
            return self._classes.matrix([result.categories for result in results])
        if self._classes.as_lists:
            return [[self._classes.labels[name] for name in result.categories] for result in results]
        return self._classes.array([next(iter(each.categories), each.ranking[0].id) for each in results])

    def predict_proba(self, texts: Texts, *, fields: Any = None) -> NDArray[np.float64]:
        """Likelihoods, of shape (texts, classes_). Unless multi-label, each row adds up to 1."""
        documents = self._documents(texts, fields)
        results = self._workspace.classify(documents, top=0)
        columns = {name: column for column, name in enumerate(self._classes.labels)}
        likelihoods = np.zeros((len(results), len(columns)))
        for row, result in zip(likelihoods, results, strict=True):
            row[[columns[each.id] for each in result.ranking]] = [each.likelihood for each in result.ranking]
        if self.report_.multi_label:
            return likelihoods
        likelihoods[~likelihoods.any(axis=1)] = 1  # `bar` can find every category impossible
        shares: NDArray[np.float64] = likelihoods / likelihoods.sum(axis=1, keepdims=True)
        return shares

    def classify(
        self, texts: Texts, *, fields: Any = None, top: int = 5, explain: bool = False
    ) -> list[Result]:
        """Results as the API gives them, ranking `top` categories (0 for all). `explain` adds `evidence`."""
        documents = self._documents(texts, fields)
        if top < 0:
            raise ValueError("`top` is how many categories to rank, or 0 for all.")
        return self._workspace.classify(documents, top, explain=explain, mentions=True)

    def _documents(self, texts: Texts, fields: Any) -> list[Document]:
        self._require_fitted()
        documents, given = documents_of(texts, fields)
        missing = [name for name in self._workspace.fields if field_key(name) not in given]
        if missing and documents:
            warnings.warn(_MISSING_FIELDS.format(", ".join(missing)), stacklevel=3)
        return documents

    def score(self, texts: Texts, labels: Any, *, fields: Any = None) -> float:
        """The share of the categorised texts whose predicted categories are exactly right."""
        predicted, classes = self.predict(texts, fields=fields), self.classes_.tolist()
        if self._classes.as_matrix:
            predicted = [list(compress(classes, row)) for row in predicted]
        ours = rows_of(list(predicted), len(predicted))[0]
        theirs, _, columns = targets_of(labels, len(ours), classes)
        # A matrix is scored as scikit-learn scores it, with its rows of zeros.
        right = [
            got == wanted - {NONE_NAME}
            for got, wanted in zip(map(keys_of, ours), map(keys_of, theirs), strict=True)
            if (wanted if columns else wanted - {NONE_NAME})
        ]
        if not right:
            raise ValueError("No text has a label to compare with.")
        return sum(right) / len(right)

    def split(self) -> Split:
        """How it splits the fitted texts that had no label, with a few texts of each category."""
        self._require_fitted()
        return self._workspace.split()

    def save(self, path: str | os.PathLike[str], *, texts: bool = True) -> None:
        """Write a .sortwell file, which the pages and the commands import too.

        Without `texts` it has the model and the rules, but no document. The model still knows their words.
        """
        self._require_fitted()
        Path(path).expanduser().write_bytes(self._workspace.export(self._classes.form, texts=texts))

    def _fitted(self, workspace: Workspace, classes: Classes) -> Self:
        """Training comes first, so that a failed `fit` leaves the classifier as it was."""
        self.report_ = workspace.train()
        self.classes_ = classes.array(list(classes.labels))
        self._workspace, self._classes = workspace, classes
        return self


def load(path: str | os.PathLike[str]) -> Classifier:
    """The fitted classifier in a .sortwell file that `save`, the pages or `sortwell export` wrote."""
    workspace = Workspace()
    form = workspace.restore(Path(path).expanduser())
    head = workspace.head
    settings = {name: getattr(head.settings, name) for name in Settings.__struct_fields__}
    classes = Classes.restored(head.categories, form, head.multi_label)
    described = {classes.labels[name]: description for name, description in head.taxonomy.wording().values()}
    # Names that only repeat the labels say nothing to a later fit.
    declared = head.settings.locked or any(described.values()) or not all(head.categories.values())
    rules = [asdict(rule) | {"category": classes.labels[rule.category]} for rule in workspace.rules]
    return Classifier(categories=described if declared else None, rules=rules or None, **settings)._fitted(
        workspace, classes
    )


def _described(categories: Categories | None) -> dict[ClassLabel, str]:
    if isinstance(categories, Mapping):
        descriptions = texts_of(list(categories.values()))
        return dict(zip(map(_plain, categories), descriptions, strict=True))
    return dict.fromkeys(map(_plain, [] if categories is None else values_of(categories, "categories")), "")


def _rule(given: Mapping[str, ClassLabel]) -> NewRule:
    try:
        return msgspec.convert({**given, "category": name_of(given["category"])}, NewRule)
    except (KeyError, TypeError, msgspec.ValidationError):
        raise ValueError('A rule is a dict such as {"contains": "refund", "category": "billing"}.') from None


def _plain(value: Any) -> Any:
    """A grid of settings often comes from numpy."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value
