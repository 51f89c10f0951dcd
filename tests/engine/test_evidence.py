"""Evidence points at the words that decided."""

from hypothesis import given
from hypothesis import strategies as st

from tests.engine.corpora import TOPICS, answer, learn, likelihood, overlapping


def without(text, start, end):
    return text[:start] + text[end:]


def test_words_speak_for_and_against(linear):
    evidence = linear.model.explain("Refund the invoice for my parcel", "billing", None)
    assert {each.text for each in evidence[:2]} == {"Refund", "invoice"}
    assert evidence[-1].text == "parcel"
    assert evidence[-1].weight < 0 < evidence[0].weight


@given(st.text("😀é\u0301ﬁ…\r\n 中x"))
def test_offsets_count_code_points_of_the_text_as_sent(linear, before):
    text = f"{before} ＲＥＦＵＮＤ it"
    top = linear.model.explain(text, "billing", None)[0]
    assert (top.text, top.start, top.end) == ("ＲＥＦＵＮＤ", len(before) + 1, len(before) + 7)


def test_removing_the_top_evidence_costs_more_than_removing_other_words():
    sizes = dict.fromkeys(TOPICS, 200)
    trained, texts = learn(overlapping(sizes)), overlapping(sizes, seed=1).texts[::10]
    wins = 0
    for text in texts:
        category = answer(trained, text).ranking[0].id
        top = trained.model.explain(text, category, None)[0]
        spans = zip(*trained.model.vocabulary.tokenizer.normaliser.spans(text), strict=True)
        left = {start: likelihood(trained, without(text, start, end), category) for start, end in spans}
        wins += left.pop(top.start) < sum(left.values()) / len(left)
    assert wins >= 0.95 * len(texts)


def test_a_word_known_only_by_its_meaning_is_evidence(semantic, encode):
    text = "hello there, about the reimbursement"
    top = semantic.model.explain(text, "billing", encode)[0]
    assert top.text == "reimbursement"
    before = likelihood(semantic, text, "billing", encode)
    assert likelihood(semantic, without(text, top.start, top.end), "billing", encode) < before - 0.1
