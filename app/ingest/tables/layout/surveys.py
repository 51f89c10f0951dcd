"""Recognises the several header rows of a survey: a short name, the question, and an id or a choice."""

from .names import is_known, meaning
from .profiles import is_code, is_number

_QUALTRICS_IDS = ('{"ImportId"', "{'ImportId'")
_SURVEYMONKEY_KINDS = frozenset({"response", "open-ended response", "other (please specify)"})


def survey_header(rows: list[list[str]], within: int) -> range:
    """The positions of the header rows, if there are several `within` the first rows."""
    for index, row in enumerate(rows[1:within], 1):
        if any(cell.startswith(_QUALTRICS_IDS) for cell in row):
            return range(max(0, index - 2), index + 1)
    wide = [index for index, row in enumerate(rows[:within]) if sum(map(bool, row)) > 2]
    for index in wide[:2]:
        if len(rows) > index + 2 and _are_both_headers(rows[index], rows[index + 1], rows[index + 2 :]):
            return range(index, index + 2)
    return range(0)


def _are_both_headers(first: list[str], second: list[str], below: list[list[str]]) -> bool:
    """Above ids, dates and numbers, the second row has words as the first does, or nothing."""
    coded = [
        index
        for index in range(min(len(first), len(second)))
        if (values := [row[index] for row in below if index < len(row) and row[index]])
        and all(map(is_code, values))
    ]
    if len(coded) < 2 or first == second or any(is_number(first[at]) or is_code(second[at]) for at in coded):
        return False
    if not all(second[at] for at in coded):
        named = any(meaning(first[at]).role == "detail" for at in coded)
        return named and not _SURVEYMONKEY_KINDS.isdisjoint(map(str.casefold, second))
    echoes = any(_squeezed(first[at]) == _squeezed(second[at]) for at in coded)
    return all(first[at] for at in coded) and (echoes or (len(coded) > 2 and any(map(is_known, first))))


def _squeezed(name: str) -> str:
    return name.casefold().replace(" ", "")
