"""What a spot check found: the model's answers to a random sample of real texts, judged by a person."""

from typing import Literal

from msgspec import Struct

DEFAULT_SIZE = 100  # its figures are then good to about ten points either way
FEWEST_ANSWERS = 20  # below this, a check's ranges are too wide to head a report

# Why a check is due: there is none, one was left after a few answers, new texts differ from its own, or the
# categories have changed since it was answered.
Due = Literal["first", "unfinished", "drift", "categories"]


class Estimate(Struct):
    """A share, with its 95% interval. `value` is null while there is nothing to count."""

    value: float | None
    low: float
    high: float


class CheckFigures(Struct, kw_only=True):
    """They judge the answers that model number `model` gave before it learnt from the check."""

    id: str
    created: float
    file: str | None  # the name of the file that it was drawn from; null for all rows
    file_id: str | None = None  # if that file is kept
    population: int  # how many rows it was drawn from
    model: int
    size: int  # less the documents that have been deleted since
    answered: int
    outdated: int = 0  # answers that were given before the categories changed, and need another look
    accuracy: Estimate  # of the whole answer; `none` is right for a text that fits no category
    sure_right: Estimate
    sure_share: Estimate
    none_share: Estimate  # the texts that fit no category, as the person said
