"""Saves labelled rows in the formats that Sortwell imports. No library at hand writes the old XLS."""

import csv
import gzip
import io
import json
import zipfile
from collections.abc import Callable, Iterable
from functools import partial

import xlsxwriter

from .jsonl import Row

_OFFICE = "urn:oasis:names:tc:opendocument:xmlns"
_SPREADSHEET = "application/vnd.oasis.opendocument.spreadsheet"


def as_csv(rows: list[Row], delimiter: str = ",") -> bytes:
    out = io.StringIO()
    csv.writer(out, delimiter=delimiter).writerows(_grid(rows))
    return out.getvalue().encode()


def _grid(rows: list[Row]) -> list[list[str]]:
    return [list(rows[0]), *(list(row.values()) for row in rows)]


def _lines(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _zipped(members: dict[str, str | bytes]) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def as_xlsx(rows: list[Row]) -> bytes:
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as workbook:
        sheet = workbook.add_worksheet()
        for number, cells in enumerate(_grid(rows)):
            sheet.write_row(number, 0, cells)
    return out.getvalue()


def _ods(rows: list[Row]) -> bytes:
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    table = "".join(
        f"<table:table-row>{''.join(map(cell.format, row))}</table:table-row>" for row in _grid(rows)
    )
    spaces = " ".join(f'xmlns:{name}="{_OFFICE}:{name}:1.0"' for name in ("office", "table", "text"))
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Sheet1">{table}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    manifest = f'<manifest:manifest xmlns:manifest="{_OFFICE}:manifest:1.0"/>'
    return _zipped({"mimetype": _SPREADSHEET, "content.xml": content, "META-INF/manifest.xml": manifest})


def _docx(text: str) -> bytes:
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    body = f"<w:body><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:body>"
    return _zipped({"word/document.xml": f'<w:document xmlns:w="{space}">{body}</w:document>'})


def _pdf(text: str) -> bytes:
    drawing = f"BT /F1 10 Tf 50 750 Td ({text}) Tj ET"
    fonts = "<</Font <</F1 <</Type /Font /Subtype /Type1 /BaseFont /Helvetica>> >> >>"
    objects = (
        "<</Type /Catalog /Pages 2 0 R>>",
        "<</Type /Pages /Kids [3 0 R] /Count 1>>",
        f"<</Type /Page /Parent 2 0 R /MediaBox [0 0 595 842] /Contents 4 0 R /Resources {fonts}>>",
        f"<</Length {len(drawing)}>>\nstream\n{drawing}\nendstream",
    )
    body, places = "%PDF-1.4\n", "xref\n0 5\n0000000000 65535 f \n"
    for number, content in enumerate(objects, 1):
        places += f"{len(body):010} 00000 n \n"
        body += f"{number} 0 obj\n{content}\nendobj\n"
    return f"{body}{places}trailer\n<</Size 5 /Root 1 0 R>>\nstartxref\n{len(body)}\n%%EOF\n".encode("ascii")


def _folders(suffix: str, save: Callable[[str], str | bytes], rows: list[Row]) -> bytes:
    return _zipped(
        {f"{row['category']}/{number}{suffix}": save(row["text"]) for number, row in enumerate(rows)}
    )


# By name: the file's suffix, and what makes its content. Texts must be plain words, as generated ones are.
FORMATS: dict[str, tuple[str, Callable[[list[Row]], bytes]]] = {
    "CSV": (".csv", as_csv),
    "CSV, gzipped": (".csv.gz", lambda rows: gzip.compress(as_csv(rows))),
    "TSV": (".tsv", partial(as_csv, delimiter="\t")),
    "XLSX": (".xlsx", as_xlsx),
    "ODS": (".ods", _ods),
    "JSON": (".json", lambda rows: json.dumps(rows).encode()),
    "JSONL": (".jsonl", lambda rows: _lines(map(json.dumps, rows))),
    "fastText": (".txt", lambda rows: _lines(f"__label__{row['category']} {row['text']}" for row in rows)),
    "ZIP of TXT": (".zip", partial(_folders, ".txt", str)),
    "ZIP of HTML": (".zip", partial(_folders, ".html", "<!doctype html><title></title><p>{}</p>".format)),
    "ZIP of EML": (".zip", partial(_folders, ".eml", "From: a@example.org\nSubject: Note\n\n{}\n".format)),
    "ZIP of DOCX": (".zip", partial(_folders, ".docx", _docx)),
    "ZIP of PDF": (".zip", partial(_folders, ".pdf", _pdf)),
}
