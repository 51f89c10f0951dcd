"""Bank statements: OFX, QIF and CAMT.

Their libraries are under the GPL or need lxml or pydantic, and Sortwell takes only a few values from each.
"""

import html
import math
import re
from collections.abc import Iterable, Iterator
from datetime import date
from itertools import chain
from xml.etree.ElementTree import Element, TreeBuilder

from ....errors import TooLarge
from ...blocks import damaged, text_blocks
from ...markup import walk_xml
from ...sources import Source
from ..table import Row
from .records import RecordFormat, text_lines

_TEXT = ["payee", "memo"]
_PARTS = 50_000
_OFX_TAG = re.compile(r"<(/?[A-Za-z][\w.]{0,60}+) ?/?>")
_OFX_ESCAPE = re.compile(r"&#?\w{1,8};")  # banks also write a bare &, as in PRINT&COPY
_QIF_REGISTERS = ("bank", "cash", "ccard", "oth a", "oth l", "invst")


def _ofx_rows(source: Source) -> Iterator[Row]:
    statement: dict[str, str] = {}
    entry: dict[str, str] | None = None
    for tag, value in _ofx_values(source):
        if tag in ("STMTTRN", "/STMTTRN", "/BANKTRANLIST"):
            if entry:
                yield [
                    _day(entry.get("DTPOSTED", "")[:8]),
                    entry.get("EXTDNAME") or entry.get("NAME", ""),
                    entry.get("MEMO", ""),
                    _amount(entry.get("TRNAMT", "")),
                    statement.get("CURDEF", ""),
                    entry.get("TRNTYPE", ""),
                    statement.get("ACCTID", ""),
                    entry.get("FITID", ""),
                ]
            entry = {} if tag == "STMTTRN" else None
        elif entry is not None:
            entry[tag] = value
        elif tag in ("CURDEF", "ACCTID", "/OFX"):
            statement[tag] = value
    if "/OFX" not in statement:
        raise damaged(source.name)


def _ofx_values(source: Source) -> Iterator[tuple[str, str]]:
    """Each tag and the text after it. Version 1 is SGML, in which a value has no closing tag."""
    rest = ""
    for block in text_blocks(source):
        pieces = _OFX_TAG.split(rest + block.data)
        if not block.last:  # the next block may continue the last value
            rest = f"<{pieces[-2]}>{pieces[-1]}" if len(pieces) > 1 else pieces[0]
            del pieces[-2:]
        for tag, text in zip(pieces[1::2], pieces[2::2], strict=True):
            value = text.strip().removeprefix("<![CDATA[").removesuffix("]]>")
            yield tag.upper(), _OFX_ESCAPE.sub(lambda escape: html.unescape(escape[0]), value)


def _qif_rows(source: Source) -> Iterator[Row]:
    """Dates and amounts stay as typed, because they follow the customs of the writer's country."""
    section, account = "bank", ""
    whole: dict[str, str] = {}
    splits: list[dict[str, str]] = []
    for line in chain(filter(None, text_lines(source)), "^"):
        code, value = line[0], line[1:].strip()
        if code == "!":
            if not value.lower().startswith(("option", "clear")):
                section = value.lower().removeprefix("type:").strip()
        elif code == "S":
            splits.append({"L": value})
            _check_parts(source, len(splits), ())
        elif code in "E$" and splits:
            splits[-1][{"E": "M", "$": "T"}[code]] = value
        elif code != "^":
            whole.setdefault(code, value)
        else:
            if section == "account":
                account = whole.get("N", "")
            elif section in _QIF_REGISTERS and "D" in whole:
                _check_parts(source, len(splits), whole.values())
                yield from (_qif_row(whole | split, account) for split in splits or [{}])
            whole, splits = {}, []


