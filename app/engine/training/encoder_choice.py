"""Chooses an encoder: by the language, and for a large set by a trial on a sample."""

from typing import NamedTuple

from ...errors import Unavailable
from ..algorithms.semantic.space import Space
from ..algorithms.semantic.trial import error_ratio
from ..encoders import ENCODERS, Encode, encoders_for, encoding_costs
from ..fitting.dataset import Dataset
from ..fitting.folds import stratified_sample

_TRIAL_COST = 300_000  # about two seconds of the quickest encoder
# An encoder's errors on the sample, beside those of the words. More examples favour the words.
_CLEARLY_BETTER, _PROMISING = 0.9, 1.25
_FEWEST_IN_TRIAL = 30  # examples a category, for a second encoder; from fewer, any encoder beats words
_NOT_ENGLISH = "not all texts are in English"


class Choice(NamedTuple):
    encoder: str
    reason: str
    promising: bool = True


def choose_encoder(dataset: Dataset, encode: Encode) -> Choice:
    """Where none that suits the texts can be had, using the chosen one raises `Unavailable`."""
    if chosen := dataset.settings.encoder:
        return Choice(chosen, f"The encoder is “{chosen}”, as the settings ask.")
    suitable = encoders_for(english=dataset.english)
    cost = int(encoding_costs(dataset.texts).sum())
    # The quickest encoder is poor at tones.
    if cost > 2 * _TRIAL_COST and not dataset.settings.tone and _is_available(suitable[-1], encode):
        return _choose_by_trial(
            dataset, suitable[0], suitable[-1], len(dataset.texts) * _TRIAL_COST / cost, encode
        )
    name = next((name for name in suitable[:-1] if _is_available(name, encode)), suitable[-1])
    if not dataset.english:
        return Choice(name, f"The encoder is “{name}”, because {_NOT_ENGLISH}.")
    if name == suitable[0]:
        return Choice(name, f"The encoder is “{name}”, which is the best for English on average.")
    return Choice(name, f"The encoder is “{name}”, as “{suitable[0]}” is not available.")


def _choose_by_trial(dataset: Dataset, strongest: str, quickest: str, size: float, encode: Encode) -> Choice:
    """`size` is that of the sample for an encoder whose cost is 1."""
    ratio = _try(dataset, quickest, int(size / ENCODERS[quickest].cost), encode)
    smaller = int(size / ENCODERS[strongest].cost)
    if (
        strongest != quickest
        and ratio > _CLEARLY_BETTER
        and smaller >= _FEWEST_IN_TRIAL * dataset.labels.width
        and _is_available(strongest, encode)
        and _try(dataset, strongest, smaller, encode) < min(ratio, _PROMISING)
    ):
        return Choice(strongest, f"The encoder is “{strongest}”, which did best on a sample.")
    why = "the quickest for so many English examples" if dataset.english else f"because {_NOT_ENGLISH}"
    return Choice(quickest, f"The encoder is “{quickest}”, {why}.", ratio <= _PROMISING)


def _try(dataset: Dataset, encoder: str, size: int, encode: Encode) -> float:
    sample = dataset.take(stratified_sample(dataset.labels, size))._replace(pile=(), encoder=encoder)
    return error_ratio(sample, encode)


def _is_available(name: str, encode: Encode) -> bool:
    try:
        Space.of(name, encode)
    except Unavailable:
        return False
    return True
