"""What a spot check found: the model's answers to a random sample of real texts, judged by a person."""

from typing import Literal, NamedTuple

from msgspec import Struct

from .tones import Tones

DEFAULT_SIZE = 100  # its figures are then good to about ten points either way
FEWEST_ANSWERS = 20  # below this, a check's ranges are too wide to head a report
ANSWERS_FOR_SURE = 30  # from which spot checks set the thresholds of a sure answer
MOST_CODERS = 10

# Why a check is due: there is none, one was left after a few answers, new texts differ from its own, or the
# categories have changed since it was answered.
Due = Literal["first", "unfinished", "drift", "categories"]


class Estimate(Struct):
    """A figure, with its 95% interval. `value` is null while there is nothing to count."""

    value: float | None
    low: float
    high: float


class Said(NamedTuple):
    """A person's answer to one text. No categories means “none of these”. Without tones, it keeps its own."""

    categories: tuple[str, ...]
    tones: Tones | None = None


class CoderProgress(Struct):
    name: str
    answered: int


class CoderAnswer(Struct, omit_defaults=True):
    coder: str
    categories: tuple[str, ...] | None  # null if they have been deleted since
    tones: Tones = {}


class Disagreement(Struct, kw_only=True):
    """A text with each coder's answer. `categories` is null until it is settled."""

    id: str
    text: str
    fields: dict[str, str]
    answers: list[CoderAnswer]
    categories: tuple[str, ...] | None
    by: str | None  # who settled it, or agreed on it
    outdated: bool  # the categories have changed since, so it needs settling even if they agreed
    tones: Tones = {}  # those that are settled, or on which the coders agree
    untoned: bool = False  # it lacks a tone, while the classifier gives tones

    @property
    def is_open(self) -> bool:
        return self.outdated or self.untoned or self.categories is None


class CheckFigures(Struct, kw_only=True):
    """They judge the answers that model number `model` gave before it learnt from the check.

    `size` and `answered` count texts, and `population` the rows that could have been drawn.
    `sure_share` is of the model's answers, and `none_share` of the person's.
    `tones_right` counts the texts in which each rightly given category had the right tone.
    These shares have 95% Wilson intervals with continuity correction.
    `waiting` texts need another coder, `disputed` ones need settling, and `untoned` ones need tones.
    """

    id: str
    created: float
    file: str | None  # the name of the file that it was drawn from; null for all rows
    file_id: str | None = None  # if that file is kept
    population: int  # how many rows it was drawn from
    model: int
    size: int  # less the documents that have been deleted since
    answered: int  # by anyone
    outdated: int = 0  # answers that were given before the categories changed, and need another look
    coders: int = 1  # how many people answer each text
    people: list[CoderProgress] = []  # those of several who have begun
    waiting: int = 0  # answered texts that wait for another coder
    disputed: int = 0  # texts whose coders differ, and that nobody has settled
    closed: bool = False  # it waits for no more coders
    withheld: bool = False  # the figures that would give other coders' answers away to the caller are null
    accuracy: Estimate  # of the whole answer; `none` is right for a text that fits no category
    sure_right: Estimate
    sure_share: Estimate
    none_share: Estimate  # the texts that fit no category, as the person said
    kappa: Estimate  # Cohen's, between the model and the people
    alpha: Estimate | None  # Krippendorff's, among the people; null for one
    untoned: int = 0  # complete texts that lack a tone, while the classifier gives tones
    tones_right: Estimate | None = None

    @property
    def complete(self) -> int:
        """How many texts have all their answers."""
        return self.answered - self.waiting
