"""Which folder in a file's path names its category."""

import re

# Folders that part a data set, and hold the categories' folders.
_SHORT_SPLITS = frozenset({"train", "test", "dev", "val"})
_SPLITS = _SHORT_SPLITS | {"training", "testing", "valid", "validation"}
_PERIOD = re.compile(r"(?:19|20)\d\d(?:[-_ ](?:q[1-4]|\d\d?))?")


def folder_categories(folders: list[list[str]]) -> list[str]:
    """The first folder in which the paths differ. A top folder that holds every file is no category."""
    depth = 0
    while _only_groups(folders, depth):
        depth += 1
    names = _names(folders, depth)
    if depth == 0 and len(names) == 1 and all(len(path) == 1 for path in folders):
        return [""] * len(folders)
    splits = _splits(names)
    return [
        path[depth].strip() if len(path) > depth and path[depth].casefold() not in splits else ""
        for path in folders
    ]


def _only_groups(folders: list[list[str]], depth: int) -> bool:
    """Whether the folders at this depth hold the categories' folders, and are no categories themselves."""
    names, below = _names(folders, depth), _names(folders, depth + 1)
    has_files = any(len(path) == depth + 1 for path in folders)
    if not below or len(names) > 1:
        return bool(below) and (names <= _SPLITS or (_are_periods(names) and not has_files))
    # A category may keep some or all of its files in subfolders, such as one for each year.
    if _are_periods(below) and not _names(folders, depth + 2):
        return depth == 0 and not has_files
    return not (depth > 0 and has_files and len(below) == 1)


def _names(folders: list[list[str]], depth: int) -> set[str]:
    return {path[depth].casefold() for path in folders if len(path) > depth}


def _splits(names: set[str]) -> set[str]:
    """`Training` is a split beside `test`, but a category beside `Payroll` or on its own."""
    splits = names & (_SPLITS if len(names) > 1 else _SHORT_SPLITS)
    return splits if 2 * len(splits) > len(names) else set()


def _are_periods(names: set[str]) -> bool:
    return all(map(_PERIOD.fullmatch, names))
