"""Selects an algorithm, from the documents alone and at the least cost, and says why."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...errors import Unavailable
from ..algorithms import QUICKEST, find_algorithm
from ..algorithms.hierarchy import with_hierarchy
from ..algorithms.protocol import Fitted
from ..arrays import Floats
from ..encoders import Encode
from ..fitting.dataset import Dataset
from ..rows import Rows
from ..text.languages import is_english
from ..tone.categories import learns_shipped_tones, with_shipped_tones
from .conclusion import Trained, conclude
from .encoder_choice import Choice, choose_encoder
from .preparation import Prepared

_SEMANTIC = "semantic"
_WORDS_ALONE = "It learns from words alone"
_STILL_TRYING = f"{_WORDS_ALONE} for now, while Sortwell tries whether the meaning of sentences helps."
_NO_GAIN = f"{_WORDS_ALONE}: adding the meaning of sentences did not do clearly better on held-out examples."
_NO_ENCODER = f"{_WORDS_ALONE}, because no encoder that reads meaning is available."
_NO_MISTAKES = f"{_WORDS_ALONE}, which leaves almost no mistakes on held-out examples."

# So accurate on so many held-out examples, the words leave an encoder next to nothing to gain.
_FAULTLESS, _FEWEST_FAULTLESS = 0.995, 400
# With fewer held-out examples, chance would decide, so it takes the choice that is best on average.
_FEWEST_TO_CHOOSE_ON = 250
_SAME_ACCURACY = 0.001  # a blend with better likelihoods may be this much less accurate
_LEAST_GAIN = 0.015  # of the words' squared error; less is not worth the encoder's time


def select_model(prepared: Prepared, encode: Encode) -> Iterator[Trained]:
    """A quick model first, if there is one that a better one may replace."""
    dataset = prepared.dataset
    name, sizes = dataset.settings.algorithm, dataset.labels.column_counts()
    if name == "auto" and np.count_nonzero(sizes) >= 2:
        yield from _words_then_meaning(prepared, encode)
    elif name in ("auto", _SEMANTIC):
        yield _fit(prepared, _SEMANTIC, encode, choose_encoder(dataset, encode))[1]
    else:
        yield _fit(prepared, name, encode)[1]


def _words_then_meaning(prepared: Prepared, encode: Encode) -> Iterator[Trained]:
    dataset = prepared.dataset
    by_words, quick = _fit(prepared, QUICKEST, encode)
    may_keep_words = len(by_words.held) >= _FEWEST_TO_CHOOSE_ON and not _needs_encoder(dataset)
    if (
        may_keep_words
        and len(by_words.held) >= _FEWEST_FAULTLESS
        and (quick.report.accuracy or 0) >= _FAULTLESS
    ):
        yield quick.explained(_NO_MISTAKES)
        return
    yield replace(quick.explained(_STILL_TRYING), final=False)
    try:
        choice = choose_encoder(dataset, encode)
        if may_keep_words and not choice.promising:
            yield quick.explained(_NO_GAIN)
            return
        by_both, slow = _fit(prepared, _SEMANTIC, encode, choice)
    except Unavailable as error:
        yield quick.explained(f"{_NO_ENCODER} {error.detail}")
    else:
        yield _better(dataset, by_both, slow, quick) if may_keep_words else slow


def _needs_encoder(dataset: Dataset) -> bool:
    """For a category with no example, for a pile in another language than the examples, or as it is set."""
    is_pile_foreign = not dataset.english and is_english(dataset.texts)
    return not dataset.labels.column_counts().all() or is_pile_foreign or bool(dataset.settings.encoder)


def _fit(
    prepared: Prepared, name: str, encode: Encode, choice: Choice | None = None
) -> tuple[Fitted, Trained]:
    algorithm, dataset = find_algorithm(name), prepared.dataset
    if not algorithm.unsupervised:
        dataset = dataset.keep_categories(dataset.labels.column_counts() > 0)
    if choice:
        dataset = dataset._replace(encoder=choice.encoder)
        dataset = with_shipped_tones(dataset, encode) if learns_shipped_tones(dataset) else dataset
    fitted = with_hierarchy(algorithm.fit(dataset, encode), algorithm, dataset, encode)
    reason = f"{_sources(dataset)} {choice.reason}" if choice else algorithm.description
    return fitted, conclude(prepared._replace(dataset=dataset), name, fitted, encode).explained(reason)


def _sources(dataset: Dataset) -> str:
    sources = ["the words and the meaning of your examples"] if dataset.texts else []
    sources.append(
        "the names and descriptions of the categories"
        if any(dataset.descriptions)
        else "the names of the categories"
    )
    if learns_shipped_tones(dataset):
        sources.append("model-written examples of tones")
    if dataset.pile:
        sources.append(f"{len(dataset.pile):,} texts that have no category")
    return f"It learns from {', and from '.join(sources)}."


def _better(dataset: Dataset, by_both: Fitted, slow: Trained, quick: Trained) -> Trained:
    """The slow model, if its likelihoods are clearly better than those of its own words."""
    truth, words = dataset.labels.take(by_both.held), by_both.predictions.by_words
    assert words is not None
    unknowns = dataset.unknowns_of(by_both.held)
    words = by_both.predictions._replace(likelihoods=words).without(unknowns).likelihoods
    both = by_both.predictions.without(unknowns).likelihoods
    before, after = _squared_errors(words, truth), _squared_errors(both, truth)
    gains = before - after
    needed = max(gains.std() / len(gains) ** 0.5, _LEAST_GAIN * before.mean(), 1e-3)
    old, new = truth.share_at(words.argmax(axis=1)), truth.share_at(both.argmax(axis=1))
    if gains.mean() <= needed or new < old - _SAME_ACCURACY:
        return quick.explained(_NO_GAIN)
    gain = f"On held-out examples that was right {new:.1%} of the time, against {old:.1%} for words alone."
    return slow.explained(f"{slow.report.choice} {gain}")


def _squared_errors(likelihoods: Floats, truth: Rows) -> Floats:
    """Each document's, over all categories."""
    earned = truth.with_values(1 - 2 * likelihoods[truth.owners, truth.columns]).sums()
    errors: Floats = earned + np.einsum("ij,ij->i", likelihoods, likelihoods)
    return errors
