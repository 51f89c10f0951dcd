"""Learning from names, from the pile, and in other languages, with the real encoders."""

import random

import numpy as np
import pytest

from app.engine.algorithms.semantic.names import mean_the_rest, readable_name
from app.engine.algorithms.semantic.prototypes import Moments, Names, fit_discriminant
from app.engine.algorithms.semantic.self_training import PileGraph, self_train
from app.engine.arrays import unit_rows
from app.engine.diagnostics.evaluation import evaluate
from app.engine.encoders.quantisation import quantise
from app.engine.model_file import dump_model, load_model
from app.errors import Unavailable
from tests.engine.corpora import (
    MESSAGES,
    Examples,
    answer,
    examples_of,
    joined,
    learn,
    support_messages,
    topics,
)

NOBODY = examples_of({})
NAMES = dict.fromkeys(["Billing/Refunds", "software_bug", "ShippingDelivery"], "")
GERMAN = {
    "billing": ["Die Rechnung ist zu hoch", "Ich möchte mein Geld zurück", "Der Preis ist nicht richtig"],
    "bug": ["Die App stürzt ab", "Das Programm zeigt einen Fehler", "Der Bildschirm ist eingefroren"],
    "shipping": ["Das Paket ist nicht da", "Der Bote kam nicht", "Wann kommt die Lieferung zu mir?"],
}


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("card_arrival", "card arrival"),
        ("Billing/Refunds", "billing refunds"),
        ("LateDelivery", "late delivery"),
        ("rec.sport.hockey", "rec sport hockey"),
        ("HR", "hr"),
        ("401k rollover", "401k rollover"),
        ("账单", "账单"),
        *((code, "") for code in ("A1", "0", "B", "LABEL_0", "class 3", "4.2.1", "QX-17", "??")),
    ],
)
def test_names_are_read_as_words_and_codes_as_nothing(name, words):
    assert readable_name(name) == words


def no_examples(categories, dimensions):
    shapes = categories, (categories, dimensions), (dimensions, dimensions)
    return Moments(*(np.zeros(shape, np.float32) for shape in shapes))


def test_names_alone_answer_but_are_never_sure(encode):
    trained = learn(NOBODY, encode, "auto", NAMES)
    assert (trained.report.accuracy, trained.report.judged, trained.report.encoder) == (None, 0, "e5")
    model = load_model(dump_model(trained.model))
    results = model.classify(["I was charged twice", "The app crashes", "Where is my parcel?"], encode)
    assert [(each.verdict, *each.categories) for each in results] == [("unsure", name) for name in NAMES]
    assert model.explain("Where is my parcel?", "ShippingDelivery", encode)[0].text == "parcel"
    assert model.explain("My parcel is late. " + " ".join(f"w{n}" for n in range(99)), "software_bug", encode)


def test_tone_is_told_from_names_alone(encode):
    trained = learn(NOBODY, encode, "auto", {"positive": "", "negative": ""})
    texts = ["The battery lasts for days and I love it", "The battery died after a week, what a waste"]
    assert [answer(trained, text, encode).ranking[0].id for text in texts] == ["positive", "negative"]


def test_a_description_speaks_for_a_code(encode):
    trained = learn(NOBODY, encode, "auto", {"A1": "payments and invoices", "A2": "late parcels", "A3": ""})
    ranking = answer(trained, "My package has not arrived", encode).ranking
    assert [each.id for each in ranking] == ["A2", "A1", "A3"]


def test_codes_alone_say_nothing(encode):
    ranking = answer(learn(NOBODY, encode, "auto", {"0": "", "1": ""}), "Hello", encode).ranking
    assert [each.likelihood for each in ranking] == [0.5, 0.5]


def test_examples_overrule_names_that_mislead(encode):
    swapped = examples_of({"shipping": MESSAGES["billing"], "billing": MESSAGES["shipping"]})
    trained = learn(swapped, encode, "auto")
    assert answer(trained, "The amount on my invoice is wrong", encode).categories == ["shipping"]


def test_a_category_without_examples_is_given_beside_those_with_many(encode):
    trained = learn(support_messages(), encode, "auto", {"password reset": ""})
    assert answer(trained, "I forgot my password", encode).categories == ["password reset"]
    assert answer(trained, "I was billed two times", encode).categories == ["billing"]


@pytest.mark.parametrize("rest", ["Other", "misc", "Sonstiges", "not_billing"])
def test_a_name_for_the_rest_gets_what_no_other_name_fits(encode, rest):
    trained = learn(NOBODY, encode, "auto", {"billing": "", rest: ""})
    texts = ["My other invoice is not right", "The cat sleeps on the sofa", "Who won the match last night?"]
    assert [answer(trained, text, encode).categories for text in texts] == [["billing"], [rest], [rest]]


@pytest.mark.parametrize(
    ("names", "rest"),
    [
        (["spam", "non-spam"], ["non-spam"]),
        (["table", "notable"], []),
        (["billing", "not working"], []),
        (["delivery", "no delivery", "Other fees", "REST", "Everything else"], ["Everything else"]),
    ],
)
def test_which_names_mean_the_rest(names, rest):
    assert [name for name, is_rest in zip(names, mean_the_rest(names), strict=True) if is_rest] == rest


