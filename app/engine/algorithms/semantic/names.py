"""Reads what categories are called and how they are described, as a first idea of their texts."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np

from ...arrays import Floats, unit_rows
from ...encoders import Encode
from ...encoders.quantisation import dequantise
from ...text.passages import Passages
from .space import Space

# A bare name looks to an encoder like a very short text. In a frame, it looks like a subject.
_FRAMES = ("{}", "{}", "This is about {}.", "Category: {}")

_NAME_SHARE = 0.5  # beside 1 for a description, which someone wrote in order to be understood
# Of each text that is typical of a theme, beside 1 for its name and description. From 0.2 to 0.6, accepted
# themes were reproduced about equally well on seven piles.
_TYPICAL_SHARE = 0.4
_PASSAGES_OF_TYPICAL = 30

_CASE_CHANGE = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
_SEPARATORS = re.compile(r"(?:[_/|>\\]|(?<=\w)[.:-]+(?=\w)|\s)+")
_LETTERS = re.compile(r"[^\W\d_]+")
_STOCK_WORDS = {"cat", "category", "class", "cluster", "code", "group", "label", "topic", "type"}
# Names for whatever fits no other category, in the languages that most people name categories in.
_THE_REST = re.compile(
    r"(all |any )?others?|misc\.?|miscellaneous|the rest|(any|every|some)thing else"
    r"|\(none\)|none of (these|the above)|sonstiges?|andere[ns]?|autres?|divers|otr[oa]s?|outr[oa]s?|altr[oi]"
    r"|overige?|inne|другое|прочее|其他|その他"
)
_NEGATED = re.compile(r"(?:not? |non ?)(.+)")


def readable_name(name: str) -> str:
    """`card_arrival` and `Billing/Refunds` as words. A code such as `A1` or `LABEL_0` gives ""."""
    spaced = _SEPARATORS.sub(" ", _CASE_CHANGE.sub(" ", name)).strip()
    words = [word for word in _LETTERS.findall(spaced.lower()) if len(word) > 1 or not word.isascii()]
    if len(words) == 1 and words[0] != spaced.lower():  # a word with a number
        is_code = words[0] in _STOCK_WORDS or (len(words[0]) <= 3 and words[0].isascii())
        return "" if is_code else spaced.lower()
    return spaced.lower() if words else ""


def mean_the_rest(names: Sequence[str]) -> list[bool]:
    """`Other` is no subject. Nor is `not spam` beside only `spam`, which an encoder finds much alike.

    Among more categories, a name such as `no delivery` is a subject of its own.
    """
    readable = list(map(readable_name, names))
    denials = [_NEGATED.fullmatch(name) if len(names) == 2 else None for name in readable]
    return [
        bool(_THE_REST.fullmatch(name) or (denial and denial[1] in readable))
        for name, denial in zip(readable, denials, strict=True)
    ]


def name_phrases(names: Iterable[str], descriptions: Iterable[str]) -> list[tuple[int, str, float]]:
    """The texts that stand for the categories, each with its category's number and its weight."""
    names = list(names)
    subjects = [
        "" if is_rest else readable_name(name)
        for name, is_rest in zip(names, mean_the_rest(names), strict=True)
    ]
    return [
        (category, frame.format(phrase), share)
        for category, (subject, description) in enumerate(zip(subjects, descriptions, strict=True))
        for phrase, share in ((subject, _NAME_SHARE), (description.strip(), 1))
        for frame in _FRAMES
        if phrase
    ]


def embed_names(names: Sequence[str], descriptions: Sequence[str], space: Space, encode: Encode) -> Floats:
    """(categories, dimensions) unit vectors, or zeros for a code with no description."""
    phrases = name_phrases(names, descriptions)
    embeddings = dequantise(space.embed([text for _, text, _ in phrases], encode)[:, 0])
    sums = np.zeros((len(names), embeddings.shape[1]), np.float32)
    for (category, _, share), embedding in zip(phrases, embeddings, strict=True):
        sums[category] += share * embedding
    return unit_rows(sums)


def with_typical_texts(
    names: Floats, typical: Sequence[Sequence[str]], space: Space, encode: Encode
) -> Floats:
    """Moves each category's vector towards its typical texts, which say more than a theme's few words."""
    texts = [text for own in typical for text in own]
    if not texts:
        return names
    sums, owners = names.copy(), np.arange(len(typical)).repeat([len(own) for own in typical])
    np.add.at(sums, owners, _TYPICAL_SHARE * dequantise(space.embed(texts, encode)[:, 0]))
    return unit_rows(sums)


def typical_passages(
    names: Floats, typical: Sequence[Sequence[str]], space: Space, encode: Encode
) -> list[list[str]]:
    """Of each typical text, the passage that is nearest to its category's name, if that says anything."""
    chosen = []
    for name, texts in zip(names, typical, strict=True):
        passages = Passages.of(texts if name.any() else [], _PASSAGES_OF_TYPICAL)
        nearness = dequantise(space.embed(passages.texts, encode)[:, 0]) @ name
        best = [
            first + int(nearness[first:last].argmax()) for first, last in pairwise(passages.starts.tolist())
        ]
        chosen.append([passages.texts[place] for place in best] or list(texts))
    return chosen
