"""Models that format 1 stored answer as they did then. Never write 1-models.zip anew."""

import json
import zipfile
from pathlib import Path

import pytest

from app.engine.model_file import load_model
from app.formats.models import present_model


@pytest.mark.parametrize("name", ["semantic", "multi-label", "sortdc", "bar"])
def test_the_answers_are_those_that_the_released_version_gave(name, request):
    encode = request.getfixturevalue("encoders").encode if name == "semantic" else None
    with zipfile.ZipFile(Path(__file__).with_name("1-models.zip")) as archive:
        model = load_model(present_model(archive.read(f"{name}.model")))
        answers = json.loads(archive.read(f"{name}.json"))
    results = model.classify([text for text, _ in answers], encode)
    for result, (text, then) in zip(results, answers, strict=True):
        assert [result.verdict, result.categories, result.reason] == [
            then[field] for field in ("verdict", "categories", "reason")
        ], text
        likelihoods = {each["id"]: each["likelihood"] for each in then["ranking"]}
        # Another processor rounds a little differently inside the encoder.
        assert {each.id: each.likelihood for each in result.ranking} == pytest.approx(
            likelihoods, abs=0.03 if encode else 1e-6
        )
