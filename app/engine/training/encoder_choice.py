"""Chooses an encoder: by the language, and for a large English set by a trial on a sample."""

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


class Choice(NamedTuple):
    encoder: str
    reason: str
    promising: bool = True


def choose_encoders(dataset: Dataset, encode: Encode) -> Choice:
    """Raises `Unavailable` if no encoder that suits the texts can be had."""
    if chosen := dataset.settings.encoder:
        return Choice(chosen, f"The encoder is “{chosen}”, as the settings ask.")
    if not dataset.english:
        name = _first_available(encoders_for(english=False), encode)
        return Choice(name, f"The encoder is “{name}”, because not all texts are in English.")

    strongest, *_, quickest = suitable = encoders_for(english=True)
    cost = int(encoding_costs(dataset.texts).sum())
    if cost > 2 * _TRIAL_COST and _is_available(quickest, encode):
        size = len(dataset.texts) * _TRIAL_COST // cost
        ratio = _try(dataset, quickest, size, encode)
        size = int(size / ENCODERS[strongest].cost)
        worth_trying = ratio > _CLEARLY_BETTER and size >= _FEWEST_IN_TRIAL * dataset.labels.width
        if (
            worth_trying
            and _is_available(strongest, encode)
            and _try(dataset, strongest, size, encode) < min(ratio, _PROMISING)
        ):
            return Choice(strongest, f"The encoder is “{strongest}”, which did best on a sample.")
        reason = f"The encoder is “{quickest}”, the quickest for so many English examples."
        return Choice(quickest, reason, ratio <= _PROMISING)

    name = _first_available(suitable, encode)
    why = (
        "which is the best for English on average"
        if name == strongest
        else f"as “{strongest}” is not available"
    )
    return Choice(name, f"The encoder is “{name}”, {why}.")


def _try(dataset: Dataset, encoder: str, size: int, encode: Encode) -> float:
    sample = dataset.take(stratified_sample(dataset.labels, size))._replace(pile=(), encoder=encoder)
    return error_ratio(sample, encode)


def _first_available(names: list[str], encode: Encode) -> str:
    for name in names[:-1]:
        if _is_available(name, encode):
            return name
    return names[-1]  # using it says why it cannot be had


def _is_available(name: str, encode: Encode) -> bool:
    try:
        Space.of(name, encode)
    except Unavailable:
        return False
    return True
