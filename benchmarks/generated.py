"""Makes up labelled texts: common words on a Zipf curve, mixed with a few of each category's own."""

import random
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from .jsonl import Row

_VOCABULARY = 30_000
_OWN_WORDS = 30
_OWN_SHARE = 0.15


class Script(NamedTuple):
    commonest: str  # real words, by which the language is recognised
    syllables: list[str]
    longest: int  # syllables a word
    space: str


SCRIPTS = {
    "English": Script(
        "the of and to a in is that it for was on with as I you this have not but",
        [consonant + vowel for consonant in "bcdfghlmnprstvw" for vowel in "aeiou"],
        4,
        " ",
    ),
    "Russian": Script(
        "и в не на я что он с как а то это по но она к у из за от",
        [consonant + vowel for consonant in "бвгдзклмнпрстхч" for vowel in "аеиоуы"],
        4,
        " ",
    ),
    "Chinese": Script("的 ， 。 是 在 了 不 和 有 我", [chr(0x4E00 + code) for code in range(3000)], 2, ""),
}


class Shape(NamedTuple):
    documents: int = 2_000
    words: int = 40  # a text
    categories: int = 10
    language: str = "English"


def generate(shape: Shape, seed: int = 0) -> list[Row]:
    """Every seed gives other texts on the same categories."""
    chance, vocabulary = random.Random(seed), _vocabulary(shape.language)
    frequencies = list(accumulate(1 / rank for rank in range(1, len(vocabulary) + 1)))
    # Drawing evenly from one large Zipf sample is several times quicker than weighting every draw.
    common = chance.choices(vocabulary, cum_weights=frequencies, k=min(shape.documents * shape.words, 10**6))
    own = [
        random.Random(category).sample(vocabulary[500:], _OWN_WORDS) for category in range(shape.categories)
    ]
    rows = []
    for number in range(shape.documents):
        category, words = number % shape.categories, chance.choices(common, k=shape.words)
        for place in chance.sample(range(shape.words), round(shape.words * _OWN_SHARE)):
            words[place] = chance.choice(own[category])
        rows.append({"text": SCRIPTS[shape.language].space.join(words), "category": f"topic-{category}"})
    return rows


@cache
def _vocabulary(language: str) -> list[str]:
    script, chance = SCRIPTS[language], random.Random(language)
    made_up = (
        chance.choices(script.syllables, k=chance.randint(2, script.longest)) for _ in range(_VOCABULARY)
    )
    return script.commonest.split() + ["".join(syllables) for syllables in made_up]
