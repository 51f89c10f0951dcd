"""The real encoder, and models that several tests share."""

import pytest

from app.errors import Unavailable
from app.service.encoders import load_encoder
from tests.engine.corpora import learn, support_messages, topics
from tests.support.missing import missing


@pytest.fixture(scope="session")
def encode():
    try:
        return load_encoder(None).encode
    except Unavailable as error:
        missing(error.detail)


@pytest.fixture(scope="session")
def linear():
    return learn(topics(80))


@pytest.fixture(scope="session")
def semantic(encode):
    return learn(support_messages(), encode, algorithm="semantic")
