"""Chooses the text and category columns from their names and values, and says when it cannot tell."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ....records import limits
from .categories import FLAGS
from .ledgers import is_ledger, ledger_text, may_be_category
from .names import is_plural, is_workflow_state
from .profiles import Profile
from .trial import predicts

_FEW_ROWS = 20  # below this, values that never repeat may still be categories
_COMPARED_COLUMNS = 50  # each with each
_TRIED_COLUMNS = 10
_NAMED = 3  # the rank from which a name settles the category column
_WEAKLY_NAMED, _UNNAMED, _ASIDE = 2, 1, 0
_BESIDE_THE_POINT = ("aside", "metadata")


class Choice(NamedTuple):
    columns: list[Profile]
    rivals: tuple[Profile, ...] = ()  # all the candidates, if there is no telling between them


def choose_text(free: list[Profile], columns: list[Profile], categories: list[Profile]) -> Choice:
    """Among the `free` ones of a table's `columns`. The `categories` are given if they are known already."""
    named = categories or [column for column in columns if _is_named(column) and column.repetition]
    labels = max(named, key=lambda column: column.meaning.rank, default=None)
    if is_ledger(columns) and (text := ledger_text(free, labels)):
        return Choice(_without_copies(text))
    choice = _main_text(free)
    if len(columns) > 2 and all(c.is_constant and c.meaning.role != "text" for c in choice.columns):
        return Choice(choice.columns, tuple(columns))  # more likely, the text is missing
    if labels is None or labels in choice.rivals or not 0 < len(choice.rivals) <= _TRIED_COLUMNS:
        return choice
    idle = [column for column in choice.rivals if not predicts([column], labels)]
    return _main_text([c for c in free if c not in idle]) if len(idle) == len(choice.rivals) - 1 else choice


def _main_text(columns: list[Profile]) -> Choice:
    """It comes after any subject or title."""
    usable = [column for column in columns if _may_be_text(column)]
    varying = [column for column in usable if not column.is_constant]
    # Beside mere labels, one value is a text that has been labelled many times.
    if any(column.words > 1 or column.repetition < 0.5 for column in varying):
        usable = varying
    usable = _without_copies(usable)
    if not usable:
        filled = [column for column in columns if column.values and column.meaning.role != "category"]
        longest = max(filled or columns, key=lambda column: column.length)
        # Dates or numbers are seldom what someone wants sorted: more likely, the text is missing.
        doubtful = len(columns) > 1 and (longest.is_number or longest.is_date_or_address or not filled)
        return Choice([longest], tuple(columns) if doubtful and any(c.values for c in columns) else ())
    titles = [column for column in usable if column.meaning.role == "title" and not _is_label_like(column)]
    bodies = sorted((column for column in usable if column not in titles), key=_text_order, reverse=True)
    if not bodies or (titles and bodies[0].meaning.role != "text" and not _is_prose(bodies[0])):
        return Choice(titles)

    body, rivals = bodies[0], []
    for other in filter(_is_prose, bodies[1:]):
        if body.meaning.role == "text":
            equally_named = other.meaning == body.meaning and other.length > 0.4 * body.length
            outweighed = other.meaning.role == "unknown" and other.length > 3 * body.length
            if equally_named or (outweighed and body.meaning.rank < 3):
                rivals.append(other)
        elif other.meaning.role not in _BESIDE_THE_POINT:
            if other.index == body.index - 1 and other.length < 0.6 * body.length:
                titles.append(other)
            elif other.length > 0.5 * body.length:
                rivals.append(other)
    return Choice([*_in_order(titles), body], tuple(_in_order([body, *rivals])) if rivals else ())


