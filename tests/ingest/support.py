"""Builds small files, and reads them whole."""

import csv
import io
import json
import zipfile
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

import openpyxl
import pypdf
import xlwt
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from app.ingest.reading import read
from app.ingest.sources import bytes_source
from app.records.imports import Layout, ReadOptions

FILES = Path(__file__).parent / "files"
PAIRS = [
    ("Hello, my café bill is wrong", "billing"),
    ("The app crashes when I open it", "bug"),
    ("Please refund the second charge", "billing"),
    ("An error shows on every start", "bug"),
]


@dataclass
class Whole:
    layout: Layout
    documents: list
    rows: list
    cells: list
    problems: list

    @property
    def texts(self):
        return [document.text for document in self.documents]

    @property
    def categories(self):
        return [document.categories for document in self.documents]

    @property
    def pairs(self):
        return [(document.text, *document.categories) for document in self.documents]

    @property
    def counts(self):
        return Counter(name for names in self.categories for name in names)

    @property
    def skipped(self):
        return {problem.row: problem.reason for problem in self.problems}


def whole(reading):
    result = Whole(reading.layout, [], [], [], [])
    for batch in reading.batches():
        assert len(batch.documents) == len(batch.rows) == len(batch.cells)
        result.documents += batch.documents
        result.rows += batch.rows
        result.cells += map(list, batch.cells)
        result.problems += batch.problems
    return result


def load(name, data, *, purpose="teach", remembered=None, **options):
    source = bytes_source(name, data.encode() if isinstance(data, str) else data)
    (reading,) = read([source], ReadOptions(**options), purpose=purpose, remembered=remembered)
    return whole(reading)


def as_csv(rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(rows)
    return out.getvalue()


def as_jsonl(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def as_xlsx(edit=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if edit:
        edit(book)
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def as_zip(files):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return out.getvalue()


def as_docx(body, prolog=""):
    namespace = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    xml = f'{prolog}<w:document xmlns:w="{namespace}"><w:body>{body}</w:body></w:document>'
    return as_zip({"[Content_Types].xml": "<Types/>", "word/document.xml": xml})


def as_pdf(text, password=None):
    def named(**entries):
        return DictionaryObject({NameObject(f"/{key}"): value for key, value in entries.items()})

    writer = pypdf.PdfWriter()
    page = writer.add_blank_page(300, 300)
    font = named(Type=NameObject("/Font"), Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    page[NameObject("/Resources")] = named(Font=named(F1=font))
    content = StreamObject()
    content.set_data(f"BT /F1 12 Tf 20 200 Td ({text}) Tj ET".encode())
    page.replace_contents(content)
    if password is not None:
        writer.encrypt(password, "owner", algorithm="RC4-128")
    out = io.BytesIO()
    writer.write(out)
    return out.getvalue()


def as_picture(pages, format, **options):
    out = io.BytesIO()
    pages[0].save(out, format, save_all=len(pages) > 1, append_images=pages[1:], **options)
    return out.getvalue()


def as_ods(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    content = (
        f"<office:document-content {spaces}><office:body><office:spreadsheet>"
        f'<table:table table:name="Data">{rows}</table:table>'
        "</office:spreadsheet></office:body></office:document-content>"
    )
    return as_zip({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def ods_cell(text, more=""):
    return f'<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>'


def ods_rows(rows):
    return "".join(f"<table:table-row>{''.join(map(ods_cell, row))}</table:table-row>" for row in rows)


def as_xls(rows, far=None):
    book = xlwt.Workbook()
    sheet = book.add_sheet("Data")
    for number, row in enumerate(rows):
        for column, cell in enumerate(row):
            sheet.write(number, column, cell)
    if far:
        sheet.write(*far, "x")
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def with_part(data, name, change):
    """An office file with the text of one part changed."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        parts = {each: archive.read(each).decode() for each in archive.namelist()}
    return as_zip(parts | {name: change(parts[name])})
