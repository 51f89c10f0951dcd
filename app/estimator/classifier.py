"""A classifier for scripts and notebooks, which follows scikit-learn's conventions."""

import os
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self

import msgspec
import numpy as np
from msgspec.structs import asdict
from numpy.typing import NDArray

from ..records.documents import NONE_NAME
from ..records.reports import Report
from ..records.results import Result
from ..records.rules import NewRule
from ..records.settings import Algorithm, Settings
from ..records.split import Split
from .columns import documents_of, texts_of, values_of
from .conventions import Estimator
from .labels import Classes, Label, add_tones, keys_of, name_of, rows_of
from .workspace import Workspace

Categories = Iterable[Label] | Mapping[Label, str | None]
Texts = Iterable[str | None]
Rules = Iterable[Mapping[str, Label]]

_DEFAULT = Settings()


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
        labels: Iterable[Label] | None = None,
        *,
        fields: Any = None,
        tones: Iterable[Any] | None = None,
    ) -> Self:
        """Learn from these texts alone. None or NaN leaves a text uncategorised; a list gives it several.

        The label "(none)" marks a text that fits no category. `fields` are other columns that help to
        decide: a frame, a dict of columns, or a dict for each text. `tones` has for each text a tone, a dict
        from its labels to their tones, or None.
        """
        documents = documents_of(() if texts is None else texts, fields)
        rows, as_lists = rows_of(labels, len(documents))
        settings = {name: _plain(value) for name, value in self.get_params().items()}
        described = _described(settings.pop("categories"))
        rules = list(settings.pop("rules") or ())
        for document, row in zip(documents, rows, strict=True):
            document.categories = tuple(map(name_of, row))
        if tones is not None:
            add_tones(documents, tones)

        workspace = Workspace()
        workspace.create(settings, {name_of(label): text for label, text in described.items()})
        if documents and (summary := workspace.add(documents)).skipped:
            first = summary.problems[0]
            cause = f"The first is at position {first.row - 1}. {first.reason}"
            warnings.warn(f"Texts left out: {summary.skipped:,}. {cause}", stacklevel=2)
        if rules:
            workspace.add_rules([_rule(each) for each in rules])
        given = [*(label for row in rows for label in row), *described, *(each["category"] for each in rules)]
        head = workspace.head
        return self._fitted(workspace, Classes.matching(head.categories, given, as_lists or head.multi_label))

    def predict(self, texts: Texts, *, fields: Any = None) -> NDArray[Any] | list[list[Label]]:
        """Each text's category, or the first-ranked one where it gets none. Lists of them if multi-label."""
        results = self.classify(texts, fields=fields, top=1)
        if self._classes.as_lists:
            return [[self._classes.labels[name] for name in result.categories] for result in results]
        return self._classes.array([next(iter(each.categories), each.ranking[0].id) for each in results])

    def predict_proba(self, texts: Texts, *, fields: Any = None) -> NDArray[np.float64]:
        """Likelihoods, of shape (texts, classes_). Unless multi-label, each row adds up to 1."""
        results = self.classify(texts, fields=fields, top=0)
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
        self._require_fitted()
        if top < 0:
            raise ValueError("`top` is how many categories to rank, or 0 for all.")
        return self._workspace.classify(documents_of(texts, fields), top, explain=explain)

    def score(self, texts: Texts, labels: Iterable[Label], *, fields: Any = None) -> float:
        """The share of the categorised texts whose predicted categories are exactly right."""
        predicted = self.predict(texts, fields=fields)
        ours, theirs = (rows_of(each, len(predicted))[0] for each in (predicted, labels))
        pairs = zip(map(keys_of, ours), map(keys_of, theirs), strict=True)
        right = [got == wanted for got, wanted in pairs if wanted - {NONE_NAME}]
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


def _described(categories: Categories | None) -> dict[Label, str]:
    if isinstance(categories, Mapping):
        descriptions = texts_of(list(categories.values()))
        return dict(zip(map(_plain, categories), descriptions, strict=True))
    return dict.fromkeys(map(_plain, [] if categories is None else values_of(categories, "categories")), "")


def _rule(given: Mapping[str, Label]) -> NewRule:
    try:
        return msgspec.convert({**given, "category": name_of(given["category"])}, NewRule)
    except (KeyError, TypeError, msgspec.ValidationError):
        raise ValueError('A rule is a dict such as {"contains": "refund", "category": "billing"}.') from None


def _plain(value: Any) -> Any:
    """A grid of settings often comes from numpy."""
    return value.tolist() if isinstance(value, np.generic | np.ndarray) else value
