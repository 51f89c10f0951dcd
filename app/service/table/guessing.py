"""Having the model and the rules answer texts, in the form in which a table caches that."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from ...engine.text.non_answers import is_non_answer
from ...records.documents import Document
from ...records.results import Result
from ...repository.answers import ENTRY, Answers, Guess
from ..answering import voting_keys
from ..classifying import Sorter
from ..group_answers import is_sure_of_group


def as_answers(sorter: Sorter, documents: Sequence[Document], results: Sequence[Result]) -> Answers:
    """The results are those of `Sorter.guess`."""
    identity = cache(lambda name: sorter.classifier.head.taxonomy.find(name) or name)

    def as_guess(document: Document, result: Result) -> Guess:
        categories = tuple(map(identity, result.categories))
        tones = tuple((identity(name), tone) for name, tone in (result.tones or {}).items())
        return Guess(
            result.verdict,
            categories,
            result.reason,
            result.tone or None,
            tones,
            sure_of_group=is_sure_of_group(result),
            non_answer=is_non_answer(document.text),
        )

    guesses: dict[Guess, int] = {}
    entries = np.zeros(len(documents), ENTRY)
    keys = np.array(voting_keys(documents, sorter.people), np.uint64).reshape(-1, 3)
    entries["key"], entries["shared"], entries["bare"] = keys.T
    entries["guess"] = [guesses.setdefault(each, len(guesses)) for each in map(as_guess, documents, results)]
    return Answers(sorter.version, list(guesses), entries[entries["key"].argsort()].tobytes())


def guess(sorter: Sorter, documents: Sequence[Document]) -> Answers:
    return as_answers(sorter, documents, sorter.guess(documents, None))
