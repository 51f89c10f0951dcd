"""Small files that would take gigabytes or hours. Each is read in a process with a cap on both."""

import gzip
import io
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import pytest
import xlsxwriter
from openpyxl.worksheet.table import Table
from PIL import Image
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject, NumberObject

from tests.ingest.support import (
    PAIRS,
    as_docx,
    as_ods,
    as_pdf,
    as_picture,
    as_xls,
    as_xlsx,
    ods_cell,
    ods_rows,
    with_part,
)

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="The caps are set as Linux sets them.")

# The caps are far above what any case needs, and far below what it would take unguarded.
READ = """
import resource, sys
from pathlib import Path
from app.errors import SortwellError
from app.ingest.reading import read
from app.ingest.sources import path_sources

resource.setrlimit(resource.RLIMIT_DATA, (500_000_000,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
try:
    [reading] = read(path_sources([Path(sys.argv[1])]))
    print("read", sum(len(batch.documents) for batch in reading.batches()))
except SortwellError as error:
    print(error.detail)
"""
ROWS = [("text", "category"), *PAIRS]
MARKS = "\u0301\u0316" * 500_000
ENTITIES = '<!DOCTYPE a [<!ENTITY a "ha">{}]>'.format(
    "".join(f'<!ENTITY {name} "{f"&{last};" * 20}">' for last, name in pairwise("abcdefghi"))
)


def xml_workbook(rows):
    opening = '<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">'
    return f"{opening}<Worksheet><Table>{rows}</Table></Worksheet></Workbook>"


def ods(cells, repeats=1, above=""):
    row = f'<table:table-row table:number-rows-repeated="{repeats}">{cells}</table:table-row>'
    return as_ods(ods_rows(ROWS) + above + row)


def far_ods():
    gap = '<table:table-row table:number-rows-repeated="1048000"><table:table-cell/></table:table-row>'
    return ods('<table:table-cell table:number-columns-repeated="90"/>' + ods_cell("x"), above=gap)


def xlsx(rows):
    sheet, end = "xl/worksheets/sheet1.xml", "</sheetData>"
    return with_part(as_xlsx(Data=ROWS), sheet, lambda xml: xml.replace(end, rows + end))


def xlsx_of_one_long_text():
    out = io.BytesIO()
    with xlsxwriter.Workbook(out) as book:
        book.add_worksheet().write_column(0, 0, ["QQ"] * 2000)
    return with_part(out.getvalue(), "xl/sharedStrings.xml", lambda xml: xml.replace("QQ", "a " * 10**6))


def scan_drawing(instructions, *, pages=1, side=8, mask_side=8, page_side=300):
    """A PDF whose picture `I` and its mask state these sizes."""

    def picture(size, **more):
        stream = DecodedStreamObject()
        stream.set_data(bytes(64))
        names = {"/Subtype": "/Image", "/ColorSpace": "/DeviceGray"}
        numbers = {"/Width": size, "/Height": size, "/BitsPerComponent": 8}
        stream.update({NameObject(key): NameObject(value) for key, value in names.items()})
        stream.update({NameObject(key): NumberObject(value) for key, value in numbers.items()})
        stream.update({NameObject(f"/{key}"): value for key, value in more.items()})
        return writer._add_object(stream)

    writer = PdfWriter()
    pictures = DictionaryObject({NameObject("/I"): picture(side, SMask=picture(mask_side))})
    for _ in range(pages):
        page, content = writer.add_blank_page(page_side, page_side), DecodedStreamObject()
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/XObject"): pictures})
        content.set_data(instructions.encode())
        page.replace_contents(content)
    out = io.BytesIO()
    writer.write(out)
    return out.getvalue()


def xlsx_with_a_vast_table():
    data = as_xlsx(lambda book: book.active.add_table(Table(displayName="a", ref="A1:B5")), Data=ROWS)
    return with_part(data, "xl/tables/table1.xml", lambda xml: xml.replace("A1:B5", "A1:XFD1048576"))


def packed(text):
    return gzip.compress(text.encode(), 4)


def nested_mail(depth):
    return "".join(f"Content-Type: multipart/mixed; boundary={i}x\n\n--{i}x\n" for i in range(depth))


