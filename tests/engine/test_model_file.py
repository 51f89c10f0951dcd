"""A stored model answers as it did, or is refused."""

import pytest

from app.engine import model_file, packing
from app.engine.model_file import dump_model, load_model
from app.errors import Damaged
from tests.engine.corpora import learn, tagged

TEXTS = ["my parcel is late and the app crashes", "a refund please", ""]


@pytest.mark.parametrize("algorithm", ["linear", "semantic", "sortdc", "bar"])
def test_a_loaded_model_gives_the_same_results(algorithm, request):
    encode = request.getfixturevalue("encode") if algorithm == "semantic" else None
    model = learn(tagged(60), encode, algorithm).model
    loaded = load_model(dump_model(model))
    assert loaded.classify(TEXTS, encode) == model.classify(TEXTS, encode)
    assert dump_model(loaded) == dump_model(model)


def test_damage_anywhere_is_noticed(linear):
    data = dump_model(linear.model)
    flipped = [
        data[:at] + bytes([data[at] ^ 1]) + data[at + 1 :] for at in (0, 9, 17, 21, 500, len(data) - 1)
    ]
    for damaged in (b"", data[:10], data[:-1], data + b" ", *flipped):
        with pytest.raises(Damaged, match="damaged"):
            load_model(damaged)


@pytest.mark.parametrize(
    ("owner", "name", "value", "cause"),
    [
        (packing, "VERSION", 0, "version of Sortwell"),
        (model_file.Stemmer, "version", lambda: "0.1", "stemmer"),
    ],
)
def test_a_model_whose_makings_have_changed_is_refused(semantic, monkeypatch, owner, name, value, cause):
    data = dump_model(semantic.model)
    monkeypatch.setattr(owner, name, value)
    with pytest.raises(Damaged, match=cause):
        load_model(data)
