import pytest

from app.config import Config
from app.service.classifiers import create_classifier
from app.service.installation import Installation


@pytest.fixture
def classifier(folder_url):
    """A `linear` classifier whose jobs run in the foreground."""
    return create_classifier(Installation(Config(store=folder_url)), "c", {"algorithm": "linear"})
