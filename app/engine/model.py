"""A trained classifier: texts in, results out."""

from collections.abc import Iterator, Sequence
from functools import cached_property, partial

import numpy as np
from msgspec import Struct

from ..records.results import Evidence, Ranked, Reason, Result
from .algorithms import Scorer
from .algorithms.semantic.scorer import Meaning, rounded
from .arrays import Floats, Ints, batches, in_parallel
from .decisions.calibration import Calibration
from .decisions.unrecognised import find_refusals
from .decisions.verdicts import Answers, Opinions, Thresholds
from .encoders import Encode
from .evidence import can_probe, list_evidence, probed_weights, token_weights
from .examples import ReadyTokens
from .packing import size_in_memory
from .text.vocabulary import Vocabulary

_BATCH_CHARACTERS = 24_000_000
_BATCH_SCORES = 8_000_000
_REASONS: tuple[Reason | None, ...] = (None, "empty", "unrecognised", "no_match")  # by `Refusal`


class Background(Struct, frozen=True, kw_only=True):
    """What training found out, and a report on a test file repeats."""

    choice: str
    language: str | None
    telling_words: list[list[str]]  # for each category


class Model(Struct, frozen=True, kw_only=True, dict=True):
    algorithm: str
    categories: list[str]
    multi_label: bool
    wordless: bool  # some of its examples have no words
    vocabulary: Vocabulary
    scorer: Scorer
    calibration: Calibration  # of the scorer
    meaning: Meaning | None
    thresholds: Thresholds
    target_precision: float
    targets: list[float]  # rising, with `target_precision` among them
    sure_from: Floats  # (targets, categories)
    background: Background

    @property
    def encoder(self) -> str | None:
        """The name of the encoder that this model needs, if any."""
        return "minilm" if self.meaning else None

    @cached_property
    def nbytes(self) -> int:
        unpacked_vectors = 4 * self.meaning.reading.examples.size if self.meaning else 0
        return size_in_memory(self) + unpacked_vectors

    def classify(
        self, texts: Sequence[str], encode: Encode, *, tokens: ReadyTokens = None, top: int | None = 5
    ) -> list[Result]:
        """One result for each text, ranking its `top` categories: all for 0, and those given for None."""
        answered = self.answer(texts, encode, tokens, 1 if top is None else top or len(self.categories))
        return [result for answers in answered for result in self._results(answers, top is None)]

    def explain(self, text: str, category: str, encode: Encode) -> list[Evidence]:
        """The words that speak most for and against this category, strongest support first."""
        number, tokenizer = self.categories.index(category), self.vocabulary.tokenizer
        found, spans = self.vocabulary.find(tokenizer.split([text])), tokenizer.spelling.spans(text)
        if self.meaning and can_probe(found):
            weights = probed_weights(text, found, spans, partial(self._odds, self.meaning, number, encode))
        else:
            counts = self.vocabulary.count(found)
            weights = token_weights(found, counts, self.scorer, number) * self.calibration.sharpness
        return list_evidence(text, found, spans, weights)

    def _odds(self, meaning: Meaning, category: int, encode: Encode, texts: list[str]) -> Floats:
        """The logarithm of the category's odds for each text, with none settled by its words alone."""
        word_scores, _ = self._read(texts, None)
        scores, _ = meaning.scores(word_scores, rounded(encode("minilm", texts)[:, 0]))
        likelihoods = meaning.calibration.apply(scores.astype(np.float64))[:, category].clip(1e-15, 1 - 1e-15)
        odds: Floats = np.log(likelihoods / (1 - likelihoods))
        return odds

    def answer(self, texts: Sequence[str], encode: Encode, ready: ReadyTokens, top: int) -> Iterator[Answers]:
        """The answers as arrays, a batch of bounded size at a time."""
        per_text = len(self.categories) * _BATCH_CHARACTERS // _BATCH_SCORES
        sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + per_text
        for rows in batches(sizes, _BATCH_CHARACTERS) if texts else []:
            yield self._answer_batch(texts[rows], encode, ready[rows] if ready else None, top)

    def _answer_batch(self, texts: Sequence[str], encode: Encode, ready: ReadyTokens, top: int) -> Answers:
        scores, refusals = self._read(texts, ready)
        opinions = form_opinions(self.scorer, self.calibration, scores)
        if self.meaning:
            opinions, refusals = self.meaning.reconsider(texts, scores, opinions, refusals, encode)
        return self.thresholds.answer(opinions, refusals, top)

    def _read(self, texts: Sequence[str], ready: ReadyTokens) -> tuple[Floats, Ints]:
        """The scorer's scores, and which texts are empty or unrecognised."""
        found = self.vocabulary.find(self.vocabulary.tokenizer.split(texts))

        def score(rows: slice) -> tuple[Floats, Ints]:
            part, given = found.part(rows), ready[rows] if ready else None
            counts = self.vocabulary.count(part, given)
            refusals = find_refusals(texts[rows], given, self.vocabulary, part, counts, self.wordless)
            return self.scorer.scores(counts), refusals

        scores, refusals = zip(*in_parallel(score, found.chunks()), strict=True)
        return np.concatenate(scores), np.concatenate(refusals)

    def _results(self, answers: Answers, only_given: bool) -> list[Result]:
        names, given = self.categories, answers.given
        best_first = np.lexsort((-given.values, given.owners))
        chosen = [names[category] for category in given.columns[best_first].tolist()]
        starts = given.starts.tolist()
        if only_given:
            ranked_names, likelihoods, cuts = chosen, given.values[best_first], starts
        else:
            ranked_names = list(map(names.__getitem__, answers.ranking.ravel().tolist()))
            likelihoods = answers.likelihoods.ravel()
            cuts = range(0, len(likelihoods) + 1, answers.ranking.shape[1])
        ranked = list(map(Ranked, ranked_names, likelihoods.astype(float).round(9).tolist()))
        sure = answers.sure(self.sure_from[self.targets.index(self.target_precision)]).tolist()
        return [
            Result(
                "none" if refusal else "sure" if sure[row] else "unsure",
                chosen[starts[row] : starts[row + 1]],
                _REASONS[refusal],
                ranked[cuts[row] : cuts[row + 1]],
            )
            for row, refusal in enumerate(answers.refusals.tolist())
        ]


def form_opinions(scorer: Scorer, calibration: Calibration, scores: Floats) -> Opinions:
    return Opinions(
        calibration.apply(scores), scores.max(axis=1), scorer.likelihoods(scores), scorer.accepted(scores)
    )