def test_what_is_out_of_scope_goes_to_the_rest_unless_none_has_examples():
    examples = joined(topics(40), examples_of({"Other": ["team hello", "thanks team", "hello again"]}))
    stray = "the volcano erupted near ancient glaciers"
    result = answer(learn(examples), stray)
    assert (result.verdict, result.categories, result.ranking[0].id) == ("unsure", ["Other"], "Other")
    assert answer(learn(joined(examples, Examples(["win a prize"], [()]))), stray).verdict == "none"


def test_examples_show_how_rare_a_category_without_any_is(encode):
    """By its description alone, `support` would take many texts from a category whose name is a code."""
    described = {"support": "Please help with my invoice, parcel or crash again today"}

    def claimed(unconsidered):
        examples = Examples(topics(60).texts, [("A1",)] * 180, unconsidered=unconsidered)
        trained = learn(examples, encode, "auto", described, topics(30, seed=2).texts)
        results = trained.model.classify(topics(40, seed=1).texts, encode)
        return sum(result.categories == ["support"] for result in results)

    assert claimed(None) < 12 < claimed([("support",)] * 180)  # the second came after the examples


def test_english_names_sort_other_languages_once_there_are_such_texts(encode):
    pile = [text for texts in GERMAN.values() for text in texts]
    with_texts, without = (learn(NOBODY, encode, "auto", NAMES, texts) for texts in (pile, ()))
    assert (with_texts.report.encoder, without.report.encoder) == ("multilingual", "e5")
    hindi = "मेरा पार्सल अभी तक नहीं पहुंचा"
    assert answer(with_texts, hindi, encode).categories == ["ShippingDelivery"]
    assert answer(without, hindi, encode).reason == "unrecognised"


def test_examples_in_one_language_sort_another(encode):
    trained = learn(examples_of(GERMAN), encode, "auto")
    assert "not all texts are in English" in trained.report.choice
    assert evaluate(trained.model, support_messages(), encode).accuracy > 0.85


@pytest.mark.parametrize("text", ["Me han cobrado dos veces este mes", "Мне дважды выставили счёт"])
def test_an_english_model_says_that_it_cannot_read_another_language(semantic, encode, text):
    result = answer(semantic, text, encode)
    assert (result.verdict, result.reason) == ("none", "unrecognised")


def test_the_smaller_english_encoder_stands_in(encode):
    def without_e5(name, texts):
        if name == "e5":
            raise Unavailable("Not here.")
        return encode(name, texts)

    assert learn(support_messages(), without_e5, "auto").report.encoder == "minilm"


def test_the_order_of_the_pile_changes_nothing(encode):
    pile = support_messages().texts
    first, second = (learn(NOBODY, encode, "auto", NAMES, each) for each in (pile, random.sample(pile, 36)))
    assert "36 texts that have no category" in first.report.choice
    assert (first.report.documents, first.report.accuracy) == (0, None)
    assert dump_model(first.model) == dump_model(second.model)


@pytest.mark.parametrize(
    ("sizes", "least_gain"),
    [
        ([100] * 8 + [0], 0.05),
        ([560] + [35] * 7 + [0], 0),
        ([0] + [100] * 7 + [0], 0),
        ([60] * 8 + [480], 0),
    ],
    ids=["even", "one dominates", "one is missing", "half fits none"],
)
def test_a_pile_helps_whatever_it_holds(sizes, least_gain):
    chance = np.random.default_rng(0)
    centres = unit_rows(chance.normal(size=(9, 128)))
    names = Names.of(
        unit_rows(centres[:8] + 1.3 * unit_rows(chance.normal(size=(8, 128)))).astype(np.float32)
    )

    def texts(categories):
        noise = 2.4 * unit_rows(chance.normal(size=(len(categories), 128)))
        return quantise(unit_rows(centres[categories] + noise))[:, None]

    graph, truth = PileGraph(texts(np.repeat(range(9), sizes)), 8), np.repeat(range(8), 200)
    tests, nobody = texts(truth), no_examples(8, 128)
    alone, helped = fit_discriminant(nobody, names), self_train(graph, nobody, names)
    before, after = ((head.scores(tests).argmax(axis=1) == truth).mean() for head in (alone, helped))
    assert after - before >= least_gain


def test_a_vague_name_does_not_draw_the_pile():
    """The first name lies near what all the texts share, as "Culture" does in a speech."""
    chance = np.random.default_rng(0)
    shared, *centres = unit_rows(chance.normal(size=(7, 128)))
    vectors = np.array(centres) + 1.3 * unit_rows(chance.normal(size=(6, 128)))
    vectors[0] += 0.8 * shared
    names, truth = Names.of(unit_rows(vectors).astype(np.float32)), np.repeat(range(6), 100)
    noise = 2 * unit_rows(chance.normal(size=(600, 128)))
    pile, nobody = (
        quantise(unit_rows(shared + np.array(centres)[truth] + noise))[:, None],
        no_examples(6, 128),
    )
    heads = fit_discriminant(nobody, names), self_train(PileGraph(pile, 6), nobody, names)
    alone, helped = ((head.scores(pile).argmax(axis=1) == 0).sum() for head in heads)
    assert helped < 130 < 200 < alone
