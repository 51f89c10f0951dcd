"""CSV and its kin, in the ways that people save them."""

import csv
import gzip

import pytest

from tests.ingest.support import PAIRS, as_csv, load

ROWS = [("text", "category"), *PAIRS]
CLEAN = as_csv(ROWS)

SAVED = {
    "byte-order mark": "\ufeff" + CLEAN,
    "UTF-16": CLEAN.encode("utf-16"),
    "UTF-16 without a mark": CLEAN.encode("utf-16-le"),
    "Windows": CLEAN.encode("cp1252"),
    "gzip": gzip.compress(CLEAN.encode()),
    "old Mac line ends": as_csv(ROWS, lineterminator="\r"),
    "semicolons": as_csv(ROWS, delimiter=";"),
    "tabs": as_csv(ROWS, delimiter="\t"),
    "bars": as_csv(ROWS, delimiter="|"),
    "all quoted": as_csv(ROWS, quoting=csv.QUOTE_ALL),
    "single quotes": as_csv(ROWS, quoting=csv.QUOTE_ALL, quotechar="'"),
    "single quotes where needed": as_csv(ROWS, quotechar="'"),
    "no quotes": "\n".join(map(",".join, ROWS)),
    "spaces after commas": "\n".join(f'{name}, "{text}"' for text, name in ROWS),
    "spaces and no quotes": "\n".join(map(", ".join, ROWS)),
    "spaces around names": as_csv([(" text ", " Category "), *PAIRS]),
    "title": "Tickets of March\r\n" + CLEAN,
    "title and gap": "Tickets, March 2024\r\n\r\n" + CLEAN,
    "details above": "Exported:,2024-03-01\r\nBy:,Ann\r\n,\r\n" + CLEAN,
    "title and no header": "Tickets of March\r\n\r\n" + as_csv(PAIRS),
    "comments and no header": "# Exported: 2024-03-01\r\n# Source: helpdesk\r\n" + as_csv(PAIRS),
    "blank rows": as_csv([(), ROWS[0], (), *PAIRS[:2], ("", ""), *PAIRS[2:], (), ("", "")]),
    "sep line": "sep=;\r\n" + as_csv(ROWS, delimiter=";"),
    "trailing separators": as_csv([(*row, "", "") for row in ROWS]),
    "code fence": f"```csv\n{CLEAN}```\n",
}


@pytest.mark.parametrize("way", SAVED)
def test_a_saved_file_reads_as_the_clean_one(way):
    result = load("tickets.csv", SAVED[way])
    assert (result.pairs, result.problems, result.layout.doubts) == (PAIRS, [], {})


def test_cells_stay_as_typed():
    names = ["007", "1.0", "1", "2024-01-02", "null", "50%", "..", "=SUM(A1)", "'=x", "Billing / refunds"]
    rows = [(f"<script>{{{{7*7}}}} number {i}\x07", name) for i, name in enumerate(names)]
    assert load("a.csv", as_csv([ROWS[0], *rows])).pairs == rows


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    result = load("a.csv", 'Title\n\ntext,label\n"two\nlines",a\n\n ,b\nlast one,\n' + "x," + "y" * 201)
    assert (result.rows, result.pairs) == ([4, 7], [("two\nlines", "a"), ("last one",)])
    assert result.skipped[6] == "The text is blank."
    assert "longer than 200" in result.skipped[8]


def test_spare_cells_go_back_to_the_text_or_the_row_is_reported():
    result = load("a.csv", CLEAN + "It cost 1,200 euros,billing\nWho knows,what,this is\n")
    assert result.pairs[4:] == [("It cost 1,200 euros", "billing")]
    assert "3 cells, but there are 2 columns" in result.skipped[7]
    label_first = as_csv(row[::-1] for row in ROWS) + "bug,one,two,three\n"
    assert load("a.csv", label_first).pairs[-1] == ("one,two,three", "bug")


def test_a_stray_quote_swallows_no_rows():
    result = load(
        "a.csv", CLEAN * 1 + '"Never closed,bug\nA plain row,bug\n"Fine, this one",billing\n"Great" app,bug\n'
    )
    assert result.texts[4:] == ['"Never closed', "A plain row", "Fine, this one", '"Great" app']


def test_quotes_and_accents_that_first_come_far_down():
    filler = "".join(f"plain text number {i},{'ab'[i % 2]}\n" for i in range(30_000))
    data = "text,label\n" + filler + '"Grüße, aus\nKöln und München",a\n'
    for encoding in ("utf-8", "cp1252"):
        assert load("a.csv", data.encode(encoding)).pairs[-1] == ("Grüße, aus\nKöln und München", "a")


