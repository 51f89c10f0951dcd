"""A classifier's settings, each declared once with its default, bounds and help."""

import re
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import force_setattr

from .limits import NAME_CHARACTERS

CLASSIFIER_ID = re.compile(r"[A-Za-z0-9_-]{1,64}")

Algorithm = Literal["auto", "linear", "semantic", "sortdc", "bar"]
EncoderName = Literal["minilm", "e5", "multilingual"]

# Snowball's names.
Language = Literal[
    "arabic", "armenian", "basque", "catalan", "czech", "danish", "dutch", "dutch_porter", "english",
    "esperanto", "estonian", "finnish", "french", "german", "greek", "hindi", "hungarian", "indonesian",
    "irish", "italian", "lithuanian", "nepali", "norwegian", "persian", "polish", "porter", "portuguese",
    "romanian", "russian", "serbian", "sesotho", "spanish", "swedish", "tamil", "turkish", "yiddish",
]  # fmt: skip

Size = Annotated[int, Meta(ge=1, le=8)]
Sizes = Size | Annotated[tuple[Size, ...], Meta(max_length=8)]
Words = Annotated[tuple[Annotated[str, Meta(max_length=200)], ...], Meta(max_length=10_000)]


class Settings(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """Null leaves a choice to the algorithm, which makes it from the documents."""

    name: Annotated[str, Meta(max_length=NAME_CHARACTERS, description="The name that pages show.")] = ""
    locked: Annotated[bool, Meta(description="Refuse categories that are not on the list yet.")] = False

    algorithm: Annotated[Algorithm, Meta(description="How the classifier learns.")] = "auto"
    encoder: Annotated[EncoderName | None, Meta(description="The sentence encoder that reads meaning.")] = (
        None
    )
    multi_label: Annotated[bool | None, Meta(description="A document may have several categories.")] = None
    tone: Annotated[bool, Meta(description="Give a tone to each text and to each of its categories.")] = False
    target_precision: Annotated[
        float, Meta(ge=0.5, le=0.999, description="How often a sure answer must be right.")
    ] = 0.95

    lang: Annotated[Language | None, Meta(description="The language of the stemmer.")] = None
    stemming: Annotated[bool | None, Meta(description="Reduce words to their stems.")] = None
    words: Annotated[bool, Meta(description="Learn from single words.")] = True
    words_min_length: Annotated[
        Annotated[int, Meta(ge=0, le=100)] | None, Meta(description="Ignore words shorter than this.")
    ] = None
    tokens_max_length: Annotated[int, Meta(ge=1, le=1000, description="Cut longer tokens to this.")] = 50
    ngrams_words: Annotated[Sizes | None, Meta(description="Lengths of word runs to learn from.")] = None
    ngrams_chars: Annotated[Sizes | None, Meta(description="Lengths of letter runs to learn from.")] = None
    stopwords: Annotated[Words | None, Meta(description="Words to ignore.")] = None

    strict: Annotated[bool, Meta(description="BAR: use the rule exactly as published.")] = False
    alpha: Annotated[
        Annotated[float, Meta(gt=0, le=1)] | None,
        Meta(description="BAR: the share of a category's own pairs of documents within its threshold."),
    ] = None
    epsilon: Annotated[
        Annotated[float, Meta(ge=0, lt=0.5)] | None,
        Meta(description="BAR: how far a keyword's frequency is kept from 0 and 1."),
    ] = None
    vocabulary_size: Annotated[
        Annotated[int, Meta(ge=1, le=10_000)] | None, Meta(description="BAR: keywords for each category.")
    ] = None

    def __post_init__(self) -> None:
        # A name that shows nothing would leave nothing to click on. Without one, pages show the id.
        if not any(each.isprintable() and not each.isspace() for each in self.name):
            force_setattr(self, "name", "")

    @property
    def reads_meaning(self) -> bool:
        """Whether it also learns from names, descriptions and uncategorised documents."""
        return self.algorithm in ("auto", "semantic")

    @property
    def never_lags(self) -> bool:
        """Whether every answer waits for every change, as SortDC's clients expect."""
        return self.algorithm == "sortdc"


# Changing any other setting retrains.
UNLEARNT_SETTINGS = frozenset({"name", "locked"})


def least_sure_likelihood(target: float) -> float:
    """However right sure answers are on average, none may be wrong more than twice as often as allowed."""
    return max(round(1 - 2 * (1 - target), 9), 0.5)