def choose_categories(free: list[Profile], columns: list[Profile], text: list[Profile]) -> Choice:
    """Among the `free` ones of a table's `columns`. Mostly blank ones do not win unasked over a full one."""
    free = [column for column in free if may_be_category(column, text)] if is_ledger(columns) else free
    choice = _likeliest_categories(free)
    if not choice.columns or any(column.is_flag for column in choice.columns):
        return choice
    if not all(column.is_sparse for column in choice.columns):
        rivals = tuple(column for column in choice.rivals if not column.is_sparse)
        return Choice(choice.columns, rivals if len(rivals) > 1 else ())
    first = choice.columns[0]
    full = [c for c in free if not (c.is_sparse or c.is_constant or c.is_code or c.is_flag)]
    full = [column for column in full if (_category_rank(column, len(free)) or _ASIDE) >= _UNNAMED]
    # `category` may be a column that someone has begun to fill in. `tags` is more often an aside.
    is_aside = is_plural(first.name) or not _is_named(first)
    is_begun = not first.values or predicts(text, first)
    told = [column for column in full[:_TRIED_COLUMNS] if predicts(text, column)]
    if is_aside and not is_begun and len(told) == 1:
        return Choice(told)
    if not is_aside:
        full = [] if is_begun else told
    elif not first.values and first.meaning.rank > _NAMED:  # a pile, as in `"labels": []`
        full = told
    if not full:
        return choice
    candidates = _in_order({*choice.columns, *choice.rivals, *full})
    return Choice(_likeliest_categories(full).columns, tuple(candidates))


def with_repeats(chosen: list[Profile], columns: list[Profile]) -> list[Profile]:
    """Jira gives a row's further labels in more columns of the same name, which may be nearly empty."""
    first = chosen[0]
    repeats = (c for c in columns if _are_numbered([first, c]) and (first.is_code or not c.is_code))
    return _in_order({*chosen, *repeats})


def _likeliest_categories(columns: list[Profile]) -> Choice:
    """One column of names, numbered ones such as `tag 1` and `tag 2`, or a 0/1 column for each category."""
    ranks = {column: rank for column in columns if (rank := _category_rank(column, len(columns))) is not None}
    best = max(ranks.values(), default=_ASIDE)
    flags = [column for column in columns if _is_category_flag(column)]
    if best < _NAMED and _are_categories(flags):
        rivals = [column for column, rank in ranks.items() if rank > _ASIDE and column not in flags]
        return Choice(flags, tuple(_in_order(flags + rivals)) if rivals else ())
    if not ranks:
        return Choice([])

    leaders = [column for column, rank in ranks.items() if rank == best]
    if _are_numbered(leaders) and len(numbered := with_repeats(leaders, columns)) > 1:
        return Choice(numbered)
    if best == _WEAKLY_NAMED:
        leaders += [c for c, rank in ranks.items() if rank == _UNNAMED and not (c.is_code or c.is_flag)]
    chosen = min(leaders, key=lambda column: (-ranks[column], column.is_code, -column.repetition))
    rivals = [column for column in leaders if column is not chosen and not _say_the_same(column, chosen)]
    if _is_metadata(chosen):
        return Choice([], tuple(leaders))
    if chosen.is_number:  # names tell more than their numbers: `label` and `label_text`
        twins = (
            c for c, rank in ranks.items() if rank > _ASIDE and not c.is_code and _say_the_same(c, chosen)
        )
        chosen = next(twins, chosen)
    return Choice([chosen], tuple(_in_order({chosen, *rivals})) if rivals else ())


def is_settled(choice: Choice, columns: list[Profile]) -> bool:
    """False if later rows may tell another story, as they do in a file that is sorted by category."""
    if choice.columns and not choice.rivals and all(_is_named(column) for column in choice.columns):
        return True
    return not any(len(column.counts) <= 1 and column.meaning.role != "detail" for column in columns)


def _may_be_text(column: Profile) -> bool:
    role, rank = column.meaning
    if (role, rank) == ("text", 3):
        return True
    if not column.values or column.is_code or column.is_flag or column.is_money:
        return False
    if role == "text":
        return not _is_label_like(column)
    if column.is_structure:
        return False
    return role in ("title", "unknown") or (_is_prose(column) and column.words >= 6 and not _is_named(column))


def _without_copies(columns: list[Profile]) -> list[Profile]:
    """Helpdesks export a text twice, as `subject` and `raw_subject` or with and without its HTML."""
    if not 1 < len(columns) <= _COMPARED_COLUMNS:
        return columns
    kept: list[Profile] = []
    for column in sorted(columns, key=lambda each: (each.has_markup, -each.meaning.rank, len(each.name))):
        if not any(_is_copy(column, other) for other in kept):
            kept.append(column)
    return _in_order(kept)


