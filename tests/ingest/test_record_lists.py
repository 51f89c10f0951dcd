"""Bank statements, lists of references, Excel's old XML, and the lists that are refused by name."""

import gzip
from datetime import date
from xml.sax.saxutils import escape

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import SortwellError, Unreadable
from app.ingest import blocks
from app.ingest.reading import read
from app.ingest.sources import bytes_source
from tests.ingest.support import FILES, load, whole

OFX2 = """<?xml version="1.0" encoding="UTF-8"?><?OFX OFXHEADER="200" VERSION="220"?>
<OFX><CREDITCARDMSGSRSV1><CCSTMTTRNRS><CCSTMTRS><CURDEF>EUR</CURDEF>
<CCACCTFROM><ACCTID>007</ACCTID></CCACCTFROM>
<BANKTRANLIST><STMTTRN><TRNTYPE>DEBIT</TRNTYPE><DTPOSTED>20250301120000.000[-5:EST]</DTPOSTED>
<TRNAMT>-1,50</TRNAMT><FITID>a</FITID><NAME>Caf&#233; &amp; PRINT&COPY</NAME>
<MEMO><![CDATA[a < b]]></MEMO></STMTTRN>
<STMTTRN><TRNTYPE>XFER</TRNTYPE><DTPOSTED>20250302</DTPOSTED><TRNAMT>+20</TRNAMT><FITID>b</FITID><MEMO/>
<PAYEE><NAME>Ann Lee</NAME></PAYEE><BANKACCTTO><ACCTID>9</ACCTID></BANKACCTTO></STMTTRN>
</BANKTRANLIST></CCSTMTRS></CCSTMTTRNRS></CREDITCARDMSGSRSV1></OFX>"""
QIF = """!Option:AutoSwitch\n!Account\nNCard\nTCCard\n^\nNGiro\nTBank\n^\n!Clear:AutoSwitch
!Type:Cat\nNFood\nDThings to eat\nE\n^\n!Account\nNGiro\nTBank\n^\n!Type:Bank
D1/ 5'25\nU-1,234.50\nT-1,234.50\nPCity Rentals\nMJanuary\nLHome:Rent\n^
D1/13'25\nT-30.00\nPBig Store\nL--Split--\nSFood\n$-10.00\nSHome\nEA lamp\n$-20.00\n^
!Type:Memorized\nKP\nPBig Store\nLFood\n^\n"""
PAYMENT = """<TxDtls>{amount}<RltdPties>
<Dbtr><Pty><Nm>{debtor}</Nm></Pty></Dbtr><Cdtr><Nm>{creditor}</Nm></Cdtr>
</RltdPties><RmtInf><Ustrd>Invoice</Ustrd><Ustrd>for März</Ustrd></RmtInf></TxDtls>"""
ENTRY = """<Ntry><Amt Ccy="EUR">30.00</Amt><CdtDbtInd>{}</CdtDbtInd>
<BookgDt><DtTm>2025-03-01T10:00:00</DtTm></BookgDt>
<NtryDtls>{}</NtryDtls><AddtlNtryInf>Account fee</AddtlNtryInf></Ntry>"""
BATCH = "".join(
    PAYMENT.format(amount=f'<Amt Ccy="EUR">{amount}</Amt>', debtor="Us", creditor=name)
    for name, amount in (("Bo", 10), ("Cy", 20))
)
CAMT = (
    '<?xml version="1.0"?><Document xmlns="urn:iso:std:iso:20022:tech:xsd:camt.053.001.08"><BkToCstmrStmt>'
    "<Stmt><Acct><Id><IBAN>DE00</IBAN></Id></Acct><Bal><Amt>5</Amt></Bal>"
    + ENTRY.format("CRDT", PAYMENT.format(amount="", debtor="Ann", creditor="Us"))
    + ENTRY.format("DBIT", BATCH)
    + ENTRY.format("DBIT", "")
    + "</Stmt></BkToCstmrStmt></Document>"
)
RIS = """Provider: A database\nContent: text/plain\n\n1.\nTY  - JOUR\nT1  - Sleep in\nthe café\nA1  - Lee, A.
A1  - Roe, B.\nN2  - First part.\nN2  - Second part.\nY1  - 2019/05/01/\nZZ  - other\nKW  - sleep\nrest\nER  -
\n2.\nTY - BOOK\nTI - No abstract\nDO - https://doi.org/10.1/x"""
NBIB = """\nPMID- 11\nOWN - NLM\nDP  - 2020 Jan
TI  - Sleep in\n      the café\nAB  - First part.\n      Second part.
FAU - Lee, Ann\nAU  - Lee A\nAID - S01 [pii]\nAID - 10.1/x [doi]\n\nPMID- 12\nTI  - No abstract\n"""
XML = """<?xml version="1.0"?><Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet"
 xmlns:ss="urn:schemas-microsoft-com:office:spreadsheet">{}</Workbook>"""