CASES = {
    "far.ods": (far_ods, "row 1,048,006 and column 91"),
    "repeated cells.ods": (
        lambda: ods(ods_cell("x", 'table:number-columns-repeated="16000"'), 10**6),
        "spans",
    ),
    "repeated text.ods": (lambda: ods(ods_cell("x" * 10_000), 500_000), "100 times"),
    "spaces.ods": (lambda: ods(ods_cell('x<text:s text:c="2000000000"/>')), "100 times"),
    "far, in entities.ods": (
        lambda: ods(ods_cell("x", "table:number-columns-repeated\n=\n'1&#54;000'"), 10**6),
        "spans",
    ),
    "far, past a comment.ods": (
        lambda: ods(
            (
                '<table:table-cell table:number-columns-repeated="9"/>'
                + ods_cell("x")
                + "<!--<table:table-row >-->"
            )
            * 500,
            20_000,
        ),
        "spans",
    ),
    "unclosed.ods": (lambda: ods(ods_cell("<office:annotation>")), "damaged"),
    "deep.ods": (lambda: ods(ods_cell("<a>/>" * 4_000_000)), "damaged"),
    "far.xlsx": (lambda: xlsx('<row><c r="AU1048000"><v>1</v></c></row>'), "row 1,048,000 and column 47"),
    "odd spelling.xlsx": (lambda: xlsx("<row><c\nr = 'XFD9999'><v>1</v></c></row>"), "column 16,384"),
    "no addresses.xlsx": (
        lambda: xlsx("<row/>" * 20_000 + f"<row>{'<c><v>1</v></c>' * 4000}</row>"),
        "spans",
    ),
    "shared text.xlsx": (xlsx_of_one_long_text, "100 times"),
    "vast table.xlsx": (xlsx_with_a_vast_table, "read 4"),
    "many lists.csv": (lambda: "\n".join(f"{text},," * 2400 for text in ("text", "a b", "c d")), "read 2"),
    "far.xls": (lambda: as_xls(ROWS, far=(65_535, 255)), "row 65,536 and column 256"),
    "deep.docx": (lambda: as_docx("<a>" * 8_000_000), "damaged"),
    "long.docx": (lambda: as_docx("<a/>" * 10_000_000), "100 times"),
    "long.pdf.gz": (lambda: gzip.compress(as_pdf("x") + b" " * 40_000_000, 4), "100 times"),
    "huge.png": (lambda: as_picture([Image.new("1", (9000, 9000))], "PNG"), "million pixels"),
    "pages.tiff": (lambda: as_picture([Image.new("1", (9, 9))] * 300, "TIFF"), "scanned pages"),
    "pages.pdf": (lambda: scan_drawing("/I Do", pages=300), "scanned pages"),
    "huge picture.pdf": (lambda: scan_drawing("/I Do", side=60_000), "million pixels"),
    "huge mask.pdf": (lambda: scan_drawing("/I Do", mask_side=60_000), "million pixels"),
    "repeated picture.pdf": (lambda: scan_drawing("/I Do " * 1000, side=5000), "million pixels"),
    "shapes.pdf": (lambda: scan_drawing("0 0 999 999 re f " * 20_000), "shapes"),
    "huge page.pdf": (lambda: scan_drawing("q Q", page_side=10**6), "has no text"),
    "commas.csv.gz": (lambda: packed("a,b\n" * 80_000 + "," * 20_000_000 + "x"), "columns"),
    "ragged.csv": (lambda: "".join(f"c{i}," for i in range(4000)) + "\na" * 100_000, "rows have few"),
    "clauses.csv": (lambda: "text,label\n" + "a, " * 1_000_000 + "b,c\n", "read 1"),
    "line ends.csv.gz": (lambda: packed("text\n" + "\n" * 20_000_000 + "a"), "rows"),
    "marks.csv": (lambda: f"text,label{MARKS}\nhello,a{MARKS}\n", "read"),
    "objects.json.gz": (lambda: packed('{"a":[' + "{}," * 10_000_000 + "{}]}"), "100 times"),
    "deep.json": (lambda: "[" * 100_000, "not valid JSON"),
    "endless record.ris.gz": (
        lambda: packed("TY  - JOUR\nAB  - a\n" + "ab\n" * 30_000_000),
        "record of over",
    ),
    "wrapped.nbib": (lambda: "PMID- 1\nAB  - a\n" + "      ab\n" * 800_000, "read 1"),
    "splits.qif": (lambda: "!Type:Bank\nD1/1/25\nPa\n" + "S\n" * 4_000_000, "parts"),
    "long splits.qif": (lambda: f"!Type:Bank\nD1/1/25\nMa\nP{'a' * 10**6}\n" + "S\n" * 2000, "parts"),
    "endless value.ofx.gz": (lambda: packed("<OFX><STMTTRN><MEMO>" + "<a" * 50_000_000), "record of over"),
    "deep camt.xml": (lambda: "<BkToCstmrStmt><Ntry>" + "<a>" * 3_000_000, "damaged"),
    "wide camt.xml.gz": (lambda: packed("<BkToCstmrStmt><Ntry>" + "<a/>" * 20_000_000), "record of over"),
    "entities camt.xml": (lambda: f"{ENTITIES}<BkToCstmrStmt>&i;</BkToCstmrStmt>", "damaged"),
    "entities.xml": (lambda: f"{ENTITIES}<a>&i;</a>", "read 1"),
    "deep.xml": (lambda: "<a>" * 1_000_000, "read 1"),
    "far xml.xls": (
        lambda: xml_workbook('<Row Index="999999"><Cell Index="9999"><Data>x</Data></Cell></Row>'),
        "spans",
    ),
    "long xml.xls.gz": (lambda: packed(xml_workbook("<Row/>" * 8_000_000)), "100 times"),
    "comments.html": (lambda: "text" + "<!--" * 500_000, "read 1"),
    "attributes.html": (lambda: "<a " * 3_000_000, "attributes"),
    "subject.eml": (lambda: "Subject: " + "=?utf-8?q?a?= " * 100_000 + "\n\nhi", "header"),
    "deep.eml": (lambda: nested_mail(800) + "\nx" * 300_000, "nested"),
    "deep.emlx": (lambda: "600000\n" + nested_mail(800) + "\nx" * 300_000, "nested"),
    "long.emlx.gz": (lambda: packed("9\n\nSome text" + " " * 40_000_000), "100 times"),
    "charset.eml": (lambda: "Content-Type: text/plain; charset=punycode\n\n" + "a" * 10**6, "read 1"),
}


@pytest.mark.parametrize("name", CASES)
def test_it_is_read_or_refused_within_the_caps(tmp_path, name):
    make, outcome = CASES[name]
    data = make()
    (tmp_path / name).write_bytes(data.encode() if isinstance(data, str) else data)
    root = Path(__file__).parents[2]
    assert outcome in subprocess.check_output(
        [sys.executable, "-c", READ, tmp_path / name], cwd=root, text=True
    )
