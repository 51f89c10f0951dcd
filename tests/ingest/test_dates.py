"""Columns of dates and of amounts, as people write them."""

from datetime import date

import pytest

from app.ingest.dates import are_dates, is_day_or_time, read_dates, without_time
from app.ingest.numbers import are_numbers, read_numbers
from tests.ingest.support import load


def read(*values, column="when", order=None):
    return read_dates([without_time(value, column) for value in values], order)


@pytest.mark.parametrize(
    "value",
    [
        "2024-03-05", "2024/3/5", "2024.03.05", "2024-03-05 00:00:00", "2024-03-05T23:59:01.123Z",
        "2024-03-05T08:00:00+01:00", "2024-03-05 08:00:00 -0800", "2024-03-05 8:00 UTC", "5.3.2024",
        "05.03.24 14:30", "2024 Mar 5",
        "5. 3. 2024", "5 Mar 2024", "05-MAR-24", "05/Mar/24 2:07 PM", "March 5th, 2024",
        "Mar. 5, 2024 at 2:07 p.m.",
        "Tuesday, 5 March 2024", "Tue, 05 Mar 2024 10:00:00 +0100 (CET)", "Tue Mar 05 10:00:00 +0000 2024",
        "5. März 2024", "mardi 5 mars 2024 14h30", "5 de marzo de 2024", "5 maart 2024", "5 марта 2024 г.",
        "2024年3月5日", "2024년 3월 5일", "٢٠٢٤/٠٣/٠٥", "2024/03/05 2:07:09 PM GMT+1",
    ],
)  # fmt: skip
def test_each_spelling_is_the_same_day(value):
    assert read(value) == [date(2024, 3, 5)]
    assert is_day_or_time(value) or value.startswith("Tuesday")


@pytest.mark.parametrize(
    "value", ["AMAZON 12/03/2024", "Marketing 2024", "March 2024", "Q3 2024", "Lunch at 12:30"]
)
def test_a_text_or_category_is_not_taken_for_a_day(value):
    assert not is_day_or_time(value)


@pytest.mark.parametrize("spelling", ["{} March 2024", "{}. März 2024", "{} de marzo de 2024", "10:0{}"])
def test_a_column_of_dates_is_neither_the_text_nor_the_category(spelling):
    rows = "".join(f"{spelling.format(n % 2 + 1)},parcel {'abcdefghij'[n]} lost\n" for n in range(10))
    result = load("a.csv", rows)
    assert (result.texts[0], set(result.categories)) == ("parcel a lost", {()})


@pytest.mark.parametrize(
    "value", ["2024-07", "07/2024", "Jul-24", "juillet 2024", "2024年7月", "Q3 2024", "2024-Q3"]
)
def test_a_month_or_quarter_is_its_first_day(value):
    assert read(value) == [date(2024, 7, 1)]


@pytest.mark.parametrize("value", ["20240305", "45356", "45356.5", "1709640000", "1709640000000"])
def test_a_number_is_a_date_only_under_such_a_name(value):
    assert read(value, column="created_at") == [date(2024, 3, 5)]
    assert read(value, column="amount") == [None]


def test_the_column_decides_the_order_or_else_a_person():
    assert read("03/04/2024", "25/04/2024", "n/a") == [date(2024, 4, 3), date(2024, 4, 25), None]
    assert read("03/04/24 9:00", "04/25/24") == [date(2024, 3, 4), date(2024, 4, 25)]
    assert read("03/04/2024", "05/04/2024") is None
    assert read("03/04/2024", order="mdy") == [date(2024, 3, 4)]


@pytest.mark.parametrize(
    "value", ["2024", "1.2.3", "10.2.1", "Marketing 12", "Setup 10", "31/02/2024", "1999.10", "May", "²"]
)
def test_what_only_resembles_a_date_is_none(value):
    assert not are_dates([without_time(value, "date")])


@pytest.mark.parametrize(
    "values",
    [
        ["1,234.50", "-7", "(2.5)"],
        ["1.234,50 €", "-7 €", "−2,5 €"],
        ["EUR 1 234,5", "-7", "-2,50"],
        ["$1'234.5", "-$7", "$-2.5"],
    ],
)
def test_amounts_in_any_style(values):
    assert read_numbers(values) == [1234.5, -7, -2.5]
    assert not are_numbers([*values, "north"])
