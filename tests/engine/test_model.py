"""Classifying: awkward texts, and results that depend on nothing but the text."""

import math
import random
import subprocess
import sys
import unicodedata

import pytest

from app.engine.model_file import dump_model
from tests.engine.corpora import answer, examples_of, learn, topics


@pytest.fixture(params=["linear", "semantic"])
def either(request):
    encode = request.getfixturevalue("encode") if request.param == "semantic" else None
    return request.getfixturevalue(request.param), encode


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("", "empty"),
        (" \n\t\u00a0", "empty"),
        ("xqzt vbnk wjjp", "unrecognised"),
        ("zxkq wvjh!!?", "unrecognised"),
        ("-", "unrecognised"),
        ("12345 ...", "unrecognised"),
        ("Где моя посылка?", "unrecognised"),
        ("我的包裹在哪里", "unrecognised"),
    ],
)
def test_a_text_with_no_signal_gets_none(either, text, reason):
    result = answer(either[0], text, either[1])
    assert (result.verdict, result.categories, result.reason) == ("none", [], reason)


def test_numbers_and_signs_count_where_the_examples_are_such():
    trained = learn(examples_of({"date": ["2024-01-05", "2023-11-30"], "price": ["$4.99", "$120.00"]}))
    assert answer(trained, "$7.50").categories == ["price"]


def test_a_misspelt_word_is_known_by_its_parts(linear):
    assert answer(linear, "subscriptoin").categories == ["billing"]


def test_spacing_and_normal_form_change_nothing(either):
    trained, encode = either
    text = "my café invoice is wrong"
    variants = [text, " my  café\r\ninvoice\u00a0is\twrong\n", unicodedata.normalize("NFD", text)]
    first, *others = (answer(trained, variant, encode) for variant in variants)
    assert others == [first, first]


def test_a_huge_document_has_finite_likelihoods_that_sum_to_one(either):
    result = answer(either[0], "please refund the invoice " * 50_000, either[1])
    assert result.categories == ["billing"]
    assert math.fsum(each.likelihood for each in result.ranking) == pytest.approx(1, abs=1e-6)


def test_a_result_does_not_depend_on_its_batch(either):
    trained, encode = either
    texts = ["", "zzkq", *topics(20 if encode else 1500, seed=1).texts]
    together = trained.model.classify(texts, encode, top=0)
    step = len(texts) // 40
    assert together[::step] == [answer(trained, text, encode) for text in texts[::step]]


def test_top_sets_the_length_of_the_ranking(linear):
    lengths = [len(linear.model.classify(["refund"], None, top=top)[0].ranking) for top in (1, 2, 9, 0)]
    assert lengths == [1, 2, 3, 3]
    assert linear.model.classify([], None) == []


def test_ready_made_tokens_count(linear):
    results = linear.model.classify(["", "", ""], None, tokens=[{"refund": 2}, {"qqq": 1}, None])
    assert [(result.categories, result.reason) for result in results] == [
        (["billing"], None),
        ([], "unrecognised"),
        ([], "empty"),
    ]


@pytest.mark.parametrize(
    ("joiner", "first", "second"),
    [
        ("", "退款 发票 付款 价格 账单 收费", "崩溃 错误 卡住 闪退 故障 重启"),
        ("", "คืนเงิน ใบเสร็จ ราคา ชำระ ภาษี ส่วนลด", "ค้าง ผิดพลาด ล่ม เสีย ดับ หน่วง"),
        (" ", "возврат счёт оплата цена налог скидка", "сбой ошибка зависло сломано вылет глюк"),
        (" ", "استرداد فاتورة دفع سعر ضريبة خصم", "عطل خطأ تجمد انهيار توقف خلل"),
    ],
)
def test_any_script_is_learnt(joiner, first, second):
    chance = random.Random(0)
    words = {"billing": first.split(), "bug": second.split()}
    trained = learn(
        examples_of(
            {name: [joiner.join(chance.sample(own, 3)) for _ in range(15)] for name, own in words.items()}
        )
    )
    for name, own in words.items():
        assert answer(trained, joiner.join(own[:2])).categories == [name]


def test_one_answer_needs_no_heavy_library(linear, tmp_path):
    (tmp_path / "model").write_bytes(dump_model(linear.model))
    script = (
        "import sys; from app.engine.model_file import load_model;"
        "[result] = load_model(open(sys.argv[1], 'rb').read()).classify(['a refund please'], None);"
        "print(*result.categories, *{'scipy', 'onnxruntime', 'tokenizers'} & set(sys.modules))"
    )
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "model"], text=True)
    assert output.split() == ["billing"]
