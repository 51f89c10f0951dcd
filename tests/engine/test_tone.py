"""Tones of texts and of their topics, and categories that are tones."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec import UNSET

from app.engine.examples import Examples, TrainingSet
from app.engine.model_file import dump_model, load_model
from app.engine.text.background import BACKGROUND
from app.engine.tone.categories import named_tones
from app.engine.tone.shipped import read_lines
from app.engine.training.pipeline import train
from app.errors import Unavailable
from app.records.settings import Settings
from app.records.tones import TONES
from tests.engine.corpora import learn, support_messages

TEXTS = {
    "The lady at the desk was lovely, and very quick.": "positive",
    "My card still does not work and I am furious.": "negative",
    "I opened the account in October.": "neutral",
    "The app is wonderful, but the fees are outrageous.": "mixed",
    "": "neutral",
}
PLAIN = (
    "The report has four tables. Each has a column of dates. I export it on Mondays. It goes to the office."
)
OUTBURST = PLAIN.replace("I export", "I hate this awful thing! I export")
NO_EXAMPLES = Examples([], [])


def model_of(encode, names=(), examples=NO_EXAMPLES, pile=(), **chosen):
    *_, trained = train(TrainingSet(examples, dict.fromkeys(names, ""), pile), Settings(**chosen), encode)
    return trained.model


def tones_of(model, texts, encode):
    return [result.tone for result in model.classify(list(texts), encode)]


def categories_of(model, texts, encode):
    return [result.categories for result in model.classify(list(texts), encode)]


@pytest.fixture(scope="module")
def toned(encode):
    return learn(support_messages(), encode, tone=True).model


@pytest.mark.parametrize("algorithm", ["auto", "linear", "semantic", "sortdc", "bar"])
def test_every_algorithm_gives_tones_and_its_file_keeps_them(algorithm, encode):
    model = learn(support_messages(), encode, algorithm=algorithm, tone=True).model
    results = model.classify(list(TEXTS), encode)
    assert [result.tone for result in results] == list(TEXTS.values())
    assert all(result.tones == dict.fromkeys(result.categories, result.tone) for result in results)
    assert load_model(dump_model(model)).classify(list(TEXTS), encode) == results


def test_there_are_no_tones_unless_they_are_asked_for(semantic, encode):
    [result] = semantic.model.classify(["Wonderful!"], encode)
    assert (result.tone, result.tones) == (UNSET, UNSET)


def test_without_an_encoder_it_still_gives_categories():
    def missing(name, texts):
        raise Unavailable("No encoder.")

    [result] = learn(support_messages(), missing, tone=True).model.classify(["Where is my parcel?"], missing)
    assert (result.categories, result.tone) == (["shipping"], UNSET)


def test_one_small_complaint_does_not_make_much_praise_mixed(toned, encode):
    praise = "The hotel is wonderful. We loved our room. The staff are superb. Breakfast was delicious. "
    assert tones_of(toned, [praise + "The lift is a bit slow."], encode) == ["positive"]


def test_one_outburst_among_plain_statements_sets_the_tone(toned, encode):
    named = model_of(encode, TONES[:3])
    assert tones_of(toned, [PLAIN, OUTBURST], encode) == ["neutral", "negative"]
    assert categories_of(named, [PLAIN, OUTBURST], encode) == [["neutral"], ["negative"]]


def test_each_topic_has_the_tone_of_its_own_passages(encode):
    model = model_of(encode, ["Food", "Service", "Parking"], multi_label=True, tone=True)
    [result] = model.classify(["The food was great but the service was terrible."], encode)
    assert (result.tone, result.tones) == ("mixed", {"Food": "positive", "Service": "negative"})


def test_a_text_is_mixed_if_its_topics_disagree(encode):
    text = "My manager is supportive, but the pay is too low and I am drowning in work."
    model = model_of(encode, ["Pay", "Manager", "Workload"], pile=[text], multi_label=True, tone=True)
    [result] = model.classify([text], encode)
    assert (result.tones["Manager"], result.tones["Pay"], result.tone) == ("positive", "negative", "mixed")


@settings(max_examples=20)
@given(st.lists(st.sampled_from(list(TEXTS)) | st.text(max_size=40), max_size=5))
def test_any_text_has_a_tone_that_does_not_depend_on_its_batch(toned, encode, texts):
    together = tones_of(toned, texts, encode)
    assert set(together) <= set(TONES)
    assert together == [tone for text in texts for tone in tones_of(toned, [text], encode)]


def test_tones_are_told_in_a_language_that_no_shipped_example_has(encode):
    texts = ["Hrana je bila odlična, preporučujem.", "Osoblje je bilo vrlo neljubazno."]
    model = model_of(encode, ["Food", "Staff"], tone=True, encoder="multilingual")
    assert tones_of(model, texts, encode) == ["positive", "negative"]


def test_a_few_tones_that_people_give_outweigh_the_shipped_ones(encode):
    """In a laboratory, a sample that grew nothing is good news."""
    places = ["sink", "drain", "floor", "bench", "door", "fridge", "tap", "hood", "shelf", "trolley"]
    forms = ["No growth on the {} swab.", "The {} sample showed no growth.", "Nothing grew from the {}."]
    texts = [form.format(place) for place in places for form in forms]
    asked = ["No growth on the window swab.", "This is a disgrace."]

    def told(count):
        tones = [{"Swabs": "positive"} if row < count else {} for row in range(len(texts))]
        examples = Examples(texts, [("Swabs",)] * len(texts), tones=tones)
        return tones_of(model_of(encode, ["Swabs", "Staff"], examples, tone=True), asked, encode)

    assert told(0)[0] != "positive"
    assert told(6) == ["positive", "negative"]


def test_each_shipped_line_has_three_texts_and_none_has_two_tones():
    lines = read_lines("examples.txt")
    assert {len(line) for line in lines} == {3}
    positive, negative, neutral = map(set, zip(*lines, strict=True))
    assert len(positive | negative | neutral) == len(positive) + len(negative) + len(neutral)


@pytest.mark.parametrize(
    ("names", "tones"),
    [
        (["Positive", "NEGATIVE", "neutral", "Mixed"], TONES),
        (["pos", "neg", "Other"], TONES[:2]),
        (["5 - Very positive", "negative_feedback"], TONES[:2]),
        (["Positif", "Négatif", "Neutre"], TONES[:3]),
        (["Olumlu", "Olumsuz", "Nötr"], TONES[:3]),
        (["Положительный", "Отрицательный", "Нейтральный"], TONES[:3]),
        (["إيجابي", "سلبي", "محايد"], TONES[:3]),
        (["好评", "差评", "中评"], TONES[:3]),
        (["긍정적", "부정적", "중립"], TONES[:3]),
        (["Tích cực", "Tiêu cực"], TONES[:2]),
        (["Praise", "Complaint", "Billing"], ()),
        (["Complaint", "Other"], ()),
        (["Food positive", "Food negative"], ()),
        (["Positive > Food", "Negative > Food"], ()),
        (["सकारात्मक", "नकारात्मक"], TONES[:2]),
        (["正面评价", "负面评价"], TONES[:2]),
        (["Très positif", "Plutôt négatif", "Avis neutre"], TONES[:3]),
        (["Teigiamas", "Neigiamas", "Neutralus"], TONES[:3]),
        (["நேர்மறை", "எதிர்மறை", "நடுநிலை"], TONES[:3]),
        (["0", "1"], ()),
    ],
)
def test_categories_are_tones_only_if_all_of_them_are(names, tones):
    assert tuple(named_tones(names).values()) == tones


@pytest.mark.parametrize("names", [("positive", "negative", "neutral"), ("positivo", "negativo", "neutro")])
def test_categories_that_are_tones_need_no_examples(names, encode):
    texts = ["Sales grew strongly this year.", "The boiler has broken down again.", "The office is in Leeds."]
    given = TrainingSet(NO_EXAMPLES, dict.fromkeys(names, ""))
    [trained] = train(given, Settings(), encode)
    assert [result.categories for result in trained.model.classify(texts, encode)] == [[n] for n in names]
    assert (trained.report.documents, trained.report.accuracy) == (0, None)
    assert "model-written examples" in trained.report.choice


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (TONES, TONES),
        (["good", "bad", "Other"], ["good", "bad", "Other"]),
        (["Olumlu", "Olumsuz", "Nötr", "Karışık"], ["Olumlu", "Olumsuz", "Nötr", "Karışık"]),
    ],
)
def test_each_tone_goes_to_its_category_alone_or_in_a_batch(names, expected, encode):
    model, texts = load_model(dump_model(model_of(encode, names))), list(TEXTS)[: len(expected)]
    results = model.classify(texts, encode)
    assert [result.categories for result in results] == [[name] for name in expected]
    assert results == [model.classify([text], encode)[0] for text in texts]


def test_an_everyday_sentence_is_not_off_topic_for_tones(encode):
    results = model_of(encode, TONES[:3]).classify(BACKGROUND, encode)
    assert {result.reason for result in results} <= {None, "non_answer"}


def test_examples_tell_two_categories_of_one_tone_apart(encode):
    texts = {
        "Absolutely outstanding, the best ever!": "very positive",
        "Perfect, I adore it!": "very positive",
        "Quite good.": "positive",
        "It is decent enough.": "positive",
    }
    examples = Examples(list(texts), [(name,) for name in texts.values()])
    model = model_of(encode, ["very positive", "positive", "negative"], examples)
    asked = ["Utterly wonderful, I love it!", "Fairly good.", "Dreadful."]
    assert categories_of(model, asked, encode) == [["very positive"], ["positive"], ["negative"]]
