"""A small, model-labelled sample of support messages to try Sortwell on."""

from pathlib import Path

from ..ingest.sources import Source, path_sources

EXAMPLE_NAME = "Support messages (example)"


def example_source() -> Source:
    return path_sources([Path(__file__).with_name("example.csv")])[0]
