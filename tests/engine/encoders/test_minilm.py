"""The batched MiniLM beside the network that its publisher made."""

import numpy as np
import pytest

from app.engine.text.background import BACKGROUND
from benchmarks.peers import encoder as published


def test_it_gives_the_embeddings_of_the_published_network(encode):
    texts = [*BACKGROUND[:60], " ".join(BACKGROUND)]
    theirs = published.encode(*published.published_files(), texts)
    cosines = (encode("minilm", texts)[:, 0] * theirs).sum(axis=1)
    # Another processor may round a few differently.
    assert np.quantile(cosines, 0.3) == pytest.approx(1, abs=3e-4)
    assert cosines.min() > 0.99
