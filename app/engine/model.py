"""A trained classifier: texts in, results out."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise

import numpy as np
from msgspec import Struct

from ..records.fields import FieldRows, Fields
from ..records.results import Evidence, Mention, Ranked, Reason, Result
from .algorithms import find_algorithm
from .algorithms.protocol import Batch, Predictor
from .arrays import Flags, Floats, Ints, batches, logit
from .decisions.groups import GroupRule
from .decisions.unrecognised import find_refusals, refuse_non_answers
from .decisions.verdicts import Decisions, SureRule, decide
from .encoders import Encode
from .evidence import explain
from .examples import ReadyTokens
from .mentions import choose_mentions
from .packing import size_in_memory
from .parallel import in_parallel
from .rows import Rows
from .scope.model import Scope
from .stacking.stack import Stack
from .text.chunks import complete_counts, first_chunks
from .text.mail import Quotes
from .text.passages import Passages, passage_batches
from .text.tokens import Found
from .text.vocabulary import Vocabulary
from .tone.model import ToneModel
from .tone.reading import Reading

_BATCH_CHARACTERS, _BATCH_SCORES = 24_000_000, 8_000_000  # bound memory
# By `Refusal`.
_REASONS: tuple[Reason | None, ...] = (None, "empty", "unrecognised", "no_match", "non_answer")


class Findings(Struct, frozen=True, kw_only=True):
    """What training found out, and a report on a test file repeats."""

    choice: str
    language: str | None
    top_terms: list[list[str]]  # for each category
    never_sure: str | None = None  # why not, and what would change that


class Model(Struct, frozen=True, kw_only=True, dict=True):
    algorithm: str
    categories: list[str]
    multi_label: bool
    wordless: bool  # some of its examples have no words
    vocabulary: Vocabulary
    predictor: Predictor
    scope: Scope
    give_from: Floats | None  # (categories,) a further category is given from this likelihood; null for never
    target_precision: float
    sure_rules: list[SureRule]  # by rising target, with `target_precision` among them
    findings: Findings
    quotes: Quotes = Quotes.READ
    stack: Stack | None = None  # if its examples had fields, or repeated
    groups: GroupRule | None = None  # with one category a document, if any is in a group
    # The non-answers that it has been taught a category for. With null, it may have been taught any.
    real_answers: list[str] | None = None
    tone: ToneModel | None = None  # if the settings ask for tones

    @property
    def encoder(self) -> str | None:
        """The name of the encoder that this model needs, if any."""
        return self.tone.space.encoder if self.tone else self.predictor.encoder

    @property
    def encodes_passages(self) -> bool:
        return bool(self.tone) or self.predictor.encodes_passages

    @property
    def gives_several(self) -> bool:
        """Whether an answer can have more than one category."""
        return self.multi_label or find_algorithm(self.algorithm).accepts_several

    @property
    def sure_rule(self) -> SureRule:
        return next(rule for rule in self.sure_rules if rule.target_precision == self.target_precision)

    @cached_property
    def nbytes(self) -> int:
        return size_in_memory(self) * (3 if self.encoder else 1)  # embeddings are compared as floats

    def classify(
        self,
        texts: Sequence[str],
        encode: Encode,
        *,
        tokens: ReadyTokens = None,
        fields: FieldRows | None = None,
        top: int | None = 5,
    ) -> list[Result]:
        """One result for each text, ranking its `top` categories: all for 0, and those given for None."""
        ranked = 1 if top is None else top or len(self.categories)
        # Cutting texts into passages takes many times as long as answering them by their words.
        with_mentions = self.multi_label and self.encoder and (self.tone or top is not None)
        results: list[Result] = []
        for rows in passage_batches(texts) if with_mentions or self.tone else [slice(None)]:
            answered = self.answer(
                texts[rows], encode, tokens and tokens[rows], ranked, fields and fields[rows]
            )
            some = [result for answers in answered for result in self._results(answers, top is None)]
            if with_mentions:
                found = self.mentions(texts[rows], [result.categories for result in some], encode)
                for result, mentions in zip(some, found, strict=True):
                    result.mentions = mentions
            if self.tone:
                readings = self.readings(texts[rows], [result.mentions or () for result in some])
                self.tone.add_tones(readings, some, encode)
            results += some
        return results

    def mentions(
        self, texts: Sequence[str], categories: Sequence[Sequence[str]], encode: Encode
    ) -> list[list[Mention]]:
        """For each text, the passages that are about these of the model's categories."""
        columns = {name: column for column, name in enumerate(self.categories)}
        found: list[list[Mention]] = []
        for rows in passage_batches(texts):
            passages = Passages.of(self.quotes.readable(texts[rows]))
            leads = self._leads(passages.texts, encode)
            for names, (first, last) in zip(categories[rows], pairwise(passages.starts), strict=True):
                own = {name: leads[first:last, columns[name]] for name in names}
                found.append(choose_mentions(passages.spans[first:last], own))
        return found

    def readings(self, texts: Sequence[str], mentions: Iterable[Iterable[Mention]]) -> list[Reading]:
        """The parts of each text that bear on its tones."""
        return list(map(Reading.of, self.quotes.readable(texts), mentions))

    def answer(
        self,
        texts: Sequence[str],
        encode: Encode,
        ready: ReadyTokens,
        top: int,
        fields: FieldRows | None = None,
    ) -> Iterator[Decisions]:
        """The answers as arrays, a batch of bounded size at a time."""
        per_text = len(self.categories) * _BATCH_CHARACTERS // _BATCH_SCORES
        sizes = np.fromiter(map(len, texts), np.int64, len(texts)) + per_text
        for rows in batches(sizes, _BATCH_CHARACTERS) if texts else []:
            batch, found, word_familiarity = self._read(
                self.quotes.readable(texts[rows]), ready[rows] if ready else None
            )
            predictions = self.predictor.predict(batch, encode)
            if self.real_answers is not None:
                predictions = refuse_non_answers(predictions, batch.texts, self.real_answers)
            standing = self.scope.assess(predictions, found, word_familiarity)
            if self.stack:
                predictions, standing = self.stack.apply(
                    batch.texts, batch.counts, fields and fields[rows], predictions, standing
                )
            yield decide(
                predictions, standing, self.give_from, top, self.groups.group_of if self.groups else None
            )

    def explain(
        self, text: str, category: str, encode: Encode, fields: Fields | None = None
    ) -> list[Evidence]:
        """The words and fields that speak most for and against this category, strongest support first."""
        number, [text] = self.categories.index(category), self.quotes.readable([text])
        contributions = partial(self.predictor.contributions, category=number)
        evidence = explain(
            text,
            self.vocabulary,
            contributions,
            partial(self._odds, number, encode) if self.predictor.encoder else None,
        )
        if not self.stack or not fields:
            return evidence
        by_text = self.predictor.predict(self._read([text], None)[0], encode).likelihoods
        return sorted(
            evidence + self.stack.explain(text, fields, by_text, number),
            key=lambda each: -each.weight,
        )

    def _leads(self, passages: list[str], encode: Encode) -> Floats:
        """(passages, categories) by their meaning, or else by what their words add to an empty text."""
        if self.predictor.reads_passages:
            return self.predictor.passage_leads(passages, encode)
        odds = logit(self.predictor.word_likelihoods(self._read(["", *passages], None)[0].counts))
        gains = odds[1:] - odds[0]
        # Among few categories, a word may show its own mostly by speaking against the others.
        leads: Floats = gains - (gains.sum(axis=1, keepdims=True) - gains) / max(len(self.categories) - 1, 1)
        return leads

    def _odds(self, category: int, encode: Encode, texts: list[str]) -> Floats:
        """The logarithm of the category's odds for each text, with none settled by its words alone."""
        batch = self._read(texts, None)[0]._replace(familiar=np.zeros(len(texts), bool))
        likelihoods = self.predictor.predict(batch, encode).likelihoods.astype(np.float64)
        own = likelihoods[:, category]
        # Summing the others keeps the digits that 1 - own would lose.
        against = 1 - own if self.multi_label else np.delete(likelihoods, category, axis=1).sum(axis=1)
        odds: Floats = np.log((own + 1e-30) / (against + (1e-7 if self.multi_label else 1e-30)))
        return odds

    def _read(self, texts: Sequence[str], ready: ReadyTokens) -> tuple[Batch, Found, Floats]:
        """What the words of the texts say, and how familiar they are."""
        found = self.vocabulary.find(self.vocabulary.tokenizer.split(first_chunks(texts)))
        word_familiarity = self.scope.word_familiarity(found)

        def count(rows: slice) -> tuple[Rows, Ints]:
            part, given = found.part(rows), ready[rows] if ready else None
            counts = complete_counts(self.vocabulary.count(part, given), texts[rows], given, self.vocabulary)
            return counts, find_refusals(texts[rows], given, self.vocabulary, part, counts, self.wordless)

        counts, refusals = zip(*in_parallel(count, found.chunks()), strict=True)
        familiar = word_familiarity >= self.scope.familiar_words_from
        return Batch(texts, Rows.stack(counts), np.concatenate(refusals), familiar), found, word_familiarity

    def _results(self, answers: Decisions, only_given: bool) -> list[Result]:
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
        sure = answers.sure(self.sure_rule).tolist()
        results = [
            Result(
                "none" if refusal else "sure" if sure[row] else "unsure",
                chosen[starts[row] : starts[row + 1]],
                _REASONS[refusal],
                ranked[cuts[row] : cuts[row + 1]],
            )
            for row, refusal in enumerate(answers.refusals.tolist())
        ]
        for result, group in zip(results, self.groups.answers(answers), strict=True) if self.groups else ():
            result.group = group
        if self.multi_label:
            self._add_unsure(results, answers, ~answers.sure_categories(self.sure_rule))
        return results

    def _add_unsure(self, results: list[Result], answers: Decisions, is_doubtful: Flags) -> None:
        lists: list[list[str]] = [[] for _ in results]
        for doubts in (answers.given.keep_entries(is_doubtful), answers.withheld):
            order = (-doubts.values).argsort(kind="stable")
            for row, category in zip(
                doubts.owners[order].tolist(), doubts.columns[order].tolist(), strict=True
            ):
                lists[row].append(self.categories[category])
        for result, names, category in zip(results, lists, answers.least_certain.tolist(), strict=True):
            # Small doubts can add up, and a person should then still know where to look.
            result.unsure = names or ([self.categories[category]] if result.verdict == "unsure" else [])
