"""Trains the papers' algorithms, which need no encoder, on a few texts."""

from app.engine.examples import Examples, TrainingSet
from app.engine.model_file import dump_model, load_model
from app.engine.training.pipeline import train
from app.records.settings import Settings


def learn(texts_by_category, **settings):
    """The model as a later process would find it."""
    rows = [(text, (name,)) for name, texts in texts_by_category.items() for text in texts]
    *_, trained = train(TrainingSet(Examples(*zip(*rows, strict=True))), Settings(**settings), None)
    return load_model(dump_model(trained.model))
