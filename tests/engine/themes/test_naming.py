import numpy as np
import pytest

from app.engine.themes.naming import Namer


def describe(*themes, given=None):
    leaves = np.arange(len(themes)).repeat([len(texts) for texts in themes])
    namer = Namer([text for texts in themes for text in texts], leaves)
    return namer.describe([[leaf] for leaf in range(len(themes))], given or [""] * len(themes))


@pytest.mark.parametrize(
    ("frames", "subjects"),
    [
        (["What is the {}?", "I do not like the {}", "Why is my {} so"], ["Exchange rate", "iPhone"]),
        (["Wo ist meine {}?", "Ich kann die {} nicht", "Warum ist die {} noch"], ["Bestellung", "Straße"]),
        (["¿Dónde está mi {}?", "No puedo con la {}", "Pero por qué hay una {}"], ["Cuenta", "Factura"]),
        (["मेरा {} कहाँ है", "यह {} नहीं है", "{} के लिए और भी"], ["भुगतान", "टिकट"]),
        (["我的{}在哪里", "为什么{}是这样", "{}太那个了"], ["信用卡", "快递"]),
        (["{}はどこですか", "この{}がありません", "{}をください"], ["パスワード", "請求書"]),
        (["{}อยู่ที่ไหน", "ไม่มี{}", "ขอ{}ด้วย"], ["ใบเสร็จ", "รหัสลับ"]),
    ],
)
def test_a_name_is_the_subject_as_people_spelt_it_without_stop_words(frames, subjects):
    found = describe(*([frame.format(subject) for frame in frames] for subject in subjects))
    assert [each.name for each in found] == subjects


def test_stop_words_name_nothing_even_where_only_one_theme_has_them():
    first, _ = describe([f"Why would they {verb}?" for verb in ("bill", "bill us", "be")], ["parcel"] * 3)
    assert first.words == ["bill"]


def test_a_particle_stays_only_where_it_belongs_to_the_word():
    found = describe(["top up", "a top-up", "to top up"], ["parcel up", "the parcel up", "parcel", "parcel"])
    assert [each.words for each in found] == [["top up"], ["parcel"]]


def test_numbers_and_addresses_name_nothing():
    first, _ = describe(["refund 4711 https://shop.example/x me@shop.example"] * 3, ["parcel"] * 3)
    assert first.words == ["refund"]


def test_names_differ_from_each_other_and_from_given_ones():
    found = describe(["card"] * 3, ["Card"] * 3, ["the"] * 3, ["x y"] * 30, given=["", "", "", "CARD"])
    assert [each.name for each in found] == ["Card 2", "Card 3", "The", "CARD"]
