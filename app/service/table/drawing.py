"""Drawing a spot check from a table. The answers that its texts have then are recorded at once."""

import random
import time

import numpy as np
from msgspec.structs import replace

from ...engine.arrays import Floats, Ints, Keys, scrambled
from ...errors import Conflict, TooLarge
from ...jobs.queue import JobQueue
from ...jobs.state import Resort
from ...records import limits
from ...records.documents import NONE, Label
from ...records.ids import new_id
from ...repository.answers import Answers
from ...repository.checks import Drawn, Frame, Sample, load_frame, store_part, with_check
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.head import CheckRef, Head
from ...repository.segments import Stored
from ...repository.texts import stored_texts
from ..classifying import Sorter
from ..imports.importing import import_texts
from .table import Table


def draw_check(
    sorter: Sorter, queue: JobQueue, table: Table, size: int, seed: int | None = None, coders: int = 1
) -> CheckRef:
    """Each row is as likely as any other, unless its answer is known. A text that repeats is asked once."""
    classifier, rows = sorter.classifier, table.rows
    texts = (~table.known(tones=table.has_tones)).nonzero()[0]
    if not len(texts):
        raise Conflict(
            f"Every text of {rows.name} has been categorised by a person, so there is nothing to check."
            if rows.file or rows.job or not rows.is_stored
            else "A spot check is drawn from rows that have no category, and there are none. "
            "Add some of your real texts without a category, such as a file of them."
        )
    if min(size, len(texts)) > limits.CHECK_TEXTS:
        raise TooLarge(f"A spot check can have at most {limits.CHECK_TEXTS:,} texts. Ask for fewer.")
    times = _waits(rows.keys[texts], seed) / rows.repeats[texts]
    first = times.argsort(kind="stable")[:size]
    frame = _frame(table, texts)
    ref = CheckRef(
        id=new_id(),
        key=store_part(classifier, Sample(tuple(_drawn(sorter, table, texts[first], times[first])))),
        created=time.time(),
        population=int(rows.repeats[texts].sum()),
        model=sorter.ref.number,
        coders=coders,
        first_new=classifier.head.next_number,
        file=rows.name if rows.file or not rows.is_stored else None,
        file_id=rows.file,
        job=rows.job,
        frame=store_part(classifier, frame),
    )
    classifier.update(lambda head: with_check(head, ref))
    if () in frame.labels:  # no later model can tell what this one would have said
        queue.submit(Resort(check=ref.id, model=sorter.ref), ref.id)
    return ref


def complete_frame(classifier: Classifier, id: str, answers: Answers) -> None:
    """Give a frame the answers that it lacked. Its estimates held without them, but were wider."""

    def change(head: Head) -> Head:
        ref = head.memory.checks.get(id)
        if ref is None or ref.frame is None:
            return head
        frame = load_frame(classifier, ref)
        places = answers.find(frame.keys)
        is_new = (places >= 0) & np.array([not each for each in frame.labels])[frame.given]
        given = frame.given.copy()
        given[is_new] = len(frame.labels) + answers.entries["guess"][places[is_new]]
        labels = [*frame.labels, *(each.categories or NONE for each in answers.guesses)]
        tones = [*frame.tones, *(each.tones for each in answers.guesses)] if frame.tones else []
        completed = Frame(labels, frame.packed_keys, given.tobytes(), tones)
        return with_check(head, replace(ref, frame=store_part(classifier, completed)))

    classifier.update(change)


def _waits(keys: Keys, seed: int | None) -> Floats:
    """An exponential wait for each key, which is the same in every version of numpy."""
    bits = scrambled(scrambled(keys) + np.uint64(random.Random(seed).getrandbits(64))) >> np.uint64(12)
    waits: Floats = -np.log((bits + 0.5) / 2**52)
    return waits


def _frame(table: Table, texts: Ints) -> Frame:
    used, given = np.unique(table.answer_of[texts], return_inverse=True)
    answers = [table.answers[place] for place in used.tolist()]
    labels: list[Label] = [(each.categories or NONE) if each.standing else () for each in answers]
    tones = [each.tones for each in answers] if table.has_tones else []
    return Frame(labels, table.rows.keys[texts].tobytes(), given.astype("<u4").tobytes(), tones)


def _drawn(sorter: Sorter, table: Table, texts: Ints, times: Floats) -> list[Drawn]:
    classifier, rows = sorter.classifier, table.rows
    read = zip(texts.tolist(), times.tolist(), rows.documents(texts), strict=True)
    chosen = [(text, at, replace(document, id=None)) for text, at, document in read if document]
    documents = [document for _, _, document in chosen]
    results = sorter.answer(documents, None, people=True)
    if not rows.is_stored:  # a label needs a document
        import_texts(classifier, documents, f"A spot check of {rows.name}")
    places = [text for text, _, _ in chosen]
    stored = _documents_of(classifier, rows.keys[places], table.bare[places])
    taxonomy = classifier.head.taxonomy
    return [
        Drawn(
            document.id,
            int(rows.keys[text]),
            None if result.source == "person" else result.verdict,
            tuple(taxonomy.find(name) or name for name in result.categories),
            document.bare_key,
            int(rows.repeats[text]),
            at,
            tuple((taxonomy.find(name) or name, tone) for name, tone in (result.tones or {}).items()),
        )
        for (text, at, _), result, document in zip(chosen, results, stored, strict=True)
        if document
    ]


def _documents_of(classifier: Classifier, keys: Keys, bare: Keys) -> list[Stored | None]:
    texts = stored_texts(classifier)
    places = texts.follow(keys)
    numbers = np.append(texts.numbers, np.uint64(0))[np.where(places >= 0, places, texts.follow(bare))]
    found = {each.number: each for each in Corpus(classifier).fetch(set(numbers.tolist()) - {0})}
    return [found.pop(number, None) for number in numbers.tolist()]