def _is_copy(one: Profile, other: Profile) -> bool:
    pairs = [pair for pair in zip(one.gists, other.gists, strict=True) if any(pair)]
    return sum(ours == theirs for ours, theirs in pairs) > 0.7 * len(pairs) > 0


def _text_order(column: Profile) -> tuple[int, bool, float]:
    rank = column.meaning.rank if column.meaning.role == "text" else 0
    if rank < 3 and len(column.values) < len(column.cells) / 4:
        rank = 0
    varied = column.repetition < 0.9 or len(column.counts) > len(column.values) / 4
    return rank, varied, column.length


def _is_prose(column: Profile) -> bool:
    return column.words >= 3 and column.repetition < 0.7


def _is_label_like(column: Profile) -> bool:
    return column.words <= 3 and column.repetition > 0.9 and len(column.values) >= _FEW_ROWS


def _is_named(column: Profile) -> bool:
    role, rank = column.meaning
    # `Tag` is also the German for a day.
    return role == "category" and (rank > _NAMED or (rank == _NAMED and not column.is_date_or_address))


def _is_metadata(column: Profile) -> bool:
    """Some people call their labels a status, so there the values decide."""
    if column.meaning.role == "aside":
        return sum(map(is_workflow_state, column.counts)) >= len(column.counts) / 2
    return column.meaning.role == "metadata"


def _category_rank(column: Profile, candidates: int) -> float | None:
    role, rank = column.meaning
    rows = len(column.values)
    if _is_named(column):
        if not rows:
            return _UNNAMED + 0.5  # waiting to be filled in, so it goes before any guess
        if rows >= _FEW_ROWS and column.repetition < 0.2 and (column.is_code or column.words > 6):
            return _ASIDE if rank > _NAMED else None
        return rank if len(column.counts) > 1 or candidates == 1 else _NAMED - 0.5
    if role == "detail" or not rows or column.is_date_or_address:
        return None
    if column.length > limits.NAME_CHARACTERS / 2 or (column.words > 6 and column.repetition < 0.9):
        return None
    if column.repetition < 0.5:
        tiny_and_plausible = rows < _FEW_ROWS and (
            role == "category" or (role == "unknown" and not column.is_code and column.words <= 3)
        )
        if not tiny_and_plausible and not (rows < _FEW_ROWS and column.repetition and role != "text"):
            return None
        return rank if role == "category" else _ASIDE + 0.5
    if column.is_number and role != "category" and len(column.counts) > max(_FEW_ROWS, rows / 4):
        return None
    if len(column.counts) == 1 and candidates > 1:
        return _ASIDE - 1 if role not in (*_BESIDE_THE_POINT, "text") and column.words <= 4 else None
    if role == "category":
        return rank
    sparse = rows < len(column.cells) / 10
    return _ASIDE if role in (*_BESIDE_THE_POINT, "text") or sparse else _UNNAMED


def _is_category_flag(column: Profile) -> bool:
    return column.named and column.is_flag and column.meaning.role != "detail"


def _are_categories(flags: list[Profile]) -> bool:
    """Two yes-or-no columns may be any two facts, unless each row has just one of them."""
    if len(flags) != 2:
        return len(flags) > 2
    marks = [[FLAGS.get(text.casefold(), False) for text in column.texts] for column in flags]
    return all(first != second for first, second in zip(*marks, strict=True))


def _are_numbered(columns: list[Profile]) -> bool:
    stems = {re.sub(r"[\W\d_]+$", "", column.name.casefold()) for column in columns}
    return len(stems) == 1 and columns[0].meaning.role == "category"


def _say_the_same(one: Profile, other: Profile) -> bool:
    pairs = set(zip(one.texts, other.texts, strict=True))
    return 1 < len(pairs) == len(set(one.texts)) == len(set(other.texts)) <= len(one.texts) / 2


def _in_order(columns: Iterable[Profile]) -> list[Profile]:
    return sorted(columns, key=lambda column: column.index)