def fixture(name):
    return load(name, (FILES / name).read_bytes())


def test_an_ofx_statement_has_a_row_for_each_transaction():
    result = fixture("bank-statement.ofx")
    assert (len(result.texts), result.texts[0], result.counts) == (30, "GREENLEAF MARKET", {})
    first = dict(zip(result.layout.columns, result.cells[0], strict=True))
    assert (first["date"], first["amount"], result.layout.doubts) == (date(2025, 1, 13), -69.6, {})


@pytest.mark.parametrize("block", [7, 1000])
def test_ofx_in_xml(block, monkeypatch):
    monkeypatch.setattr(blocks, "FIRST_BLOCK_BYTES", block)
    monkeypatch.setattr(blocks, "BLOCK_BYTES", block)
    assert load("card.qfx", OFX2).cells == [
        [date(2025, 3, 1), "Café & PRINT&COPY", "a < b", -1.5, "EUR", "DEBIT", "007", "a"],
        [date(2025, 3, 2), "Ann Lee", "", 20, "EUR", "XFER", "007", "b"],
    ]


def test_a_qif_statement_is_labelled():
    result = fixture("bank-statement.qif")
    assert (result.pairs[0], result.counts.total()) == (("GREENLEAF MARKET", "Groceries"), 30)


def test_qif_splits_are_rows_and_its_other_lists_are_not():
    assert load("all.qif", QIF).cells == [
        ["1/05/25", "City Rentals", "January", "-1,234.50", "Giro", "Home:Rent"],
        ["1/13/25", "Big Store", "", "-10.00", "Giro", "Food"],
        ["1/13/25", "Big Store", "A lamp", "-20.00", "Giro", "Home"],
    ]


def test_camt_names_the_other_party_and_takes_a_batch_apart():
    result = load("statement.xml", CAMT)
    assert result.cells[0] == [date(2025, 3, 1), "Ann", "Invoice for März", 30, "EUR", "DE00", ""]
    assert [(text, cells[3]) for text, cells in zip(result.texts, result.cells, strict=True)][1:] == [
        ("Bo\n\nInvoice for März", -10),
        ("Cy\n\nInvoice for März", -20),
        ("Account fee", -30),
    ]


def test_a_reference_is_its_title_and_abstract():
    result = fixture("references.ris")
    assert (len(result.texts), result.counts, result.layout.doubts) == (30, {}, {})
    assert result.texts[1].startswith("Study 1: The app crashes when I open it\n\nWe describe a case")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("text", "authors", "year"), [(RIS, "Lee, A.; Roe, B.", "2019"), (NBIB, "Lee, Ann", "2020")]
)
def test_references_as_databases_write_them(text, authors, year, end, encoding):
    result = load("export.txt", text.replace("\n", end).encode(encoding))
    assert result.texts == ["Sleep in the café\n\nFirst part. Second part.", "No abstract"]
    assert result.cells[0][2:4] == [authors, year]
    assert "10.1/x" in [cells[7] for cells in result.cells]


def test_folders_give_references_their_categories():
    files = {"all/in/a.ris": RIS.encode(), "all/out/b.nbib.gz": gzip.compress(NBIB.encode())}
    readings = read([bytes_source(*file) for file in files.items()])
    assert [whole(each).counts for each in readings] == [{"in": 2}, {"out": 2}]


def test_a_long_list_comes_whole_and_in_order():
    result = load("a.ris", "".join(f"TY  - JOUR\nTI  - Study {n}\nER  - \n" for n in range(4000)))
    assert (result.texts, result.rows) == ([f"Study {n}" for n in range(4000)], list(range(1, 4001)))


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.ofx", OFX2[:-300], "cut short"),
        ("a.xml", CAMT[:-300], "cut short"),
        ("a.xls", XML.format("<Worksheet>"), "cut short"),
        ("a.ofx", "<OFX></OFX>", "holds no transactions"),
        ("a.ris", "Nothing was found.", "holds no references"),
    ],
)
def test_a_broken_list_is_refused(name, data, cause):
    with pytest.raises(Unreadable, match=cause):
        load(name, data)


