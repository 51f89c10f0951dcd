"""Tones of texts and of their topics."""

import pytest
from msgspec import UNSET

from app.engine.model_file import dump_model, load_model
from tests.engine.corpora import learn, support_messages

TEXTS = {
    "The lady at the desk was lovely, and very quick.": "positive",
    "My card still does not work and I am furious.": "negative",
    "I opened the account in October.": "neutral",
    "The app is wonderful, but the fees are outrageous.": "mixed",
}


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
