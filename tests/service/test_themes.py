"""Themes among texts that are stored nowhere, with a toy encoder and with none."""

import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.engine.packing import pack
from app.engine.themes import discovery
from app.errors import Invalid, Unavailable
from app.service.themes.finding import find_among_texts
from tests.support.hub import Toy
from tests.support.piles import TRUTH, WORDS, texts_of

TOY = Toy(1, pack(np.zeros(1)))


def toy(name, texts):
    return TOY.encode(texts)


def no_encoder(name, texts):
    raise Unavailable("It cannot be downloaded.")


def kinds_by_theme(truth, names):
    return {
        name: {kind for kind, its in zip(truth.values(), names, strict=False) if its == name}
        for name in names
    }


@pytest.mark.parametrize("encode", [toy, no_encoder])
def test_it_finds_the_subjects_and_their_number(encode):
    found = find_among_texts(list(TRUTH), encode)
    assert len(found.themes) == 3
    for theme in found.themes:
        [kind] = kinds_by_theme(TRUTH, found.names)[theme.name]
        assert set(theme.words) <= set(WORDS[kind])
        assert {TRUTH[text] for text in theme.examples} == {kind}
        assert theme.size == list(TRUTH.values()).count(kind)
    assert ["cannot be downloaded" in note for note in found.notes] == [True] * (encode is no_encoder)


def test_the_order_of_the_texts_changes_nothing():
    texts = [*TRUTH, *map(str.upper, list(TRUTH)[:30])]
    shuffled = random.Random(0).sample(texts, len(texts))
    first, second = (find_among_texts(each, toy, 9) for each in (texts, shuffled))
    assert first.themes == second.themes
    assert len({theme.name for theme in first.themes}) == 9
    assert dict(zip(texts, first.names, strict=True)) == dict(zip(shuffled, second.names, strict=True))


def test_blank_and_stray_texts_have_no_theme():
    found = find_among_texts([*TRUTH, "", " ?! ", "12", "volcano"], toy)
    assert (found.names[-4:], found.unthemed, found.texts) == ([None] * 4, 4, len(TRUTH) + 4)


def test_a_text_that_many_have_written_is_a_theme():
    found = find_among_texts([*TRUTH, *["Lovely parrots"] * 70], toy)
    assert (found.themes[0].name, found.themes[0].size) == ("Lovely · parrots", 70)


def test_texts_beyond_the_clustered_sample_join_its_themes(monkeypatch):
    monkeypatch.setattr(discovery, "_MOST_CLUSTERED", 100)
    truth = texts_of(600, seed=2)
    found = find_among_texts(list(truth), toy, 6)
    assert found.unthemed == 0
    assert [len(kinds) for kinds in kinds_by_theme(truth, found.names).values()] == [1] * 6


def test_a_small_pile_gets_a_plain_message():
    with pytest.raises(Invalid, match="It takes 20 different ones, and there are 19"):
        find_among_texts(list(TRUTH)[:19] * 5, toy)


@given(
    st.lists(
        st.text("ab 猫の.\n\u0301é", max_size=12) | st.text(max_size=8), min_size=30, max_size=60, unique=True
    ),
    st.sampled_from([toy, no_encoder]),
    st.none() | st.integers(2, 50),
)
def test_any_texts_give_sound_themes_or_a_message(texts, encode, count):
    try:
        found = find_among_texts(texts, encode, count)
    except Invalid:
        return
    assert {theme.name: theme.size for theme in found.themes} == {
        name: found.names.count(name) for name in found.names if name is not None
    }
    assert len({theme.name.casefold() for theme in found.themes}) == len(found.themes)
    assert count is None or len(found.themes) == min(count, found.most)
