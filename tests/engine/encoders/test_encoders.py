"""Every pinned encoder, with its real weights."""

import numpy as np
import pytest

from app.engine.encoders import ENCODERS

pytestmark = pytest.mark.parametrize("name", ENCODERS)


def test_embeddings_have_length_one_and_carry_meaning(encode, name):
    texts = ["I want a refund", "Give my money back", "The cat sleeps", "", "\ud800" + "x" * 10**6]
    embeddings = encode(name, texts)
    assert embeddings.shape == (5, ENCODERS[name].views, 384)
    assert np.linalg.norm(embeddings, axis=2) == pytest.approx(1, abs=1e-3)
    refund, money, cat, *_ = embeddings[:, 0]
    assert refund @ money > refund @ cat + 0.1
    assert encode(name, []).shape == (0, *embeddings.shape[1:])


def test_unknown_letters_and_marks_in_a_text_are_read_as_text(encode, name):
    assert np.isfinite(encode(name, ["<s></s><pad>[SEP]", "\U0001fae8\x00\ue000", " "])).all()


def test_an_embedding_does_not_depend_on_its_batch(encode, name):
    texts = ["hello there", "a much longer text " * 90, "good morning", "thank you", "so sorry"]
    together = encode(name, texts)
    assert all((encode(name, [text])[0] == own).all() for text, own in zip(texts, together, strict=True))
