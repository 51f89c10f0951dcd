"""How a `semantic` model answers: by the words where they leave no doubt, and else by words and meaning."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct

from ...arrays import Flags, Floats, Ints, log_sum_exp
from ...decisions.calibration import Calibration, blend_scores
from ...decisions.unrecognised import is_only_emoji, is_wordless
from ...decisions.verdicts import Encoded, Predictions, Refusal
from ...encoders import Encode
from ...encoders.quantisation import dequantise
from ...parallel import single_threaded_blas
from ...rows import Rows
from ...text.languages import is_foreign, is_latin
from ..linear import Linear
from ..protocol import Batch, Predictor
from ..scorers import Calibrated
from .heads import LinearHead, NearestNeighbours, score_all
from .passage_model import PassageModel
from .space import Space

_BARRED_BY = 5  # below the lowest other score, which leaves a likelihood of under 1%


class Blend(Struct, frozen=True):
    """Weights for the scores of the words, of each linear head, and of the nearest neighbours."""

    fitted: list[float]  # on held-out examples
    # A category with few examples or none is scored by weights that lean on its name and the pile.
    prior: list[float] | None = None
    trust: Floats | None = None  # (categories,) the share of the fitted weights
    barred: Flags | None = None  # (categories,) nothing at all is known of these

    def apply(self, parts: Sequence[Floats]) -> Floats:
        scores = blend_scores(self.fitted, parts)
        if self.prior is not None and self.trust is not None:
            by_prior = blend_scores(self.prior, parts)
            # Both are levelled, so that they give the trusted categories together the same likelihood.
            trusted = np.log(self.trust + 1e-20)
            scores -= log_sum_exp(scores + trusted) - log_sum_exp(by_prior + trusted)
            scores = self.trust * scores + (1 - self.trust) * by_prior
        if self.barred is not None:
            scores[:, self.barred] = scores.min(axis=1, keepdims=True) - _BARRED_BY
        return scores


class Gibberish(Struct, frozen=True):
    """Tells a text with no known word from one with no meaning."""

    direction: Floats  # (dimensions,) where the encoder puts strings of random letters
    margin: float  # by which a text must be nearer to the examples than to that,
    least_similarity: float = -1.0  # and how near it must be in any case

    def spares(self, encoded: Encoded) -> Flags:
        needed = dequantise(encoded.vectors) @ self.direction + self.margin
        return np.maximum(encoded.nearest, encoded.named) >= np.maximum(needed, self.least_similarity)


class Semantic(Predictor, frozen=True, kw_only=True):
    words: Calibrated[Linear]
    space: Space
    heads: list[LinearHead]
    neighbours: NearestNeighbours
    blend: Blend
    calibration: Calibration
    settled_from: float | None  # a text that the words make this clear is not encoded
    gibberish: Gibberish
    latin_only: bool  # the encoder reads no other script
    english_only: bool = False  # and neither it nor the examples know another language
    names: Floats | None = None  # (categories, dimensions)
    knows_emoji: bool = False  # some examples have emoji and no letters
    passages: PassageModel | None = None  # with several categories a text

    @property
    def encoder(self) -> str:
        return self.space.encoder

    @property
    def reads_passages(self) -> bool:
        return self.passages is not None

    @property
    def encodes_passages(self) -> bool:
        return self.reads_passages or self.space.salience is not None

    @single_threaded_blas()
    def predict(self, batch: Batch, encode: Encode) -> Predictions:
        word_scores = self.words.scores(batch.counts)
        by_words = self.words.predictions_of(word_scores, batch.refusals.copy())
        settled = self._settles(by_words.likelihoods, batch.texts, batch.familiar & (batch.refusals == 0))
        rows = np.flatnonzero(~settled & (batch.refusals != Refusal.EMPTY))
        # Asked even for no texts, so that a missing encoder fails every request alike.
        embeddings = self.space.embed([batch.texts[row] for row in rows.tolist()], encode)
        parts = [word_scores[rows], *score_all(self.heads, self.neighbours, embeddings)]
        predictions = self.join(by_words, rows, parts, embeddings)
        if self.passages:
            texts, of_whole = [batch.texts[row] for row in rows.tolist()], predictions.likelihoods[rows]
            predictions = self.passages.read(texts, embeddings, of_whole, encode).applied_to(predictions)
        return predictions._replace(refusals=self._refusals(batch, predictions), settled=settled)

    def settle(self, predictions: Predictions, texts: Sequence[str], familiar: Flags) -> Predictions:
        assert predictions.by_words is not None
        settled = self._settles(predictions.by_words, texts, familiar)
        likelihoods = np.where(settled[:, None], predictions.by_words, predictions.likelihoods)
        return predictions._replace(likelihoods=likelihoods, settled=settled)

    def _settles(self, by_words: Floats, texts: Sequence[str], familiar: Flags) -> Flags:
        """The texts that are answered without the encoder. To an encoder, all emoji may look alike."""
        settled = np.array([self.knows_emoji and is_only_emoji(text) for text in texts], bool)
        if self.settled_from is not None:
            settled |= familiar & (clarity(by_words) >= self.settled_from)
        return settled

    def join(
        self, by_words: Predictions, rows: Ints, parts: Sequence[Floats], embeddings: Ints
    ) -> Predictions:
        """The words' predictions, with those of the open `rows` replaced by the blend's."""
        scores, vectors = self.blend.apply(parts), embeddings[:, 0]
        likelihoods, fit = by_words.likelihoods.copy(), by_words.fit.copy()
        likelihoods[rows], fit[rows] = self.calibration.apply(scores), scores.max(axis=1)
        nearest = parts[-1].max(axis=1)
        named = np.zeros_like(nearest)
        if self.names is not None:
            named = (dequantise(vectors).astype(np.float64) @ self.names.T).max(axis=1).astype(np.float32)
        encoded = Encoded(rows, vectors, nearest, named)
        return Predictions(
            likelihoods, fit, by_words.refusals, encoded=encoded, by_words=by_words.likelihoods
        )

    def _refusals(self, batch: Batch, predictions: Predictions) -> Ints:
        """The encoder may know a text whose words are all new, but not one in a language that it lacks."""
        refusals, encoded = predictions.refusals.copy(), predictions.encoded
        assert encoded is not None
        for row in encoded.rows[self.gibberish.spares(encoded) & (refusals[encoded.rows] > 0)].tolist():
            text = batch.texts[row]
            if not is_wordless(text) and (is_latin(text) or not self.latin_only):
                refusals[row] = Refusal.NOT_REFUSED
        if self.english_only:
            strange = encoded.rows[~batch.familiar[encoded.rows]].tolist()
            refusals[[row for row in strange if is_foreign(batch.texts[row])]] = Refusal.UNRECOGNISED
        return refusals

    def word_likelihoods(self, counts: Rows) -> Floats:
        return self.words.word_likelihoods(counts)

    def contributions(self, counts: Rows, category: int) -> Floats:
        return self.words.contributions(counts, category)

    def passage_leads(self, passages: Sequence[str], encode: Encode) -> Floats:
        assert self.passages is not None
        return self.passages.head.scores(self.space.embed(passages, encode))

    def similarities(self, text: str, encode: Encode) -> Floats:
        similarities: Floats = self.neighbours.similarities(self.space.embed([text], encode))[0]
        return similarities


def clarity(likelihoods: Floats) -> Floats:
    """For each document, 0 if there is no doubt about any category, and lower the more there is."""
    doubt: Floats = np.minimum(likelihoods, 1 - likelihoods).sum(axis=1)
    doubt += 4 * np.maximum(0.5 - likelihoods.max(axis=1), 0)  # no category at all is likely
    return -doubt
