import csv

import pytest

import app as sortwell
from tests.support.serving import EXAMPLE


@pytest.fixture(scope="package")
def examples():
    with EXAMPLE.open(encoding="utf-8", newline="") as file:
        texts, labels = zip(*list(csv.reader(file))[1:], strict=True)
    return list(texts), list(labels)


@pytest.fixture
def linear():
    return sortwell.Classifier(algorithm="linear")
