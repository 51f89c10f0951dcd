"""The real encoder, and models that several tests share."""

import pytest

from tests.engine.corpora import learn, support_messages, topics


@pytest.fixture(scope="session")
def encode(encoders):
    return encoders.encode


@pytest.fixture(scope="session")
def linear():
    return learn(topics(80))


@pytest.fixture(scope="session")
def semantic(encode):
    return learn(support_messages(), encode, algorithm="semantic")
