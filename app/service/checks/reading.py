"""A spot check as it stands, and as far as the caller may see it."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from ...errors import Damaged
from ...records.access import Caller
from ...records.checks import FEWEST_ANSWERS, CheckFigures, Estimate
from ...records.tones import Tones
from ...repository.checks import Drawn, load_sample
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.head import CheckRef, Head
from ...repository.segments import Stored
from .coders import Panel
from .figures import draws, figures_of, time_of_draw, tones_right

_LEAST_WORTH = 1e-12


class Question(NamedTuple):
    document: Stored
    answer: tuple[str, ...] | None  # the caller's, with today's names. No categories means none
    tones: Tones  # of that answer
    outdated: bool  # that answer was given before the categories changed
    is_open: bool  # it waits for the caller


class Check(NamedTuple):
    """It is without the documents that have been deleted or rewritten since the draw."""

    ref: CheckRef
    documents: list[Stored]  # in the order in which to ask
    panel: Panel
    complete: list[Drawn]  # the texts that wait for no coder
    tones: dict[str, Tones]  # by a document's id, those that it has now, with today's names
    untoned: set[str]  # the ids of the complete texts that lack a tone, while the classifier gives tones
    figures: CheckFigures

    def worths(self) -> list[float]:
        """What each row of a complete text says of the texts that were not drawn, in draws.

        A text with many rows was all but certain to be drawn, and so says little of them.
        """
        elapsed = time_of_draw(self.panel, len(self.complete))
        return [
            max(draws(each, elapsed) / each.rows * math.exp((1 - each.rows) * elapsed), _LEAST_WORTH)
            for each in self.complete
        ]

    def questions(self, caller: Caller) -> list[Question]:
        panel = self.panel
        own, waiting = panel.answers_of(caller), set(panel.to_answer(caller))
        questions = []
        for document in self.documents:
            id, is_alone = document.id, self.ref.coders == 1
            answer, outdated = own.get(id), id in own and id in waiting
            tones = self.tones[id] if is_alone else panel.spelled_tones(answer)
            is_open = id in waiting or (is_alone and id in self.untoned)
            questions.append(Question(document, panel.spelled(answer), tones, outdated, is_open))
        return questions


def checks_of(head: Head) -> list[CheckRef]:
    """Newest first."""
    return sorted(head.memory.checks.values(), key=lambda ref: -ref.created)


def open_check(classifier: Classifier, ref: CheckRef) -> Check:
    check = classifier.objects.get(
        (classifier.head.incarnation, "opened check", ref.id),
        (classifier.head.revision, ref.key),
        lambda: classifier.reading(lambda: _read(classifier, ref)),
        lambda check: sum(each.size + 500 * ref.coders for each in check.documents) + 500,
    )
    if not check.panel.is_behind(classifier.caller):
        return check
    # Beside the model's answers, which anyone can ask for, these figures would give the others' away.
    shares = dict.fromkeys(("accuracy", "sure_right", "none_share"), Estimate(None, 0, 1))
    figures = replace(check.figures, **shares, kappa=Estimate(None, -1, 1), tones_right=None, withheld=True)
    return check._replace(figures=figures)


def latest_check(classifier: Classifier) -> Check | None:
    """The newest that has enough answers to be reported. A damaged one must not hide the rest of a page."""
    for ref in checks_of(classifier.head):
        with suppress(Damaged):
            check = open_check(classifier, ref) if ref.answered >= FEWEST_ANSWERS else None
            if check and not check.figures.withheld:
                answered = sum(bool(check.panel.word(id)) for id in check.panel.ids)
                if answered >= FEWEST_ANSWERS:
                    return check
    return None


def living_documents(corpus: Corpus, drawn: Sequence[Drawn]) -> dict[str, Stored]:
    """By id and in the order drawn, those that still have the text that the model answered."""
    found = {each.id: each for each in corpus.with_ids(each.id for each in drawn)}
    return {
        each.id: document
        for each in drawn
        if (document := found.get(each.id))
        and (document.text_key == each.text_key or document.bare_key == (each.bare_key or each.text_key))
    }


def _read(classifier: Classifier, ref: CheckRef) -> Check:
    head, sample = classifier.head, load_sample(classifier, ref)
    documents = living_documents(Corpus(classifier), sample.drawn)
    panel = Panel(head, ref, sample, documents)
    complete = [each for each in sample.drawn if each.id in documents and panel.is_complete(each.id)]
    tones = {id: head.taxonomy.named_tones(each.tones, each.label) for id, each in documents.items()}
    untoned = {
        each.id
        for each in complete
        if head.settings.tone
        and (panel.is_disputed(each.id) or len(tones[each.id]) < len(documents[each.id].category_ids))
    }
    right = None if untoned else tones_right(head, panel, complete, tones)
    figures = replace(figures_of(head, panel), untoned=len(untoned), tones_right=right)
    return Check(ref, list(documents.values()), panel, complete, tones, untoned, figures)
