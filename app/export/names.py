"""The names of downloads. Each says what it holds, so that no two different ones have the same name."""

import re
import zlib

from ..records.shares import Selection, Shares, Showing

_UNFIT = re.compile(r'[\x00-\x1f\x7f<>:"/\\|?*]')  # for a file's name on some system
_MOST_BYTES = 160


def figures_name(rows: str, shares: Shares, showing: Showing, format: str) -> str:
    parts: list[str | None] = [rows, {"svg": "chart", "xlsx": "figures"}.get(format, "shares")]
    parts.append("of-groups" * showing.groups)
    if showing.by and (breakdown := shares.breakdown):
        parts += ["by", breakdown.column, breakdown.period, showing.only if format != "csv" else None]
        parts += [showing.compare, showing.against and f"against-{showing.against}"]
    return _name(parts, format)


def rows_name(rows: str, selection: Selection, format: str) -> str:
    parts = [rows, "rows", selection.category, selection.standing]
    parts += [selection.in_group and f"group-{selection.in_group}", "non-answers" * selection.non_answers]
    if selection.subgroup is not None:
        parts += [selection.by, selection.period, selection.subgroup]
    return _name([*parts, selection.q.strip() and f"with-{selection.q.strip()}"], format)


def _name(parts: list[str | None], suffix: str) -> str:
    whole = "-".join(filter(None, parts))
    fit = _UNFIT.sub("_", whole).encode()[:_MOST_BYTES].decode(errors="ignore")
    # A checksum stands for whatever had to be cut or replaced.
    return f"{fit}.{suffix}" if fit == whole else f"{fit}-{zlib.crc32(whole.encode()):08x}.{suffix}"