def _qif_row(entry: dict[str, str], account: str) -> Row:
    # Quicken writes the fifth of January 2025 as 1/ 5'25.
    day = re.sub(r"(?<=[/']) +", "0", entry["D"]).replace("'", "/")
    payee, amount = entry.get("P") or entry.get("Y", ""), entry.get("T") or entry.get("U", "")
    return [day, payee, entry.get("M", ""), amount, account, entry.get("L", "")]


def _camt_rows(source: Source) -> Iterator[Row]:
    account = ""
    for element in _camt_elements(source):
        if element.tag == "Acct":
            account = _first(element, "Id/IBAN", "Id/Othr/Id")
            continue
        # An entry may book many payments at once. Each is a row, if it has an amount of its own.
        payments = element.findall("NtryDtls/TxDtls")
        is_batch = len(payments) > 1 and all(_camt_amount(each) is not None for each in payments)
        shared = [
            _first(element, "BookgDt/*", "ValDt/*")[:10],
            *(_first(element, path) for path in ("CdtDbtInd", "AddtlNtryInf", "AcctSvcrRef")),
        ]
        _check_parts(source, len(payments), shared)
        for part in payments if is_batch else [element]:
            yield _camt_row(part, account, *shared)


def _camt_row(part: Element, account: str, day: str, direction: str, note: str, reference: str) -> Row:
    is_debit = (_first(part, "CdtDbtInd") or direction) == "DBIT"
    other = "Cdtr" if is_debit else "Dbtr"
    purpose = " ".join((each.text or "").strip() for each in part.iter("Ustrd")).strip()
    amount = _camt_amount(part)
    return [
        _day(day),
        _first(
            part, *(f".//{role}/{name}" for role in (f"Ultmt{other}", other) for name in ("Nm", "Pty/Nm"))
        ),
        purpose or _first(part, ".//AddtlRmtInf", ".//AddtlTxInf") or note,
        "" if amount is None else _amount("-" * is_debit + (amount.text or "").strip()),
        "" if amount is None else amount.get("Ccy", ""),
        account,
        _first(part, "Refs/AcctSvcrRef") or reference,
    ]


def _camt_amount(part: Element) -> Element | None:
    return next(chain(part.iterfind("Amt"), part.iterfind("AmtDtls/TxAmt/Amt")), None)


def _camt_elements(source: Source) -> Iterator[Element]:
    """The accounts and the entries, one at a time."""
    builder, depth = TreeBuilder(), 0
    for tag, attributes, text in walk_xml(source):
        if attributes is None and depth:
            builder.data(text)
            element, depth = builder.end(tag), depth - 1
            if not depth:
                yield element
                builder = TreeBuilder()
        elif attributes is not None and (depth or tag in ("Acct", "Ntry")):
            builder.start(tag, attributes)
            depth += 1


def _check_parts(source: Source, count: int, shared: Iterable[str]) -> None:
    """The row of each part repeats the `shared` values."""
    if count > _PARTS or count * sum(map(len, shared)) > source.room:
        raise TooLarge(f"{source.name} has a transaction with too many parts. Export it as CSV.")


def _first(element: Element, *paths: str) -> str:
    return next(filter(None, (element.findtext(path, "").strip() for path in paths)), "")


def _day(written: str) -> date | str:
    try:
        return date.fromisoformat(written)
    except ValueError:
        return written


def _amount(written: str) -> float | str:
    """These formats have no mark for thousands, so a comma is a decimal one."""
    try:
        amount = float(written.replace(",", "."))
    except ValueError:
        return written
    return amount if math.isfinite(amount) else written


OFX, QIF, CAMT = (
    RecordFormat(name, "transactions", rows, ["date", *_TEXT, "amount", *others], _TEXT, categories)
    for name, rows, others, categories in (
        ("ofx", _ofx_rows, ["currency", "type", "account", "id"], []),
        ("qif", _qif_rows, ["account", "category"], ["category"]),
        ("camt", _camt_rows, ["currency", "account", "id"], []),
    )
)
