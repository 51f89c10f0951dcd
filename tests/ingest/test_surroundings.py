"""What stands beside a table or under it is not among its texts and categories."""

import pytest

from tests.ingest.support import PAIRS, as_csv, as_xlsx, load

ROWS = [(text, 10 * at + 2.5, category) for at, (text, category) in enumerate(PAIRS * 2)]
HEADER = ("Text", "Amount", "Category")
TEXTS = [text for text, *_ in ROWS]


@pytest.fixture(params=["csv", "xlsx"])
def read(request):
    def read(rows, **options):
        width = max(map(len, rows))
        rows = [[*row, *[""] * (width - len(row))] for row in rows]
        data = as_csv(rows) if request.param == "csv" else as_xlsx(Data=rows)
        return load(f"a.{request.param}", data, **options)

    return read


@pytest.mark.parametrize("purpose", ["teach", "sort"])
@pytest.mark.parametrize(
    "footer",
    [
        [("Total", 300)],
        [(), ("Gesamtsumme (EUR):", "1.234,50")],
        [("合計", 1)],
        [("", 300)],
        [("Spent in spring", 300)],
        [("Subtotal", 250), ("Total due", 300), ("Average", 37.5), (), ("Exported from the desk by Ann",)],
    ],
)
def test_totals_are_no_texts(read, footer, purpose):
    result = read([HEADER, *ROWS, *footer], purpose=purpose)
    assert (result.texts, result.skipped) == (TEXTS, {})


@pytest.mark.parametrize(
    "last", [("Total mess", 3), ("Average", 3), ("TOTAL", 40, "fuel"), ("Thanks", 299), ("No amount here",)]
)
def test_a_last_row_that_is_a_text_stays(read, last):
    assert read([HEADER, *ROWS, last]).texts == [*TEXTS, last[0]]


def test_a_payee_called_total_stays(read):
    rows = [(f"2025-01-1{day}", payee, -day) for day, payee in enumerate(["BAKERY", "TAXI 24", "TOTAL"], 1)]
    assert read([("Date", "Payee", "Amount"), *rows]).texts[-1] == "TOTAL"


def test_the_totals_of_a_long_table(read):
    assert read([HEADER, *ROWS * 700, ("Total", 1)], purpose="sort").texts == TEXTS * 700


@pytest.mark.parametrize("length", [3, 30])
def test_a_list_of_choices_beside_the_texts_gives_no_categories(read, length):
    choices = [(f"kind {number}", f"what goes under kind {number}") for number in range(length)]
    texts = [*TEXTS, *[""] * 30]
    rows = [(text, "", *choice) for text, choice in zip(texts, [*choices, *[()] * 8], strict=False)]
    result = read([("Text", "", "Category", "Title"), *rows], purpose="teach")
    assert (result.pairs, result.skipped) == ([(text,) for text in TEXTS], {})


def test_a_note_beside_a_text_is_not_the_rest_of_it(read):
    assert read([("Text",), (TEXTS[0], "", "Ask Ann"), *zip(TEXTS[1:])]).texts == TEXTS


@pytest.mark.parametrize("labelled", [8, 5])
def test_an_empty_column_within_a_table_does_not_end_it(read, labelled):
    rows = [(text, "", category * (at < labelled)) for at, (text, _, category) in enumerate(ROWS)]
    assert read([("Text", "", "Category"), *rows]).counts.total() == labelled


def test_the_descriptions_of_a_lookup_list_are_not_the_texts(read):
    codes = [("Code", "Description"), ("b", "Bills and refunds"), ("c", "Crashes and errors"), *[()] * 6]
    rows = [
        (*code, *[""] * (3 - len(code)), text) for code, text in zip(codes, ["Comment", *TEXTS], strict=True)
    ]
    assert read(rows).pairs == [(text,) for text in TEXTS]


def test_a_list_between_the_tables_columns_gives_no_categories(read):
    rows = [(text, "", ["a", "b", ""][min(at, 2)], "", at) for at, text in enumerate(TEXTS)]
    assert read([("Text", "", "Category", "", "Number"), *rows]).pairs == [(text,) for text in TEXTS]
