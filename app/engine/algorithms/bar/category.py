"""Learns one category's acceptance test, and picks whatever the settings leave open."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ....records.settings import Settings
from ...arrays import Flags, Floats, Ints
from ...rows import Rows
from .rule import TIE, Source, mutual_information, surprise_limit

if TYPE_CHECKING:
    from scipy.sparse import csc_array

# Each category tries every pair of these. Finer steps would cost time, and pick more by chance.
_VOCABULARY_SIZES = (1000, 300, 100, 50, 20, 10, 5, 3, 2, 1)  # keywords; ties go to the first
_MARGINS = np.array([0, 1, 2, 3, 4, 6, 8, 11, 16, 23, 32, 45, 64])  # bits
_STRICT_ALPHA = 0.9  # α of the published test, unless the settings give one
# Even at α = 1 the threshold rejects one in L + 1 of a category's new documents: too many for a small L.
_FEWEST_FOR_THRESHOLD = 20
_NO_LIMIT = 1e5  # bits; beyond any surprise, yet finite
_TRIALS = 5  # held-out parts; each learns every category once more
_FEWEST_FOR_TRIALS = 50  # documents in all; fewer would pick by chance
_SEEN_WEIGHT = 0.2  # of the F1 on learnt documents, beside that on held-out ones
_UNSEEN_DOCUMENTS = 0.1  # ε, in documents: how often a keyword is taken to occur where it never did

# Three sums over the keywords that a document has decide whether a category accepts it.
ROOM = 0  # bits by which its surprise stays under the category's limit: the published test
LEAD = 1  # bits by which the category explains it better than all other documents do, less a margin
SUPPORT = 2  # keywords that speak for the category
SUMS = 3


class Test(NamedTuple):
    keywords: Ints
    terms: Floats  # (keywords, SUMS) what each adds to the sums
    start: Floats  # (SUMS,) the sums of a document with no keyword


class _Trial(NamedTuple):
    """Documents to learn from, and documents to try the result on."""

    learnt: Flags
    tried: Ints
    tried_tokens: "csc_array"  # (tried, tokens) ones
    frequencies: Ints  # (tokens,) how many learnt documents have each
    commonest: Ints


class _Options(NamedTuple):
    """A category's tests, one for each size of vocabulary."""

    keywords: Ints  # most informative first
    terms: Floats  # (keywords, sizes, SUMS), zero past each size
    starts: Floats  # (sizes, SUMS)


