"""A sorted CSV file keeps its style and its cells, and no document blocks the others."""

from urllib.parse import unquote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.export.delimited import guarded
from tests.ingest.support import as_csv, as_xlsx, as_zip
from tests.sorting.support import ADDED, FILES, TEXTS, csv_rows, opened, parts, resaved
from tests.support.calls import upload

GERMAN = (FILES / "sort-german.csv").read_bytes()
LETTERS = (FILES / "sort-letters.zip").read_bytes()


def test_a_german_file_keeps_its_style_and_its_cells(sort):
    back = sort("sort-german.csv", GERMAN)
    assert (back.name, back.data[:3]) == ("sort-german-sorted.csv", b"\xef\xbb\xbf")
    rows, own = csv_rows(back.data, ";"), csv_rows(GERMAN, ";", "cp1252")
    own[11][2] = "'- the website shows error 500 on checkout"  # Excel would show #NAME? for it
    assert [row[:6] for row in rows] == own
    assert rows[3][3:6] == ["-19,90 €", "+49 30 1234567", "01067"]
    assert (rows[0][6:], rows[1][7][:2]) == (ADDED, "0,")


def test_a_german_spreadsheet_reads_the_likelihood_as_a_number_and_runs_nothing(by_api, tmp_path):
    back = by_api("a.csv", GERMAN + b"13;14.03.2025;=1+1;-1+1;@x;1\r\n").data
    sheet = opened(resaved(tmp_path, "a.csv", back, "xlsx", "--infilter=CSV:59,34,76,1,,1031")).active
    assert 0 < sheet["H2"].value <= 1
    assert "Grüße" in sheet["C3"].value
    assert [cell.data_type for cell in sheet[14][2:5]] == ["s"] * 3


@pytest.mark.parametrize(
    ("name", "separator", "amount", "encoding", "mark", "returned"),
    [
        ("a.csv", ",", "1,234", "utf-8", ".", "utf-8-sig"),
        ("a.csv", ",", "19,90", "utf-8", ",", "utf-8-sig"),
        ("a.csv", ";", "1'234.50", "cp1252", ".", "utf-8-sig"),
        ("a.csv", ";", "01.03.2025", "utf-8", ",", "utf-8-sig"),
        ("a.csv", "|", "7", "utf-8", ".", "utf-8-sig"),
        ("a.tsv", "\t", "7", "utf-8", ".", "utf-8-sig"),
        ("a.txt", "\t", "1.234,56", "utf-16", ",", "utf-16"),
    ],
)
def test_other_styles(by_api, name, separator, amount, encoding, mark, returned):
    own = [["text", "amount"], *([text, amount] for text in TEXTS)]
    back = by_api(name, as_csv(own, delimiter=separator).encode(encoding))
    rows = csv_rows(back.data, separator, returned)
    assert ([row[:2] for row in rows], rows[1][3][1], back.name[-4:]) == (own, mark, name[-4:])


def test_titles_and_the_header_come_back_as_typed(by_api):
    own = [
        ["Tickets of März"],
        [],
        ["", " text ", "note", "note"],
        *(["1", text, "a", "b"] for text in TEXTS),
    ]
    data = ("sep=;\r\n" + as_csv(own, delimiter=";")).replace("card", "card für Müller").encode("cp1252")
    back = by_api("a.csv", data).data
    assert csv_rows(back, ";", "cp1252")[:4] == [["sep=", ""], *own[:2], own[2] + ADDED]
    assert by_api("a.csv", back).data == back


def test_sorting_again_replaces_the_columns_where_they_stand(by_api):
    once = csv_rows(by_api("a.csv", as_csv([["text"], ["=1+1"], *zip(TEXTS)])).data)
    noted = [[*row, "note"] for row in once]
    assert csv_rows(by_api("a.csv", as_csv(noted)).data) == noted


@pytest.mark.parametrize(
    "cell",
    ["-19,90 €", "+49 30 1234567", "+1 (555) 123-4567", "-$5.00", "-12 EUR", "-3 %", "-1E-5", "-", "'=1"],
)
def test_values_gain_no_apostrophe(cell):
    assert guarded(cell) == cell


@given(
    st.sampled_from("=+-@"), st.text("12 .,()"), st.sampled_from(["SUM(1)", "A1", "cmd|' /C calc'!A0", "1*2"])
)
def test_whatever_could_run_stays_text(sign, digits, rest):
    assert guarded(sign + digits + rest) == f"'{sign}{digits}{rest}"


def test_a_letter_that_looks_like_a_table_is_a_document(sort):
    back = parts(sort("sort-letters.zip", LETTERS).data)
    del back["_sortwell.json"], back["_sortwell-list.csv"]
    assert {name.rpartition("/")[2]: data for name, data in back.items()} == parts(LETTERS)
    assert all("/" in name and "_unreadable" not in name for name in back)


ODD = {"a.txt": TEXTS[0], "b.pdf": "cut", "c.csv": "text,n\nlate parcel,1\n", "d.xlsx": as_xlsx(S=[TEXTS])}


def test_an_unreadable_file_is_listed_with_its_cause(sort):
    back = sort("a.zip", as_zip(ODD))
    files = parts(back.data)
    assert {name.rpartition("/")[2] for name in files} == {
        *ODD,
        "_causes.txt",
        "_sortwell.json",
        "_sortwell-list.csv",
    }
    assert files["_unreadable/b.pdf"] == b"cut"
    assert b"b.pdf is damaged" in files["_unreadable/_causes.txt"]
    assert not back.said or ("unreadable" in back.said and "b.pdf is damaged" in back.said)


def test_it_is_unreadable_in_a_sheet_and_in_json_too(by_api, client):
    row = csv_rows(by_api("a.zip", as_zip(ODD), "csv").data)[2]
    assert (row[0], row[5], "is damaged" in row[2]) == ("b.pdf", "unreadable", True)
    result = upload(client, "/classifiers/desk/classify", as_zip(ODD), "a.zip").json[1]
    assert (result["reason"], result["problem"]) == ("unreadable", row[2])


def test_a_broken_message_of_a_mailbox_is_named_with_its_cause(by_page):
    headers = [
        "Subject: My refund",
        "Subject: " + "x" * 5000,
        "Content-Type: multipart/mixed; boundary=b",
        "To: me",
    ]
    mailbox = "".join(f"From ann@example.com Mon Mar  4 10:00:00 2024\n{each}\n\n\n" for each in headers)
    returned = by_page("a.mbox", mailbox.encode())
    header, *rows = csv_rows(returned.data)
    assert [row[header.index("verdict")] for row in rows[1:]] == ["unreadable", "unreadable", "none"]
    assert "The message has a header of more than" in returned.said
    assert "The message is damaged or cut short" in returned.said


@pytest.mark.parametrize("others", [1, 30])
def test_a_row_in_another_encoding_is_named_and_alters_no_other(sort, others):
    own = [["name", "text"], *[["Zoë", TEXTS[0]]] * others]
    back = sort("a.csv", as_csv(own).encode() + as_csv([["Zoë Müller", TEXTS[1]]]).encode("cp1252"))
    assert [row[:2] for row in csv_rows(back.data)[:-1]] == own
    assert f"row {others + 2} do not fit" in unquote(back.said)


def test_such_a_row_is_named_in_an_import_and_its_preview(client):
    data = "text,category\nZoë,a\n".encode() + "Chloë,b\n".encode("cp1252")
    assert client.get(upload(client, "/classifiers/desk/uploads", data).location).json["garbled"] == [3]
    assert "row 3 do not fit" in upload(client, "/classifiers/desk/documents", data).json["notes"][0]