def test_cells_of_many_lines_cross_the_blocks_whole():
    rows = [(f"é line {i}\r\n" * (60_000 if i == 5 else 300), "ab"[i % 2]) for i in range(900)]
    result = load("a.csv", as_csv([ROWS[0], *rows]))
    assert result.pairs == rows
    assert result.rows == list(range(2, 902))


def test_the_header_of_a_joined_file_is_reported():
    result = load("a.csv", CLEAN + CLEAN)
    assert (result.pairs, result.skipped) == (PAIRS * 2, {6: "The row repeats the column names."})


def test_a_lone_column_keeps_its_commas():
    texts = [
        "Hello, my bill is wrong",
        "It crashes all the time",
        "Well, well, no answer yet",
        "No luck at all",
    ]
    assert load("a.csv", "\n".join(texts), purpose="sort").texts == texts
    assert load("a.csv", "\n".join(["message", *texts]), purpose="sort").texts == texts


def test_sorting_gives_a_row_for_each_row():
    result = load(
        "a.csv", "id,text,note\n1,hello there,x\n2,,y\n\n4,bye now\n5,so long,z,spare\n,,\n\n", purpose="sort"
    )
    assert result.texts == ["hello there", "", "", "bye now", "so long", ""]
    assert result.cells[1:5] == [
        ["2", "", "y"],
        ["", "", ""],
        ["4", "bye now", ""],
        ["5", "so long", "z", "spare"],
    ]
    assert (result.rows, result.problems) == ([2, 3, 4, 5, 6, 7], [])


@pytest.mark.parametrize("name", ["pasted", "export.txt", "export.dat", "export.xls"])
@pytest.mark.parametrize("rows", [ROWS, PAIRS])
def test_an_obvious_table_is_one_whatever_its_name(name, rows):
    assert load(name, as_csv(rows, delimiter="\t")).pairs == PAIRS


def test_typed_pairs_are_a_table_to_learn_from():
    assert load("pasted", "good morning, greeting\nsee you, farewell\nhi there, greeting").pairs == [
        ("good morning", "greeting"),
        ("see you", "farewell"),
        ("hi there", "greeting"),
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["Hello, I need help", "Hi, my card is broken"],
        ["help", '"Quoted" and so on', "", "It cost 1,200; why?"],
        ["It cost 1,200 euros"],
        ["It cost 1,200 euros", "I paid 3,000 for it"],
        ["[urgent] call me", "{name} is missing"],
    ],
)
def test_piped_text_is_one_text_a_line(lines):
    assert load("stdin", "\n".join(lines) + "\n", purpose="sort").texts == lines


@pytest.mark.parametrize(
    "text",
    [
        "Dear Ann,\n\nthe bill, as you know, is late.\nRegards, Bo\n",
        "From:\tAnn\nTo:\tBo\n\nThe bill is late.\nPlease pay it.\nThanks\n",
        "int a;\nint b;\nreturn a;\n",
        "\tAn indented line\n\tand another\n\tand a third\n",
        "你好,我的订单迟到了\n请帮助,谢谢你们\n",
    ],
)
def test_a_text_file_is_one_document(text):
    assert load("letter.txt", text).texts == [text]


def test_fasttext_lines():
    result = load(
        "train.txt",
        "__label__a __label__b first text\n\nsecond text __label__b\nno label\n__label__2 , third\n",
    )
    assert result.pairs == [("first text", "a", "b"), ("second text", "b"), ("no label",), ("third", "2")]
    assert (result.rows, result.layout.multi_label) == ([1, 3, 4, 5], True)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("lines", [40, 4000])
def test_letters_of_many_lines_do_not_hide_the_separator(separator, lines):
    rows = [(f'{text}\n> she wrote "no"\n\n' * lines, name) for text, name in PAIRS]
    assert load("a.csv", as_csv(rows, delimiter=separator)).pairs == rows


def test_quotes_escaped_with_a_backslash():
    rows = [(f'{text}, and "more"\nbelow', name) for text, name in PAIRS]
    written = "".join('"{}",{}\n'.format(text.replace('"', '\\"'), name) for text, name in rows)
    assert load("spark.csv", "text,label\n" + written).pairs == rows


def test_quotes_between_tabs_may_be_part_of_the_text():
    rows = [('"Great" app, they said', "bug"), ('"Never closed', "bug"), ('It has 5"', "billing"), *PAIRS]
    assert load("a.tsv", "\n".join(map("\t".join, [ROWS[0], *rows]))).pairs == rows


def test_a_tab_in_one_text_is_no_separator():
    rows = [("My bill\tis wrong", "billing"), *PAIRS]
    assert load("a.csv", as_csv(rows, delimiter=";")).pairs == rows
