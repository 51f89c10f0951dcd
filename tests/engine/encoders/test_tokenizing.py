"""The multilingual encoder's pieces, beside those of its published tokenizer.json."""

from pathlib import Path

from huggingface_hub import hf_hub_download

from app.engine.encoders import ENCODERS, bert
from app.engine.encoders.tokenizing import sentence_piece, word_piece


def test_sentencepiece_gives_the_numbers_that_the_network_has_learnt(encoders):
    pinned = ENCODERS["multilingual"]
    model, description = (
        Path(hf_hub_download(pinned.repository, file, revision=pinned.revision)).read_bytes()
        for file in (bert.SENTENCE_PIECES, bert.TOKENIZER)
    )
    texts = [
        "",
        "Wo ist mein Paket?",
        "Где посылка?",
        "我的包裹在哪里",
        "मेरा पार्सल",
        "a \U0001fae8\U0001fae8 b",
    ]
    assert list(map(sentence_piece(model), texts)) == list(map(word_piece(description), texts))
