"""Words and sentence embeddings, blended. It also learns from names, descriptions and the pile."""

from dataclasses import replace

from .. import linear
from .fitting import fit
from .predictor import Semantic

ALGORITHM = replace(
    linear.ALGORITHM,
    description="It learns from both the words and the meaning of your texts.",
    predictor=Semantic,
    fit=fit,
    unsupervised=True,
)
