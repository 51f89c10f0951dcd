"""What a job that sorts keeps for a week: its parts, its file's rows, and what it has written."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby

import numpy as np

from ..engine.arrays import Ints
from ..errors import Damaged, NotFound
from ..formats.tallies import ROWS_OF_JOB, present_rows
from ..records.documents import Document
from .classifier import Classifier
from .files import Rows, load_rows
from .sealing import exists, get_sealed


def job_key(classifier: Classifier, job: str, name: str) -> str:
    return classifier.key("tmp", f"batches/{job}/{name}")


def answers_key(classifier: Classifier, job: str | None) -> str:
    """Of the answers to a sorted file's texts or, with no `job`, to the stored ones."""
    return job_key(classifier, job, "answers") if job else classifier.key("tmp", "answers/stored")


def load_sorted_rows(classifier: Classifier, job: str) -> Rows:
    with suppress(Damaged):
        return load_rows(classifier, job_key(classifier, job, "rows"))
    with suppress(Damaged, NotFound):
        return get_sealed(classifier.store, job_key(classifier, job, ROWS_OF_JOB), Rows, present_rows)
    raise NotFound("The results of this file are no longer kept. Sort it again.")


def has_lines(classifier: Classifier, job: str) -> bool:
    """Whether its rows say where in the file they are."""
    return exists(classifier.store, job_key(classifier, job, "rows"))


def part_texts(classifier: Classifier, job: str, part: int) -> list[Document]:
    return get_sealed(classifier.store, job_key(classifier, job, f"texts/{part}"), list[Document])


def documents_at(
    classifier: Classifier, job: str, part_rows: Sequence[int], positions: Ints
) -> list[Document | None]:
    starts, found = np.cumsum([0, *part_rows]), dict[int, Document]()
    wanted = np.unique(positions).tolist()
    for part, within in groupby(wanted, lambda position: int(starts.searchsorted(position, "right")) - 1):
        documents = part_texts(classifier, job, part)
        found |= {position: documents[position - starts[part]] for position in within}
    return [found[position] for position in positions.tolist()]
