"""Columns of dates, as people write them."""

from datetime import date, datetime

import pytest
from babel.dates import format_date, format_datetime, get_timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import Unreadable
from app.ingest.dates import are_dates, is_day_or_time, read_dates, without_time
from tests.ingest.support import as_csv, load


def read(*values, column="when", order=None):
    return read_dates([without_time(value, column) for value in values], order)


def choices(*values):
    with pytest.raises(Unreadable, match="Dates such as") as asked:
        read(*values)
    assert asked.value.facts["options"] == ["dates"]
    return asked.value.facts["choices"]


@pytest.mark.parametrize(
    "value",
    [
        "2024-03-05", "2024/3/5", "2024.03.05", "2024-03-05 00:00:00", "2024-03-05T23:59:01.123Z",
        "2024-03-05T08:00:00+01:00", "2024-03-05 08:00:00 -0800", "2024-03-05 8:00 UTC", "5.3.2024",
        "5.03.24 14:30", "24年3月5日", "24년 3월 5일", "Mar 05, 24", "2024 Mar 5",
        "5. 3. 2024", "5 Mar 2024", "5-MAR-24", "5/Mar/24 2:07 PM", "March 5th, 2024",
        "Mar. 5, 2024 at 2:07 p.m.",
        "Tuesday, 5 March 2024", "Tue, 05 Mar 2024 10:00:00 +0100 (CET)", "Tue Mar 05 10:00:00 +0000 2024",
        "5. März 2024", "mardi 5 mars 2024 14h30", "5 de marzo de 2024", "5 maart 2024", "5 марта 2024 г.",
        "2024年3月5日", "2024년 3월 5일", "٢٠٢٤/٠٣/٠٥", "2024/03/05 2:07:09 PM GMT+1",
    ],
)  # fmt: skip
def test_each_spelling_is_the_same_day(value):
    assert read(value) == [date(2024, 3, 5)]
    assert is_day_or_time(value)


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
    assert choices("03/04/2024", "05/04/2024") == ["dmy", "mdy"]
    assert read("03/04/2024", order="mdy") == [date(2024, 3, 4)]


@pytest.mark.parametrize(
    "value", ["2024", "1.2.3", "10.2.1", "Marketing 12", "Setup 10", "31/02/2024", "1999.10", "May", "²"]
)
def test_what_only_resembles_a_date_is_none(value):
    assert not are_dates([without_time(value, "date")])


@pytest.mark.parametrize(
    ("value", "day"),
    [
        ("3 Mart 2024 Pazar", "2024-03-03"), ("Paz 3 Mar 2024", "2024-03-03"), ("3 paź 2024", "2024-10-03"),
        ("4 Mart 2024 Pazartesi", "2024-03-04"), ("2 gennaio 2024, martedì", "2024-01-02"),
        ("2 ene 2024 (mar.)", "2024-01-02"), ("mar. 5 mars 2024", "2024-03-05"),
        ("Sept 5, 2024", "2024-09-05"),
        ("5 Jan 2024", "2024-01-05"), ("5. Jänner 2024", "2024-01-05"), ("5. Mrz 2024", "2024-03-05"),
        ("maanantaina 4. marraskuuta 2024", "2024-11-04"), ("5 Μαρτίου 2024", "2024-03-05"),
        ("5. července 2024", "2024-07-05"), ("5. června 2024", "2024-06-05"), ("५ जून २०२४", "2024-06-05"),
        ("५ जन॰ २०२४", "2024-01-05"), ("٥ مارس ٢٠٢٤", "2024-03-05"), ("２０２４／３／５", "2024-03-05"),
    ],
)  # fmt: skip
def test_a_month_is_told_from_a_weekday_in_any_language_and_script(value, day):
    assert read(value) == [date.fromisoformat(day)]


def test_the_column_shows_the_language_of_a_month_that_two_languages_share():
    assert read("5 listopada 2024", "5 grudnia 2024")[0] == date(2024, 11, 5)
    assert read("5. listopada 2024.", "5. prosinca 2024.")[0] == date(2024, 10, 5)
    assert read("5 listopada 2024") == [None]


def test_a_year_of_two_digits_may_come_first():
    assert choices("24-12-02", "24-11-30") == choices("24-Dec-02") == choices("24.12.02") == ["dmy", "ymd"]
    assert choices("03/04/05") == ["dmy", "mdy", "ymd"]
    assert read("24-12-02", order="ymd") == read("24-Dec-02", order="ymd") == [date(2024, 12, 2)]
    assert read("24-12-02", "99-01-15") == [date(2024, 12, 2), date(1999, 1, 15)]
    assert read("24/12/02", "5/12/02") == [date(2002, 12, 24), date(2002, 12, 5)]


