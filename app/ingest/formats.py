"""Tells what a file is: from its first bytes, then from its name, then from the shape of its text."""

import codecs
import re

from ..errors import TooLarge, Unreadable
from ..records import limits
from ..records.imports import ReadOptions
from .batches import Purpose
from .blocks import (
    OLE,
    damaged,
    has_sensitivity_label,
    head,
    needs_password,
    text_blocks,
    unknown_kind,
    whole_bytes,
)
from .record_lists import record_format, refuse_records
from .sources import Source
from .tables.formats.json_files import is_json, json_table
from .tables.table import Table

WORKBOOKS = ("xlsx", "xls", "ods")
TABLE_SUFFIXES = frozenset({".csv", ".tsv", ".tab", ".psv", ".xls"})
WORKBOOK_SUFFIXES = frozenset({".xlsx", ".xlsm", ".xlsb", ".ods"})
_JSON_SUFFIXES = frozenset({".json", ".jsonl", ".ndjson"})
_DOCUMENT_SUFFIXES = {
    ".html": "html", ".htm": "html", ".xhtml": "html", ".eml": "eml", ".emlx": "emlx",
    ".md": "txt", ".markdown": "txt",
}  # fmt: skip
_BINARY_SUFFIXES = WORKBOOK_SUFFIXES | {".docx", ".pdf", ".zip"}
_MAILBOX = re.compile(rb"From \S+ +\w{3},? [^\r\n]*\d:\d\d[^\r\n]*\r?\n[\w-]+:")
# A mail in a Maildir has no telling name, but starts with what the server noted.
_DELIVERED = re.compile(rb"(?:Return-Path: <|Delivered-To: \S+@|Received: (?:from|by) )", re.IGNORECASE)
# Of the streams in Office's older container, where a sensitivity label has encrypted a file [MS-OFFCRYPTO].
_RIGHTS_STREAMS = ("DRMEncryptedDataSpace", "DRMEncryptedTransform", "\tDRMDataSpace", "\tDRMContent")
_PICTURE = re.compile(rb"\xff\xd8\xff|\x89PNG|II\*\0|MM\0\*|RIFF....WEBP", re.DOTALL)
_HEIC = re.compile(rb"\0...ftyp(?:hei[cx]|mif1)", re.DOTALL)
_PAGE = re.compile(rb"\s*<(?:!doctype html|html|table)", re.IGNORECASE)


def format_of(source: Source) -> str:
    """The name of its format, "json" only for JSON in UTF-8, or "text" for any other text."""
    if source.size > limits.FILE_BYTES:
        raise TooLarge(
            f"{source.name} is over {limits.FILE_BYTES // limits.MB:,} MB. Split it into smaller files."
        )
    start = head(source, 1024).removeprefix(codecs.BOM_UTF8)
    if not start:
        raise Unreadable(f"{source.name} is empty. Save or export it again.")
    if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _zip_format(source)
    if start.startswith(b"%PDF-") or (source.suffix == ".pdf" and b"%PDF-" in start):
        return "pdf"
    if _PICTURE.match(start):
        return "picture"
    if _HEIC.match(start):
        raise Unreadable(f"{source.name} is a HEIC photo. Export it as JPEG.")
    if start.startswith(OLE):
        return _ole_format(source)
    if start.startswith(b".pfile"):  # how a sensitivity label wraps any file that is not Office's own
        raise has_sensitivity_label(source.name)
    if start.startswith(b"{\\rtf"):
        raise unknown_kind(source.name)
    if source.suffix in _BINARY_SUFFIXES:
        raise damaged(source.name)
    if source.suffix in _DOCUMENT_SUFFIXES:
        return _DOCUMENT_SUFFIXES[source.suffix]
    if _MAILBOX.match(start) or (source.suffix in (".mbox", ".mbx") and start.lstrip().startswith(b"From ")):
        return "mbox"
    if source.suffix not in (".txt", *TABLE_SUFFIXES) and _DELIVERED.match(start):
        return "eml"
    if _PAGE.match(start):
        if source.suffix in TABLE_SUFFIXES:
            raise Unreadable(
                f"{source.name} is really a web page. Open it in a spreadsheet and save it as XLSX."
            )
        return "html"
    if is_json(start.decode("latin-1")) and source.suffix not in TABLE_SUFFIXES:
        return "json"
    return record_format(source) or "text"


def text_table(
    source: Source, options: ReadOptions, purpose: Purpose, *, alone: bool, filed: bool
) -> Table | None:
    """The table in a text file, or None if it is one document, as one `filed` under a category usually is."""
    from .tables.formats.arff import arff_table, is_arff
    from .tables.formats.delimited import are_sentences, delimited_table, find_dialect, is_table, may_be_table
    from .tables.formats.lines import fasttext_table, is_fasttext, lines_table

    if filed and not options.lines and source.suffix not in TABLE_SUFFIXES | _JSON_SUFFIXES:
        return None
    block = next(text_blocks(source))
    start = block.data
    if options.lines:
        return lines_table(source, start, options)
    if source.suffix in _JSON_SUFFIXES or is_json(start):
        return json_table(source, options, purpose, utf8=False)
    if is_arff(start):
        return arff_table(source)
    if is_fasttext(start):
        return fasttext_table(source)
    labelled = purpose == "teach" and options.category is None
    if source.suffix in TABLE_SUFFIXES:
        return delimited_table(source, find_dialect(block, labelled=labelled), options)

    typed = alone and not source.suffix  # pasted, or piped in
    expected = (typed and labelled) or (alone and bool(options.text_columns or options.category_columns))
    if typed or expected or may_be_table(start):
        dialect = find_dialect(block, labelled=expected)
        sentences = typed and not (options.text_columns or options.category_columns or options.header)
        if is_table(block, dialect, expected=expected) and not (sentences and are_sentences(block, dialect)):
            return delimited_table(source, dialect, options)
    if typed:
        return lines_table(source, start, options)
    refuse_records(source, start)
    return None


def listed_table(source: Source, format: str) -> Table:
    """The table in a file of one of the RECORD_FORMATS."""
    from .tables.formats.records import record_table
    from .tables.formats.references import NBIB, RIS
    from .tables.formats.statements import CAMT, OFX, QIF

    return record_table(source, next(each for each in (OFX, QIF, CAMT, RIS, NBIB) if each.name == format))


def _ole_format(source: Source) -> str:
    """Office wraps any encrypted file in its older container. The names of the streams there tell how."""
    if source.suffix == ".msg":
        return "msg"
    data = whole_bytes(source)
    if any(f"{name}\0".encode("utf-16-le") in data for name in _RIGHTS_STREAMS):
        raise has_sensitivity_label(source.name)
    is_encrypted = "EncryptedPackage".encode("utf-16-le") in data
    if is_encrypted and source.suffix == ".docx":
        raise needs_password(source.name)
    if source.suffix in (".doc", ".docx", ".ppt", ".db"):
        raise unknown_kind(source.name)
    return "xlsx" if is_encrypted and source.suffix in (".xlsx", ".xlsm", ".xlsb") else "xls"


def _zip_format(source: Source) -> str:
    from .archives import Archive
    from .documents.docx import body_name

    archive = Archive(source)
    if "xl/workbook.xml" in archive or "xl/workbook.bin" in archive:
        return "xlsx"
    if body_name(archive):
        return "docx"
    if "mimetype" in archive and b"spreadsheet" in head(archive.part("mimetype"), 100):
        return "ods"
    if "mimetype" in archive or "[Content_Types].xml" in archive or "Index/Document.iwa" in archive:
        raise unknown_kind(source.name)
    return "zip"