@settings(max_examples=150, derandomize=True)
@given(
    st.sampled_from([OFX2, QIF, CAMT, RIS, NBIB]),
    st.integers(0, 1500),
    st.integers(0, 60),
    st.text(max_size=5),
)
def test_any_damage_gives_rows_or_a_message(text, start, length, noise):
    try:
        result = load("a.txt", text[:start] + noise + text[start + length :])
    except SortwellError as error:
        message = error.detail
    else:
        message = f"a.txt has {len(result.rows)} rows"
        assert all(len(cells) >= len(result.layout.columns) for cells in result.cells)
    assert "a.txt" in message


def test_excels_old_xml_is_a_workbook():
    result = fixture("xml-spreadsheet-2003.xls")
    assert (result.pairs[1], result.counts.total()) == (("The app crashes when I open it", "bug"), 30)


def test_its_gaps_merges_comments_and_hidden_sheets():
    def cell(value, kind="String", more=""):
        return f'<Cell {more}><Data ss:Type="{kind}">{value}</Data><Comment><Data>no</Data></Comment></Cell>'

    rows = [
        ('ss:Index="3"', [cell("category"), cell("text"), cell("day"), cell("n")]),
        (
            "",
            [
                cell("bug", more='ss:MergeDown="1"'),
                cell("It <B>broke</B>"),
                cell(7, "Number", 'ss:Index="4"'),
            ],
        ),
        ("", [cell(escape("a & b"), more='ss:Index="2"'), cell("2025-03-01T00:00:00.000", "DateTime")]),
    ]
    table = "".join(f"<Row {more}>{''.join(cells)}</Row>" for more, cells in rows)
    hidden = "<WorksheetOptions><Visible>SheetHidden</Visible></WorksheetOptions>"
    sheets = (
        f'<Worksheet ss:Name="{name}"><Table>{table}</Table>{more}</Worksheet>'
        for name, more in (("Old", hidden), ("New", ""))
    )
    result = load("report.xml", XML.format("".join(sheets)))
    assert (result.layout.sheet, result.rows) == ("New", [4, 5])
    assert result.cells == [["bug", "It broke", "", 7], ["bug", "a & b", date(2025, 3, 1), ""]]


@pytest.mark.parametrize(
    ("name", "data", "kind"),
    [
        ("a.bib", "% From a library\n" + "@article{lee,\n  title = {Sleep},\n}\n" * 3, "BibTeX"),
        ("a.enw", "%0 Journal Article\n%T Sleep\n\n" * 3, "EndNote list"),
        ("a.xml", "<xml><records><record><database>x</database></record></records></xml>", "EndNote XML"),
        ("a.xml", '<?xml version="1.0"?>\n<PubmedArticleSet><PubmedArticle/>', "PubMed XML"),
        ("a.txt", "FN Clarivate\nVR 1.0\nPT J\nTI Sleep\nER\n", "Web of Science"),
        ("a.sta", "{1:F01}{4:\r\n:20:START\r\n:25:1/2\r\n:61:250113D1,00NMSC\r\n", "MT940"),
        ("a.vcf", "BEGIN:VCARD\nFN:Ann\nEND:VCARD\n" * 2, "vCard"),
        ("a.ics", "BEGIN:VCALENDAR\n" + "BEGIN:VEVENT\nSUMMARY:Lunch\nEND:VEVENT\n" * 2, "iCalendar"),
        ("a.parquet", b"PAR1\x15\x04\x15\0\xff", "Parquet"),
        ("a.xml", "<all>" + "<ticket><id>1</id><body>It broke</body></ticket>" * 4000, "“ticket” records"),
        ("a.xml", "<smses>" + '<sms body="Call me" date="1"/>' * 5 + "</smses>", "“sms” records"),
        ("a.rss", "<rss><channel><title>News</title>" + "<item><title>A day</title></item>" * 3, "“item”"),
        ("a.yaml", "- id: 1\n  text: It broke\n  label: bug\n" * 4, "records with lines"),
        ("a.txt", "Export\n\n" + "Name: Ann\nDate: 1 May\nComment: It broke\n-----\n" * 4, "such as “Name”"),
    ],
    ids=lambda value: value[:12],
)
def test_any_other_list_of_records_is_refused_by_name(name, data, kind):
    with pytest.raises(Unreadable, match=f"{name} is .*{kind}.*Export it as"):
        load(name, data)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("talk.txt", "Ann: How was it?\nBo: Fine\n" * 20),
        ("a.txt", "From: Ann\nTo: Bo\nSubject: Hi\n\nTY - that is short for thank you.\nSee you"),
        ("a.xml", "<article><title>Sleep</title>" + "<p>We slept.</p>" * 9 + "</article>"),
        ("a.vcf", "BEGIN:VCARD\nFN:Ann\nEND:VCARD"),
    ],
)
def test_one_document_stays_one(name, text):
    assert load(name, text).texts == [text]
