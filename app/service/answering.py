"""The one path from texts to results: a person's word comes before the model's. It needs no store."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ..records.documents import NONE, Document, ready_tokens
from ..records.results import Ranked, Result
from ..repository.fingerprints import document_keys

if TYPE_CHECKING:
    from ..engine.encoders import Encode
    from ..engine.model import Model

# For some text keys, the key and the category names, or NONE, of each example that has one of them.
Labels = Callable[[Sequence[int]], Iterable[tuple[int, tuple[str, ...]]]]


@dataclass(frozen=True)
class Answerer:
    model: "Model"
    encode: "Encode"
    # For the model's categories that have changed since it was trained: the present name, or None if gone.
    renamed: Mapping[str, str | None] = field(default_factory=dict)
    labels: Labels | None = None  # what people have said; without it, the model alone answers

    def answer(
        self, documents: Sequence[Document], top: int | None = 5, *, explain: bool = False
    ) -> list[Result]:
        """One result for each document, ranking its `top` categories: all for 0, those given for None."""
        texts = [document.text for document in documents]
        results = self.model.classify(texts, self.encode, tokens=ready_tokens(documents), top=top)
        for document, result in zip(documents, results, strict=True):
            if document.id is not None:
                result.id = document.id
            if explain:
                given = result.categories
                result.evidence = self.model.explain(document.text, given[0], self.encode) if given else []
            if self.renamed:
                _follow_renames(result, self.renamed)
        if self.labels:
            _defer_to_people(documents, results, self.labels)
        return results


def labels_of(examples: Sequence[Document]) -> Labels:
    """What people have said, for examples that are in memory."""
    said: dict[int, list[tuple[str, ...]]] = {}
    for key, example in zip(document_keys(examples), examples, strict=True):
        said.setdefault(key, []).append(example.label)
    return lambda keys: [(key, names) for key in set(keys) for names in said.get(key, ())]


def _follow_renames(result: Result, renamed: Mapping[str, str | None]) -> None:
    """An older model must not answer with a category that has been renamed, merged or deleted since."""
    likelihoods: dict[str, float] = {}
    for ranked in result.ranking:
        if name := renamed.get(ranked.id, ranked.id):
            likelihoods[name] = min(likelihoods.get(name, 0) + ranked.likelihood, 1)
    result.ranking = sorted(map(Ranked, likelihoods, likelihoods.values()), key=lambda it: -it.likelihood)
    names = (renamed.get(name, name) for name in result.categories)
    result.categories = list(dict.fromkeys(filter(None, names)))
    if result.verdict != "none" and not result.categories:
        result.verdict, result.reason = "none", "no_match"


def _defer_to_people(documents: Sequence[Document], results: Sequence[Result], labels: Labels) -> None:
    """Give each text that a person has categorised their answer, unless they gave it two different ones."""
    keys = document_keys(documents)
    answers: dict[int, tuple[str, ...] | None] = {}
    for key, categories in labels(keys):
        if categories:
            earlier = answers.setdefault(key, categories)
            if earlier and set(earlier) != set(categories):
                answers[key] = None
    for key, result in zip(keys, results, strict=True) if answers else ():
        if (names := answers.get(key)) == NONE:
            result.verdict, result.reason, result.source, result.categories = "none", "no_match", "person", []
        elif names:
            result.verdict, result.reason, result.source = "sure", None, "person"
            result.categories, result.ranking = list(names), [Ranked(name, 1.0) for name in names]
