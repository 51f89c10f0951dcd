"""Getting the sentence encoder: from the hub's cache, from a folder, or not at all."""

import os
import socket
import subprocess
import sys

import numpy as np
import pytest

from app.engine.encoders.minilm import NETWORK
from app.errors import Unavailable
from app.service.encoders import CHECKSUM, copy_encoder, encoder_ready, load_encoder

TRY_TO_LOAD = """
from app.errors import Unavailable
from app.service.encoders import encoder_ready, load_encoder
try:
    load_encoder(None)
except Unavailable as error:
    print(encoder_ready(None), error.detail)
"""


def test_vectors_have_length_one_and_carry_meaning(encoder):
    vectors = encoder.encode(
        ["I want a refund", "Give my money back", "The cat sleeps", "", "\ud800" + "x" * 10**6]
    )
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > 0.5 > vectors[0] @ vectors[2]
    assert encoder.encode([]).shape == (0, 384)


def test_a_vector_does_not_depend_on_its_batch(encoder):
    assert (encoder.encode(["hello"])[0] == encoder.encode(["a much longer text " * 40, "hello"])[1]).all()


def test_a_copy_serves_as_the_folder(encoder, tmp_path):
    assert encoder_ready(None)
    assert not encoder_ready(str(tmp_path))
    with pytest.raises(Unavailable, match="SORTWELL_ENCODER"):
        load_encoder(str(tmp_path))
    copy_encoder(tmp_path)
    assert encoder_ready(str(tmp_path))
    copy = load_encoder(str(tmp_path))
    assert copy.checksum == CHECKSUM
    assert (copy.encode(["hello"]) == encoder.encode(["hello"])).all()


def test_a_changed_file_is_refused(encoder, tmp_path):
    copy_encoder(tmp_path)
    with (tmp_path / NETWORK).open("ab") as file:
        file.write(b"\0")
    with pytest.raises(Unavailable, match="damaged"):
        load_encoder(str(tmp_path))


def test_an_unreachable_hub_fails_without_retrying(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        hub = {"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}", "HF_HUB_CACHE": str(tmp_path)}
        environment = os.environ | hub | {"no_proxy": "127.0.0.1"}
        run = subprocess.run(
            [sys.executable, "-c", TRY_TO_LOAD], env=environment, capture_output=True, text=True
        )
    assert run.stdout.startswith("False The sentence encoder could not be downloaded.")
    assert "retry" not in run.stderr.lower()
