"""Drawing a spot check, from the pile or from a sorted file. The model's answers are recorded at once."""

import heapq
import random
import time
from collections.abc import Iterable, Iterator

from ...errors import Conflict, TooLarge
from ...jobs.state import TallyBaseline
from ...records import limits
from ...records.documents import Document
from ...records.ids import new_id
from ...records.results import Result
from ...repository.checks import Drawn, Sample, new_check_key, store_sample, with_check
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.fingerprints import document_keys
from ...repository.head import CheckRef
from ...repository.segments import Stored
from ..classifying import open_sorter
from ..training.trainer import Trainer

_Row = tuple[int, Document, Result]


def draw_from_pile(trainer: Trainer, size: int, seed: int | None = None) -> CheckRef:
    """Each uncategorised document is as likely as any other. Those of earlier answers have left the pile."""
    classifier = trainer.classifier
    _require_pile(classifier)
    _check_size(min(size, classifier.head.uncategorised))
    sorter = open_sorter(trainer)

    def draw() -> tuple[list[Stored], int]:
        corpus = Corpus(classifier)
        numbers = corpus.numbers(lambda label: not label).tolist()
        chosen = random.Random(seed).sample(numbers, min(size, len(numbers)))
        found = {each.number: each for each in corpus.fetch(chosen)}
        return [found[number] for number in chosen if number in found], len(numbers)

    documents, population = classifier.reading(draw)
    _require_pile(classifier)
    asked = [Document(each.text, tokens=each.tokens, fields=each.fields) for each in documents]
    results = sorter.answer(asked, None)
    drawn = [_drawn(classifier, *pair) for pair in zip(documents, results, strict=True)]
    # Results needs what this model said of the whole pile, which no later model can tell.
    head, baseline = classifier.head, new_check_key(classifier)
    ref = _record(classifier, drawn, population, sorter.ref.number, baseline=baseline)
    trainer.jobs.submit(TallyBaseline(baseline, sorter.ref, head.revision, head.next_number), ref.id)
    return ref


def draw_from_file(
    classifier: Classifier,
    name: str,
    rows: Iterable[tuple[Document, Result]],
    size: int,
    seed: int | None = None,
    job: str | None = None,
) -> CheckRef:
    """The drawn rows join the pile. Rows that a person had categorised would flatter, and are never drawn."""
    from ..imports.importing import import_documents

    population, chance = 0, random.Random(seed)

    def candidates() -> Iterator[_Row]:
        nonlocal population
        for row, (document, result) in enumerate(rows):
            if (
                result.reason not in ("empty", "unreadable")
                and result.source != "person"
                and not result.votes
            ):
                population += 1
                yield row, document, result

    chosen = heapq.nsmallest(min(size, limits.CHECK_TEXTS + 1), candidates(), lambda _: chance.random())
    _check_size(len(chosen))
    if not chosen:
        raise Conflict(
            f"Every text of {name} has been categorised by a person, so there is nothing to check."
        )
    texts = [Document(each.text, tokens=each.tokens, fields=each.fields) for _, each, _ in chosen]
    keys = document_keys(texts)
    known = Corpus(classifier).find(keys)
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        import_documents(classifier, list(new.values()), f"A spot check of {name}", copied=True)
    stored = {each.text_key: each for each in Corpus(classifier).with_keys(keys)}
    drawn = [
        _drawn(classifier, stored[key], result, row)
        for key, (row, _, result) in zip(keys, chosen, strict=True)
        if key in stored
    ]
    return _record(classifier, drawn, population, chosen[0][2].model, name, job)


def _require_pile(classifier: Classifier) -> None:
    if not classifier.head.uncategorised:
        raise Conflict(
            "A spot check is drawn from the uncategorised documents, and there are none. "
            "Add some of your real texts without a category, or sort a file and check that."
        )


def _check_size(size: int) -> None:
    if size > limits.CHECK_TEXTS:
        raise TooLarge(f"A spot check can have at most {limits.CHECK_TEXTS:,} texts. Ask for fewer.")


def _drawn(classifier: Classifier, document: Stored, result: Result, row: int | None = None) -> Drawn:
    identities = tuple(classifier.head.taxonomy.find(name) or name for name in result.categories)
    return Drawn(document.id, document.text_key, result.verdict, identities, row)


def _record(
    classifier: Classifier,
    drawn: list[Drawn],
    population: int,
    model: int,
    file: str | None = None,
    job: str | None = None,
    baseline: str | None = None,
) -> CheckRef:
    ref = CheckRef(
        id=new_id(),
        key=store_sample(classifier, Sample(tuple(drawn))),
        created=time.time(),
        population=population,
        model=model,
        first_new=classifier.head.next_number,
        file=file,
        job=job,
        baseline=baseline,
    )
    classifier.update(lambda head: with_check(head, ref))
    return ref
