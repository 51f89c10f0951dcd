"""A text that is read in chunks gives what it would give if read at once."""

from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.engine.text.chunks import complete_counts
from app.engine.text.tokens import Tokenizer
from app.engine.text.vocabulary import learn_vocabulary
from app.records.chunks import CHUNK_CHARACTERS
from app.records.documents import tidy
from app.records.rules import fold
from app.repository.fingerprints import text_keys
from tests.engine.corpora import answer, learn, topics

TEXTS = st.text("ab E \n!é\u0301\u0323ﬁ\u00a8\u00ad中，か\u3099\u1112\u1161\u11ab😀", min_size=5, max_size=60)
TOKENIZERS = st.builds(
    Tokenizer,
    language=st.sampled_from([None, "english"]),
    word_runs=st.sampled_from([(), (2,), (2, 4)]),
    letter_runs=st.sampled_from([(), (1, 3)]),
    keep_symbols=st.booleans(),
    opening=st.integers(0, 4),
    closing=st.booleans(),
)


@given(st.lists(TEXTS | st.just("ab"), min_size=1, max_size=3), TOKENIZERS, st.booleans())
def test_counts_are_those_of_the_whole_text(texts, tokenizer, has_ready):
    ready = [{"ready": 2}] * len(texts) if has_ready else None
    vocabulary, whole, _ = learn_vocabulary(tokenizer, tokenizer.split(texts), ready)
    first = vocabulary.count(vocabulary.find(tokenizer.split([text[:4] for text in texts])), ready)
    with (
        patch("app.records.chunks.CHUNK_CHARACTERS", 4),
        patch("app.engine.text.chunks.CHUNK_CHARACTERS", 4),
    ):
        completed = complete_counts(first, texts, ready, vocabulary)
    assert completed.to_dense().tolist() == whole.to_dense().tolist()


@given(TEXTS, st.integers(1, 4))
def test_spelling_and_keys_are_those_of_the_whole_text(text, size):
    text = text.replace("\u00ad", "")  # rules drop it, and a cut there may part a Korean syllable
    whole = tidy(text), fold(text), text_keys(["a", text, "b"])
    with (
        patch("app.records.chunks.CHUNK_CHARACTERS", size),
        patch("app.repository.fingerprints.CHUNK_CHARACTERS", size),
    ):
        assert (tidy(text), fold(text), text_keys(["a", text, "b"])) == whole


def test_sortdc_counts_to_the_end_of_a_long_text():
    text = "invoice " * CHUNK_CHARACTERS + "parcel " * (3 * CHUNK_CHARACTERS)
    ranking = answer(learn(topics(20), algorithm="sortdc"), text).ranking
    shares = {each.id: each.likelihood for each in ranking}
    assert shares == pytest.approx({"shipping": 0.75, "billing": 0.25, "bug": 0})
