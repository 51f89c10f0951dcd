"""Reads passages for their feeling, so that one outburst is not lost among many plain statements.

`salience` is (dimensions, 2): the directions from neutral towards praise, and towards blame.
"""

import numpy as np

from ...arrays import Floats, softmax

# These were chosen on the training files of reviews, posts and news in three languages.
_CONTEXT = 0.3  # the whole text's share in the reading of each of its passages
_SHARPNESS = 5.0  # the logarithm of a passage's weight, for each unit of its praise or blame
# Passages are mixed if the lesser of their praise and their blame comes to so much, and to such a share of
# the greater.
_LEAST_LEAD, _LEAST_SHARE = 0.15, 0.3


def in_context(whole: Floats, passages: Floats) -> Floats:
    return _CONTEXT * whole + (1 - _CONTEXT) * passages


def pool_salient(whole: Floats, passages: Floats, salience: Floats) -> Floats:
    """(views, dimensions) from that of a whole text, and from (passages, views, dimensions)."""
    shares = softmax(_SHARPNESS * (passages[:, 0] @ salience).max(axis=1)[None])
    return in_context(whole, (shares.T[..., None] * passages).sum(axis=0))


def is_mixed(feelings: Floats) -> bool:
    """From (passages, 2) praise and blame. Each counts by as much as it leads both the other and neutral."""
    leads = feelings - np.maximum(feelings[:, ::-1], 0)
    lesser, greater = sorted(leads.clip(min=0).sum(axis=0).tolist())
    return bool(lesser >= max(_LEAST_LEAD, _LEAST_SHARE * greater))
