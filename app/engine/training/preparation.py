"""Prepares a training set for learning: one fixed order, tokens, labels and folds."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import xxhash

from ...records.settings import Settings
from ..algorithms.protocol import Algorithm
from ..arrays import Ints
from ..diagnostics.top_terms import top_terms
from ..examples import Examples, TrainingSet
from ..fitting.dataset import Dataset
from ..fitting.folds import assign_folds
from ..text.languages import is_english
from ..text.mail import Quotes
from ..text.sampling import first_by_hash
from ..text.statistics import choose_tokenizer, measure_texts
from ..text.tokens import Found
from ..text.vocabulary import learn_vocabulary
from .pile import sample_pile
from .quotes import choose_quotes

_PILE_SAMPLE = 500  # texts; they place its lowest fiftieth well enough
_MOST_NONES = 5_000  # examples of "none" that a model keeps; each is compared with every text


class Prepared(NamedTuple):
    dataset: Dataset
    origins: Ints  # for each of its rows, the row in the examples as they were given
    sampled: Ints  # its rows that come from spot checks
    nones: Examples  # those of "none of the categories"
    found: Found  # the tokens of its texts
    top_terms: dict[str, list[str]]
    quotes: Quotes
    pile_sample: Sequence[str]  # also of a pile that it does not learn from


def prepare(given: TrainingSet, settings: Settings, algorithm: Algorithm) -> Prepared:
    order = _fixed_order(given.examples)
    origins = [row for row in order if given.examples.categories[row]]
    examples = given.examples.take(origins)
    categories = sorted({*given.descriptions, *(name for names in examples.categories for name in names)})
    labels = examples.labels(categories)
    several = bool(labels.lengths.max(initial=0) > 1)
    pile: Sequence[str] = sample_pile(given.pile, labels) if settings.reads_meaning else []

    quotes = choose_quotes(examples, labels) if algorithm.drops_quotes else Quotes.READ
    texts, pile = quotes.readable(examples.texts), quotes.readable(pile)
    tokenizer = choose_tokenizer(algorithm.tokenizer, settings, measure_texts(texts))
    words = tokenizer.split(texts)
    vocabulary, counts, found = learn_vocabulary(tokenizer, words, examples.tokens)
    terms = top_terms(counts, labels, words, found.stem_columns, vocabulary.kinds)

    wanted = algorithm.select_tokens(counts, vocabulary, len(categories)) if algorithm.select_tokens else None
    if wanted is not None and not wanted.all():
        counts, vocabulary = counts.keep_columns(wanted), vocabulary.keep(wanted)
        found = found.keep_columns(wanted)

    multi_label = several if settings.multi_label is None else settings.multi_label
    sampled = np.flatnonzero(examples.sampled or [])
    descriptions = [given.descriptions.get(name, "") for name in categories]
    dataset = Dataset(
        texts=texts,
        counts=counts,
        labels=labels,
        folds=assign_folds(words, labels, sampled, multi_label),
        categories=categories,
        descriptions=descriptions,
        pile=pile,
        typical=given.typical,
        vocabulary=vocabulary,
        multi_label=multi_label,
        english=is_english([*texts, *given.pile] or [*categories, *filter(None, descriptions)]),
        settings=settings,
        repeats=np.array(examples.repeats, np.float32) if examples.repeats else None,
        fields=examples.fields,
        unconsidered=examples.unknowns(categories),
    )
    nones = given.examples.take([row for row in order if not given.examples.categories[row]][:_MOST_NONES])
    return Prepared(
        dataset,
        np.array(origins, np.intp),
        sampled,
        nones,
        found._replace(layers=[]),
        dict(zip(categories, terms, strict=True)),
        quotes,
        pile[:_PILE_SAMPLE] or quotes.readable(first_by_hash(given.pile, _PILE_SAMPLE)),
    )


def _fixed_order(examples: Examples) -> list[int]:
    """A shuffle that depends only on what the examples hold, so that their order changes nothing."""
    ready = examples.tokens or [None] * len(examples.texts)
    keys = [
        xxhash.xxh3_64_intdigest(
            "\0".join([text, *sorted(names), repr(tokens and sorted(tokens.items()))]).encode(
                errors="replace"
            )
        )
        for text, names, tokens in zip(examples.texts, examples.categories, ready, strict=True)
    ]
    for row, fields in enumerate(examples.fields or ()):
        keys[row] ^= xxhash.xxh3_64_intdigest(repr(sorted((fields or {}).items())).encode())
    order: list[int] = np.array(keys, np.uint64).argsort(kind="stable").tolist()
    return order
