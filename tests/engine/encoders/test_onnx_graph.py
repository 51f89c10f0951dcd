"""Networks follow each model's own configuration."""

from pathlib import Path

import msgspec
import numpy as np
import pytest
from huggingface_hub import hf_hub_download
from huggingface_hub.errors import LocalEntryNotFoundError
from safetensors.numpy import load_file

from app.engine.encoders import ENCODERS
from app.engine.encoders.configuration import Configuration
from app.engine.encoders.onnx_graph import INPUT, ByToken, build_network
from app.engine.encoders.runtime import open_session
from tests.support.missing import missing

# Its attention heads have 64 dimensions, as BERT-base's have. Those of the pinned encoders have 32.
TINY_BERT = "google/bert_uncased_L-2_H-128_A-2", "30b0a37ccaaa32f332884b96992754e246e48c5f"
PIECES = [101, 2073, 2003, 2026, 20463, 1029, 2009, 2001, 2349, 2006, 6928, 1012, 102]
# The first 24 dimensions of the mean last state, as `transformers.BertModel` gives it for those pieces.
REFERENCE = [
    -1.24, 0.47, -0.63, -1.75, -0.14, 1.71, -0.43, 0.6, -1.52, -0.88, 0.81, 0.22,
    -0.05, -0.33, 1.26, -1.12, -1.76, -0.59, -0.43, 1.04, -0.15, -0.02, 0.96, 0.98,
]  # fmt: skip


def published(repository, revision, file):
    try:
        return Path(hf_hub_download(repository, file, revision=revision))
    except LocalEntryNotFoundError:
        missing("a download from huggingface.co")


def configuration_of(repository, revision):
    return msgspec.json.decode(
        published(repository, revision, "config.json").read_bytes(), type=Configuration
    )


@pytest.mark.parametrize("name", ENCODERS)
def test_each_encoder_has_its_published_configuration(name):
    row = ENCODERS[name]
    assert row.configuration == configuration_of(row.repository, row.revision)


def test_a_second_shape_gives_the_embedding_of_its_published_model():
    named = load_file(published(*TINY_BERT, "model.safetensors"))
    weights = {name.removeprefix("bert."): values for name, values in named.items()}
    words, positions, types = (
        weights[f"embeddings.{table}_embeddings.weight"] for table in ("word", "position", "token_type")
    )
    embedded = words[PIECES] + positions[: len(PIECES)] + types[0]

    def error_with(configuration):
        network = build_network(ByToken(weights, configuration), [configuration.num_hidden_layers])
        [states] = open_session(network).run(None, {INPUT: embedded[None]})
        return np.abs(states[0].mean(axis=0)[: len(REFERENCE)] - REFERENCE).max()

    own = configuration_of(*TINY_BERT)
    assert error_with(own) < 0.1 < 0.2 < error_with(msgspec.structs.replace(own, num_attention_heads=4))
