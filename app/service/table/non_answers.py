"""Which texts of a table are non-answers that have no category."""

from functools import partial

from ...engine.arrays import Flags
from ...engine.text.non_answers import is_non_answer
from ...records.documents import NONE
from .table import Table


def non_answers(table: Table) -> Flags:
    """(texts,) One that a person, a rule or the model has given a category is an answer like any other."""
    return table.remembered("non-answers", partial(_find, table))


def _find(table: Table) -> Flags:
    found = table.where(lambda answer: answer.non_answer and not answer.categories)
    if table.rows.is_stored:  # the model is not asked about a stored text that people have settled
        settled = table.where(lambda answer: answer.label == NONE and not answer.categories).nonzero()[0]
        found[settled] = [bool(each and is_non_answer(each.text)) for each in table.rows.documents(settled)]
    return found