def test_a_column_that_mixes_forms_or_orders():
    assert choices("24-12-02", "25/04/2024", "2024-12-02") == ["dmy", "ymd"]
    mixed = read("24-12-02", "25/04/2024", "03/04/2024", order="ymd")
    assert mixed == [date(2024, 12, 2), date(2024, 4, 25), date(2024, 4, 3)]
    assert choices("25/04/2024", "26/04/2024", "04/25/2024", "03/04/2024") == ["dmy", "mdy"]
    with_a_stray = read("03/04/2024", "04/25/2024", *(f"{day}/01/2024" for day in range(13, 30)))
    assert with_a_stray[:2] == [date(2024, 4, 3), date(2024, 4, 25)]
    assert read("03.04.2024", "04.25.2024") == [date(2024, 3, 4), date(2024, 4, 25)]


# Croatian, Polish and Czech share the names of some months, so one value alone may not settle them.
LOCALES = (
    "ar_EG ar_SY bg_BG bn_BD ca_ES da_DK de_AT de_DE el_GR en_CA en_GB en_IN en_US es_ES es_MX et_EE eu_ES "
    "fr_CA fr_FR he_IL hi_IN hu_HU id_ID it_IT ja_JP ko_KR lt_LT lv_LV nb_NO nl_NL pt_BR pt_PT ro_RO ru_RU "
    "fi_FI sk_SK sl_SI sr_Cyrl_RS sv_SE sw_KE ta_IN th_TH tr_TR uk_UA vi_VN zh_Hans_CN"
)
DAYS = st.lists(st.dates(date(1970, 1, 1), date(2069, 12, 31)), min_size=1, max_size=6)
STYLES = st.sampled_from(["full", "long", "medium", "short"])


@pytest.mark.parametrize("locale", [*LOCALES.split(), "cs_CZ", "hr_HR", "pl_PL"])
@settings(max_examples=15)
@given(DAYS, STYLES, st.sampled_from("0٠۰०০๐０"))
def test_dates_are_read_as_they_were_written_or_asked_about(locale, days, style, zero):
    days = days if locale in LOCALES else [*days, date(2024, 1, 1)]
    digits = {ord("0") + digit: ord(zero) + digit for digit in range(10)}
    values = [format_date(day, style, locale).translate(digits) for day in days]
    assert are_dates(values)
    try:
        readings = [read(*values)]
    except Unreadable as question:
        readings = [read(*values, order=order) for order in question.facts["choices"]]
    assert days in readings


# Vietnamese puts the name of the zone between the time and the day.
@pytest.mark.parametrize("locale", LOCALES.replace("vi_VN", "").split())
@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/Los_Angeles", "Asia/Kathmandu"])
def test_a_weekday_a_time_and_the_name_of_a_zone(locale, zone):
    moments = [
        datetime(2025, month, 13 + month, 9 + month, 5, 9, tzinfo=get_timezone(zone))
        for month in range(1, 13)
    ]
    values = [format_datetime(moment, "full", locale=locale) for moment in moments]
    assert read(*values) == [moment.date() for moment in moments]
    rows = [
        ("when", "what"),
        *((value, f"parcel {word} lost") for value, word in zip(values, "abcdefghijkl", strict=True)),
    ]
    layout = load("a.csv", as_csv(rows)).layout
    assert (layout.text_columns, layout.category_columns, layout.doubts) == (["what"], [], {})


@pytest.mark.parametrize(
    "value",
    [
        "Mon Jan 13 2025 14:05:09 GMT+0100 (Mitteleuropäische Normalzeit)",
        "2025-01-13T14:05:09+01:00[America/Argentina/Buenos_Aires]",
        "Monday, January 13, 2025 2:05 PM (UTC-05:00) Eastern Time (US & Canada)",
        "14:05:09 13.01.2025",
    ],
)
def test_zones_as_programs_write_them(value):
    assert read(value) == [date(2025, 1, 13)]


def test_lines_of_a_log_are_texts():
    lines = [f"2025-01-13 14:05:0{n} disk {word} is full" for n, word in enumerate("abcdefgh")]
    assert load("a.csv", as_csv([("n", "line"), *enumerate(lines)])).texts == lines
