"""Columns of amounts, as people write them."""

from decimal import Decimal

import pytest
from babel import Locale
from babel.numbers import format_currency, format_decimal, get_decimal_symbol
from hypothesis import given, settings
from hypothesis import strategies as st

from app.errors import Unreadable
from app.records.numbers import are_numbers, read_numbers


@pytest.mark.parametrize(
    "values",
    [
        ["1,234.50", "-7", "(2.5)"],
        ["1.234,50 €", "-7 €", "−2,5 €"],
        ["EUR 1 234,5", "-7", "-2,50"],
        ["$1'234.5", "-$7", "$-2.5"],
        ["1234,5kr", "-7USD", "-%2,5"],
        ["١٬٢٣٤٫٥", "؜-٧", "-٢٫٥٠٠"],
        ["1,234.5", "-7", "-2,5"],
    ],
)
def test_amounts_in_any_style(values):
    assert read_numbers(values) == [1234.5, -7, -2.5]
    assert are_numbers(values)
    assert not are_numbers([*values, "north"])


@pytest.mark.parametrize(
    ("values", "sizes"),
    [
        (["0,125"], [0.125]),
        (["٠,١٢٥"], [0.125]),
        (["1,250", "0,125", ""], [1.25, 0.125, None]),
        (["1,250", "₹12,34,567"], [1250, 1234567]),
        (["1.250", "1.000.000"], [1250, 1000000]),
    ],
)
def test_the_column_shows_its_decimal_mark(values, sizes):
    assert read_numbers(values) == sizes


@pytest.mark.parametrize("others", [[], ["7"], ["2,5", "2.5", "3.5"]])
def test_a_column_that_does_not_is_asked_about(others):
    with pytest.raises(Unreadable, match="such as €1,250 ") as asked:
        read_numbers([*others, "€1,250"])
    assert asked.value.facts == {"options": ["decimals"], "choices": ["point", "comma"]}
    assert [read_numbers([*others, "€1,250"], mark)[-1] for mark in ("point", "comma")] == [1250, 1.25]


@pytest.mark.parametrize(
    "values", [["5 min", "2 h"], ["Bus 7", "Car 7"], ["ABC123"], ["ABC-123"], ["1.2.3"], []]
)
def test_what_is_not_on_one_scale_is_no_column_of_amounts(values):
    assert not are_numbers(values)


LOCALES = (
    "ar_EG bn_BD cs_CZ da_DK de_AT de_CH de_DE en_IN en_US en_ZA es_ES es_MX fa_IR fi_FI fr_CA fr_CH fr_FR "
    "he_IL hi_IN hu_HU id_ID it_IT ja_JP ko_KR nb_NO nl_NL pl_PL pt_BR ru_RU sv_SE th_TH tr_TR uk_UA vi_VN"
)
AMOUNTS = st.builds(Decimal.scaleb, st.integers(-(10**9), 10**9).map(Decimal), st.integers(-3, 0))


@pytest.mark.parametrize("name", LOCALES.split())
@settings(max_examples=15)
@given(st.lists(AMOUNTS, min_size=1, max_size=5), st.sampled_from([None, "EUR", "USD", "INR", "CHF"]))
def test_amounts_are_read_as_they_were_written_or_asked_about(name, amounts, currency):
    style = {"locale": Locale.parse(name), "numbering_system": "default"}
    values = [
        format_currency(each, currency, decimal_quantization=False, **style)
        if currency
        else format_decimal(each, **style)
        for each in amounts
    ]
    assert are_numbers(values)
    try:
        sizes = read_numbers(values)
    except Unreadable:
        sizes = read_numbers(values, "comma" if get_decimal_symbol(**style) == "," else "point")
    assert sizes == list(map(float, amounts))
