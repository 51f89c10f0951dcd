"""Writes the shares of categories, or the texts behind them, as a file."""

from collections.abc import Iterable, Sequence
from itertools import chain
from typing import IO

from msgspec.structs import astuple

from ..records.fields import by_key, field_key
from ..records.shares import Breakdown, CountedText, Share, Shares, Subgroup
from ..records.sorted_files import NAME_JOINT, Role
from ..records.tones import TONES, spell_tones
from . import tones
from .answers import added_names
from .sheets import Format, write_sheet


def write_shares(out: IO[bytes], shares: Shares) -> None:
    """As CSV, for scripts: a row for each category or, with a breakdown, for each in each subgroup."""
    if shares.breakdown:
        _write_breakdown(out, shares, shares.breakdown)
        return
    columns = ["category", "documents", "share", "labelled", "sure", "unsure", "none"]
    rows = (
        [each.key, each.documents, each.share, each.labelled, each.sure, each.unsure, each.none]
        + ([each.estimate.value, each.estimate.low, each.estimate.high] if each.estimate else [])
        + _tone_cells(each)
        for each in shares.rows
    )
    columns += ["corrected_share", "low", "high"] if shares.none.estimate else []
    columns += TONES if shares.tone else ()
    if tones.are_measured(shares):
        columns += [f"{tone}_{part}" for tone in TONES for part in ("corrected_share", "low", "high")]
    write_sheet(out, "csv", columns, rows)


def _tone_cells(share: Share) -> list[object]:
    estimates = (astuple(each) for each in (share.tone_estimates or {}).values())
    return [*(share.tones or {}).values(), *chain.from_iterable(estimates)]


def _write_breakdown(out: IO[bytes], shares: Shares, breakdown: Breakdown) -> None:
    columns = ["category", "documents", "share"]
    if any(subgroup.estimates for subgroup in breakdown.subgroups):
        columns += ["corrected_share", "low", "high", "compared_with", "beyond_chance"]
    first = f"{breakdown.column} (group)" if breakdown.column in columns else breakdown.column
    rows = (
        [
            subgroup.value,
            each.key,
            subgroup.count(each.id),
            round(subgroup.count(each.id) / subgroup.documents, 6),
            *_corrected(subgroup, each.key),
        ]
        for subgroup in breakdown.subgroups
        for each in shares.rows
        if each.documents
    )
    write_sheet(out, "csv", [first, *columns], rows)


def _corrected(subgroup: Subgroup, category: str) -> list[object]:
    if (estimate := subgroup.estimates.get(category)) is None:
        return []
    difference = subgroup.differences.get(category)
    compared = [subgroup.against, "yes" if difference.beyond_chance else "no"] if difference else []
    return [estimate.value, estimate.low, estimate.high, *compared]


def write_texts(
    out: IO[bytes], format: Format, texts: Iterable[CountedText], fields: Sequence[str], *, tones: bool
) -> None:
    """The last columns are those of a sorted file, so that adding the sheet again teaches no guess."""
    own = ["id", "text", *(f"{name} (field)" if name in ("id", "text") else name for name in fields)]
    toned: list[Role] = ["tones", "tone_guess"] if tones else []
    added = added_names(["category", "verdict", "guess", *toned], own)

    def row(each: CountedText) -> list[str | None]:
        names, verdict = (
            NAME_JOINT.join(each.categories),
            "yours" if each.standing == "labelled" else each.standing,
        )
        return [
            each.id,
            each.text,
            *map(by_key(each.fields).get, map(field_key, fields)),
            names,
            verdict,
            names,
            *(spell_tones(each.tones or {}) for _ in toned),
        ]

    write_sheet(out, format, [*own, *added], (row(each) for each in texts for _ in range(each.repeats)))