class Learner:
    def __init__(self, tokens: Rows, folds: Ints, settings: Settings) -> None:
        """`tokens` is (documents, tokens) ones."""
        self._settings = settings
        self._sizes = np.array([settings.vocabulary_size] if settings.vocabulary_size else _VOCABULARY_SIZES)
        self._margins = np.array([-np.inf]) if settings.strict else _MARGINS
        self._tokens = tokens
        everything = np.ones(tokens.height, bool)
        self._whole = self._trial(everything, everything)
        usable = np.unique(folds[folds >= 0]) if tokens.height >= _FEWEST_FOR_TRIALS else folds[:0]
        held = [np.isin(folds, usable[first::_TRIALS]) for first in range(_TRIALS)]
        self._trials = [self._trial(~rows, rows) for rows in held if rows.any()]

    def learn(self, members: Flags) -> Test:
        """The test with the best F1 on held-out documents. `members` marks the category's documents."""
        if not members.any():  # all its documents are held out
            return Test(np.empty(0, np.intp), np.empty((0, SUMS)), np.array([-_MARGINS[-1], 0.0, 0.0]))
        options = self._options(members, self._whole)
        held_out = np.zeros((3, len(self._sizes), len(self._margins)))
        for trial in self._trials:
            if (members & trial.learnt).any():
                held_out += self._outcomes(self._options(members, trial), members, trial)
        # Where few documents can be held out, how a test treats the learnt ones settles it.
        merits = _f1(held_out) + _SEEN_WEIGHT * _f1(self._outcomes(options, members, self._whole))
        size, margin = np.unravel_index(merits.argmax(), merits.shape)
        start = options.starts[size].copy()
        start[LEAD] -= _MARGINS[margin]
        return Test(options.keywords[: self._sizes[size]], options.terms[: self._sizes[size], size], start)

    def _trial(self, learnt: Flags, tried: Flags) -> _Trial:
        frequencies = self._tokens.take(learnt.nonzero()[0]).column_counts()
        commonest = (-frequencies).argsort(kind="stable")[: self._sizes.max()]
        rows = tried.nonzero()[0]
        return _Trial(learnt, rows, self._tokens.take(rows).to_scipy().tocsc(), frequencies, commonest)

    def _options(self, members: Flags, trial: _Trial) -> _Options:
        own = self._tokens.take((members & trial.learnt).nonzero()[0])
        others = int(trial.learnt.sum()) - own.height
        having = own.column_counts()
        # Of the tokens that the category lacks, the commonest say the most.
        candidates = np.union1d(having.nonzero()[0], trial.commonest[trial.frequencies[trial.commonest] > 0])
        inside, outside = having[candidates], trial.frequencies[candidates] - having[candidates]
        best = (-mutual_information(inside, outside, own.height, others)).argsort(kind="stable")
        best = best[: self._sizes.max()]

        category, rest = self._source(inside[best], own.height), self._source(outside[best], others)
        room = category.absent - category.present
        lead = room - (rest.absent - rest.present)
        support = (lead > TIE) & (inside[best] > 0)  # ε alone can make an unseen keyword lead
        within = np.arange(len(best))[:, None] < self._sizes  # (keywords, sizes)
        terms = np.stack([room, lead, support], axis=1)[:, None, :] * within[:, :, None]

        keywords = candidates[best]
        blank = category.absent @ within  # the surprise of a document with no keyword
        surprises = blank - own.to_scipy()[:, keywords] @ terms[:, :, ROOM]  # (own documents, sizes)
        limits = np.array([self._limit(column) for column in surprises.T])
        starts = np.stack([limits - blank, rest.absent @ within - blank, np.zeros_like(blank)], axis=1)
        return _Options(keywords, terms, starts)

    def _source(self, having: Ints, documents: int) -> Source:
        epsilon = self._settings.epsilon
        return Source.of(
            having / max(documents, 1), _UNSEEN_DOCUMENTS / (documents + 1) if epsilon is None else epsilon
        )

    def _limit(self, surprises: Floats) -> float:
        if self._settings.alpha or self._settings.strict:
            return surprise_limit(surprises, self._settings.alpha or _STRICT_ALPHA)
        return surprise_limit(surprises, 1) if len(surprises) >= _FEWEST_FOR_THRESHOLD else _NO_LIMIT

    def _outcomes(self, options: _Options, members: Flags, trial: _Trial) -> Floats:
        """(3, sizes, margins) documents rightly accepted, accepted, and in the category."""
        terms = options.terms.reshape(len(options.keywords), options.starts.size)
        sums = (trial.tried_tokens[:, options.keywords] @ terms).reshape(-1, *options.starts.shape)
        sums += options.starts
        rows, sizes = (clearance(sums, self._settings.strict) >= 0).nonzero()
        passes = sums[rows, sizes, LEAD, None] >= self._margins  # (accepted, margins)
        of_size = (sizes == np.arange(len(self._sizes))[:, None]).astype(np.float32)
        is_member = members[trial.tried]
        right, accepted = (of_size * is_member[rows]) @ passes, of_size @ passes
        return np.stack(np.broadcast_arrays(right, accepted, is_member.sum()))


def clearance(sums: Floats, strict: bool) -> Floats:
    """From (…, SUMS) sums, the bits by which a document passes; below 0, by which it fails."""
    room, lead, support = sums[..., ROOM], sums[..., LEAD], sums[..., SUPPORT]
    if strict:
        return room
    lead = np.where(support > 0, lead, np.minimum(lead, 0) - 1)
    return np.where(room >= 0, lead, np.minimum(lead, room))


def _f1(outcomes: Floats) -> Floats:
    right, accepted, members = outcomes
    f1: Floats = 2 * right / np.maximum(accepted + members, 1)
    return f1
