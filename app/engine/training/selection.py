"""How `auto` finds out whether the encoder helps, at the least cost, and says so."""

from collections.abc import Sequence

import numpy as np

from ..algorithms import Corpus
from ..algorithms.semantic.fitting import Learnt, run_trial
from ..algorithms.semantic.scorer import is_latin
from ..arrays import Floats, Ints
from ..decisions.calibration import blend_scores, blend_weights
from ..decisions.verdicts import Opinions
from ..fitting.folds import spread_sample
from ..rows import Rows

WORDS_ALONE = "It learns from words alone"
NO_ENCODER = f"{WORDS_ALONE}, because the encoder that reads meaning is not available."
NO_GAIN = f"{WORDS_ALONE}: adding the meaning of sentences did not do clearly better on held-out examples."
STILL_TRYING = f"{WORDS_ALONE} for now, while Sortwell tries whether the meaning of sentences helps."
AS_SET = "It learns from both the words and the meaning of your examples, as its settings ask."

_FEWEST_JUDGED = 6
_FAULTLESS, _FAULTLESS_JUDGED = 0.995, 400
# The encoder's time grows with the characters that it reads, plus a fixed part for each text.
_READ_CHARACTERS, _FIXED_CHARACTERS = 600, 40
_PROBE_CHARACTERS = 350_000
_PROMISING_ERRORS = 1.25  # times the words' errors
_STANDARD_ERRORS = 1.0
_SAME_ACCURACY = 0.001
_LEAST_GAIN = 0.015  # of the words' loss


def reason_not_to_try(
    texts: Sequence[str], language: str | None, accuracy: float | None, judged: int
) -> str | None:
    """Why the encoder need not even be loaded, if that is plain."""
    sample = texts[:: len(texts) // 200 + 1]
    if language not in (None, "english") or sum(map(is_latin, sample)) < 0.7 * len(sample):
        return f"{WORDS_ALONE}, because the sentence encoder reads only English."
    if judged < _FEWEST_JUDGED:
        return f"{WORDS_ALONE}: there are too few different examples to test anything else."
    if judged >= _FAULTLESS_JUDGED and (accuracy or 0) >= _FAULTLESS:
        return f"{WORDS_ALONE}, which leaves almost no mistakes on held-out examples."
    return None


def probe_rows(texts: Sequence[str], labels: Rows) -> Ints | None:
    """A sample to try the encoder on first, or None if all the texts cost little more."""
    cost = sum(min(len(text), _READ_CHARACTERS) + _FIXED_CHARACTERS for text in texts)
    if cost <= 2 * _PROBE_CHARACTERS:
        return None
    return spread_sample(labels, len(texts) * _PROBE_CHARACTERS // cost)


def is_promising(corpus: Corpus, rows: Ints, vectors: Ints) -> bool:
    """Whether, given the same sample to learn from, the vectors do about as well as the words.

    More examples favour the words, so what merely helps a sample would not help the whole.
    """
    sample = corpus.take(rows)
    trial = run_trial(sample, np.arange(len(rows)), vectors)
    truth = sample.labels.take(trial.rows)
    if not truth.height:
        return False
    by_meaning = blend_scores(
        blend_weights(trial.opinions[1:], truth, corpus.labels.column_counts(), False), trial.opinions[1:]
    )
    return 1 - _accuracy(by_meaning, truth) <= _PROMISING_ERRORS * (1 - _accuracy(trial.words, truth))


def reason_to_keep(learnt: Learnt, labels: Rows) -> str | None:
    """Why the blend is the better model, if it clearly is."""
    truth = labels.take(learnt.rows)
    if truth.height < _FEWEST_JUDGED:
        return None
    before, after = _losses(learnt.by_words, truth), _losses(learnt.by_both, truth)
    gains = before - after
    needed = max(_STANDARD_ERRORS * gains.std() / len(gains) ** 0.5, _LEAST_GAIN * before.mean(), 1e-3)
    by_words, by_both = (
        _accuracy(learnt.by_words.likelihoods, truth),
        _accuracy(learnt.by_both.likelihoods, truth),
    )
    if gains.mean() <= needed or by_both < by_words - _SAME_ACCURACY:
        return None
    return (
        "It learns from both the words and the meaning of your examples. On held-out examples that was right "
        f"{by_both:.1%} of the time, against {by_words:.1%} for words alone, and its likelihoods were better."
    )


def _accuracy(scores: Floats, truth: Rows) -> float:
    return float(truth.has(np.arange(truth.height), scores.argmax(axis=1)).mean())


def _losses(opinions: Opinions, truth: Rows) -> Floats:
    """Each document's squared error, over all categories."""
    likelihoods = opinions.likelihoods
    earned = truth.with_values(1 - 2 * likelihoods[truth.owners, truth.columns]).sums()
    losses: Floats = earned + np.einsum("ij,ij->i", likelihoods, likelihoods)
    return losses
