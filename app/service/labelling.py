"""Storing a run of a person's answers in one write. Sending the same run again changes nothing."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import UNSET, Meta, Struct, UnsetType
from msgspec.structs import replace

from ..errors import Invalid, NotFound, Stale, TooLarge
from ..records.documents import NONE, Label
from ..records.judgements import Judged, Question
from ..records.taxonomy import Taxonomy
from ..records.tones import Tones
from ..repository.classifier import Classifier
from ..repository.draft import Draft, write
from ..repository.head import Head
from ..repository.segments import Stored
from .categories import find_category

# A label as it is sent: the categories' names, [] for “none of these”, and null for no answer yet.
Names = list[str] | None


class Answer(Struct):
    id: str
    categories: Annotated[Names, Meta(description="[] is none of them, and null is uncategorised.")]
    tones: Annotated[Tones | None, Meta(description="Left out, its categories keep their tones.")] = None
    expected: Annotated[
        list[Names] | None, Meta(description="The labels that it may replace. Left out, it replaces any.")
    ] = None
    undo: Annotated[bool, Meta(description="This only puts back what was there, and confirms nothing.")] = (
        False
    )
    revision: Annotated[int | None, Meta(description="For pages: the state that they showed.")] = None
    about: Annotated[
        str | None, Meta(description="The only category that was judged: with it for yes, [] for no.")
    ] = None


class Refusal(Struct):
    id: str
    detail: str
    stored: Names | UnsetType = UNSET  # what someone else has answered


def store_answers(classifier: Classifier, answers: Sequence[Answer]) -> list[Refusal]:
    """The last answer for each document counts. One that cannot be stored does not hold up the others."""
    latest = {answer.id: answer for answer in answers}

    def edit(draft: Draft) -> list[Refusal]:
        documents = {each.id: each for each in draft.corpus.with_ids(latest)}
        refusals = []
        for id, answer in latest.items():
            taxonomy = draft.taxonomy
            if answer.categories and not all(map(taxonomy.find, answer.categories)):
                draft.taxonomy = taxonomy.copy()  # so that a refused answer leaves no new category
            try:
                _store(draft, documents.get(id), answer)
            except (Invalid, NotFound, Stale, TooLarge) as error:
                draft.taxonomy = taxonomy
                clashed = "stored" in error.facts
                refusals.append(
                    Refusal(id, error.detail, _sent(taxonomy, documents[id]) if clashed else UNSET)
                )
        undone = (each for id, each in documents.items() if latest[id].undo and latest[id].about is None)
        draft.drop_categories_made_for((each.category_ids, each.labelled) for each in undone)
        return refusals

    return write(classifier, edit)


def _store(draft: Draft, old: Stored | None, answer: Answer) -> None:
    if old is None:
        raise NotFound("That text is no longer there. It may have been deleted.")
    if answer.revision is not None:
        draft.taxonomy.refuse_taken(answer.categories or (), answer.revision)
    if answer.about is None:
        _store_label(draft, old, answer)
    else:
        _store_judgement(draft, old, answer, answer.about)


def _store_label(draft: Draft, old: Stored, answer: Answer) -> None:
    label = () if answer.categories is None else draft.label(answer.categories or NONE)
    if answer.expected is not None:
        replaceable = [set(label), *(_found(draft.taxonomy, names) for names in answer.expected)]
        if set(old.label) not in replaceable:
            theirs = " and ".join(f"“{name}”" for name in draft.taxonomy.spelled(old.label)) or "no category"
            raise Stale(f"Meanwhile, someone has given this text {theirs}.", stored=True)
    draft.put(old, _relabelled(draft, old, label, answer.tones, confirmed=bool(label) and not answer.undo))


def question_about(head: Head, identity: str) -> Question:
    """Of two categories that have shared out every text so far, no to one means the other."""
    categories = head.taxonomy.categories
    is_binary = len(categories) == 2 and not head.multi_label and not head.none
    opposite = next(each for each in categories if each != identity) if is_binary else None
    return Question(identity, categories, head.multi_label, opposite)


def _store_judgement(draft: Draft, old: Stored, answer: Answer, name: str) -> None:
    taxonomy = draft.taxonomy
    question = question_about(draft.head, taxonomy.find(name) or find_category(taxonomy, name))
    if _found(taxonomy, answer.categories) - {question.category, *NONE}:
        raise Invalid(f"An answer about “{name}” can give only that category, or [] for no.")
    before = Judged(old.label, draft.unconsidered(old))
    said, says = question.answer_in(before), None if answer.categories is None else bool(answer.categories)
    if answer.expected is not None and said != says:
        expected = [
            each if each is None else question.category in _found(taxonomy, each) for each in answer.expected
        ]
        if said not in expected:
            theirs = "taken back the answer" if said is None else f"answered {'yes' if said else 'no'}"
            raise Stale(f"Meanwhile, someone has {theirs}.", stored=True)
    if (after := question.answered(before, says)) != before:
        new = _relabelled(draft, old, after.label, None, confirmed=bool(after.label) and not answer.undo)
        draft.put(old, replace(new, unconsidered=after.unconsidered, labelled=draft.stamp))


def _relabelled(draft: Draft, old: Stored, label: Label, tones: Tones | None, *, confirmed: bool) -> Stored:
    new = draft.labelled(old, label, tones)
    if not confirmed:
        new = replace(new, checked=False, confirmed=False, labeller="")
    return old if replace(new, labelled=old.labelled) == old and not draft.unconsidered(old) else new


def _found(taxonomy: Taxonomy, names: Names) -> set[str | None]:
    return set() if names is None else set(map(taxonomy.find, names)) or set(NONE)


def _sent(taxonomy: Taxonomy, document: Stored) -> Names:
    return list(taxonomy.names(document.category_ids)) if document.label else None
