"""A text is cut into its sentences and clauses, whatever its language."""

from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.engine.text.passages import split_passages
from app.records.limits import PASSAGE_CHARACTERS, PASSAGES


@pytest.mark.parametrize(
    "marked",
    [
        "The food was great |but the service was terrible.",
        "Great food, |amazing staff! |Sadly, it cost $1,200.50 in all, though.",
        "nice room. |rude staff... |never again",
        "A line that was\nwrapped by a mailer.\n|Another line",
        "Das Essen war gut, |aber der Kellner war z. b. unhöflich.",
        "Еда вкусная |но официант грубил.",
        "菜很好吃，|但是服务很差。|下次不来了！",
        "खाना अच्छा था। |सेवा खराब थी।",
        "อาหารอร่อยมาก |บริการช้า",
        "🙂 Lovely view. |Thin walls",
    ],
)
def test_a_text_is_cut_at_its_sentences_and_clauses(marked):
    text = marked.replace("|", "")
    assert [text[start:end] for start, end in split_passages(text)] == [
        each.strip() for each in marked.split("|")
    ]


@pytest.mark.parametrize("text", ["", " \n", "?!", "🙂"])
def test_a_text_with_no_word_has_no_passage(text):
    assert split_passages(text) == []


@given(
    st.lists(st.sampled_from([*"aB1 .,!\n\r。好\ud800", " but ", "word ", "x" * 300, " " * 50])).map("".join)
)
def test_passages_are_in_order_and_short_and_hold_every_letter(text):
    spans = split_passages(text)
    assert all(before[1] <= after[0] for before, after in pairwise(spans))
    passages = [text[start:end] for start, end in spans]
    assert all(0 < len(each) <= PASSAGE_CHARACTERS and each == each.strip() for each in passages)
    assert list(filter(str.isalnum, "".join(passages))) == list(filter(str.isalnum, text))


def test_only_so_many_passages_are_read():
    assert len(split_passages("It was fine. " * 2 * PASSAGES)) == PASSAGES


def test_a_long_run_of_spaces_is_no_obstacle():
    assert len(split_passages("Fine." + " " * 1_000_000 + "Good.")) == 2
