"""Adding, reading, changing and deleting single documents and selections of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ..errors import Conflict, Invalid, NotFound, TooLarge
from ..records import limits
from ..records.documents import (
    NONE,
    Document,
    Label,
    category_key,
    check_name,
    details_of,
    label_fields,
    tidy,
)
from ..records.fields import Fields, check_fields
from ..records.ids import new_id
from ..records.tones import Tones
from ..repository.classifier import Classifier
from ..repository.corpus import Corpus
from ..repository.draft import Draft, write
from ..repository.erasures import note_erased
from ..repository.fingerprints import as_array, content_key, document_keys
from ..repository.head import ChangeRef, Head
from ..repository.receipts import Recording, write_undoably
from ..repository.segments import Numbers, Stored
from .categories import find_category
from .versions import Edit, Version, unconflicting


class Page(NamedTuple):
    documents: list[Stored]
    total: int


def check_length(text: str) -> None:
    if len(text) > limits.TEXT_CHARACTERS:
        raise TooLarge(f"The text is longer than {limits.TEXT_CHARACTERS:,} characters. Shorten or split it.")


def check_document(document: Document) -> None:
    check_length(document.text)
    if not document.tokens and (not document.text or document.text.isspace()):
        raise Invalid("The text is blank.")
    if document.id is not None:
        check_name(document.id, "document's id")
    if document.fields:
        check_fields(document.fields)


def add_document(classifier: Classifier, document: Document) -> tuple[Stored, bool]:
    """Store one document. Also says whether it is new: a known text without an id is a correction."""
    check_document(document)
    return write(classifier, lambda draft: put_document(draft, document))


def put_document(draft: Draft, document: Document) -> tuple[Stored, bool]:
    [text_key], id = document_keys([document]), document.id or new_id()
    label, stamp = draft.label(document.label), draft.stamp
    if document.id is None and (same := list(draft.corpus.with_keys([text_key]))):
        return _correct(draft, same, label, document.tones), False
    old = next(iter(draft.corpus.with_ids([id])), None) if document.id else None
    number = old.number if old else draft.head.next_number
    origin = old.origin if old else content_key(text_key, label)
    new = Stored(number, id, document.text, (), text_key, origin, document.tokens)
    new = replace(new, written=stamp, labelled=stamp, **details_of(document) | label_fields(label))
    new.tones = draft.tones(document.tones, label)
    if old:
        new = replace(new, origins=old.origins, repeats=old.repeats if text_key == old.text_key else 1)
        new = replace(new, posted=old.posted, former_keys=old.former_keys)
    elif not label:
        new = replace(new, posted=1)
    draft.put(old, new)
    return draft.get(number), True


def _correct(draft: Draft, same: list[Stored], label: Label, tones: Tones | None) -> Stored:
    """Every copy of the text takes the correction, and keeps the tones that this does not name.

    Without a category, it is one more row and no more.
    """
    for old in same:
        posted = (old.posted or old.is_loose) + (old is same[0])
        if label:
            new = draft.labelled(old, label)
            draft.put(old, replace(new, tones=(new.tones or {}) | (draft.tones(tones, label) or {}) or None))
        else:
            draft.put(old, replace(old, posted=posted, written=draft.stamp))
    return draft.get(same[0].number)


def get_document(classifier: Classifier, id: str) -> Stored:
    return classifier.reading(lambda: _existing(Corpus(classifier), [id])[0])


def change_document(
    classifier: Classifier,
    id: str,
    content: Document | None,
    categories: Sequence[str] | None,
    shown: Version | None = None,
    fields: Fields | None = None,
    tones: Tones | None = None,
) -> Stored:
    """Give a document the text and tokens of `content`, new categories (or NONE), fields or tones.

    With the version that a person was `shown`, what others have changed since is not overwritten.
    """
    if content is not None:
        check_document(content)

    def edit(draft: Draft) -> Stored:
        old = new = _existing(draft.corpus, [id])[0]
        sent = Edit(content, None if categories is None else draft.label(categories), fields)
        given, label, new_fields = unconflicting(old, shown, sent, draft.taxonomy) if shown else sent
        if given is not None:
            # Saving a text as it was does not lose the ready-made tokens that came with it.
            tokens = given.tokens or (old.tokens if tidy(given.text) == tidy(old.text) else None)
            new = replace(new, text=given.text, tokens=tokens)
        if new_fields is not None:
            check_fields(new_fields)
            new = replace(new, fields=new_fields or None)
        if new != old:
            [text_key] = document_keys([Document(new.text, tokens=new.tokens, fields=new.fields)])
            new = replace(new, text_key=text_key, written=draft.stamp)
        if label is not None or tones is not None:
            new = draft.labelled(new, old.label if label is None else label, tones)
        draft.put(old, new)
        return new

    return write(classifier, edit)


def recategorise_documents(
    classifier: Classifier, ids: Sequence[str], categories: Sequence[str]
) -> ChangeRef | None:
    def edit(change: Recording) -> None:
        draft = change.draft
        label = draft.label(categories)
        for old in _existing(draft.corpus, ids):
            change.put(old, draft.labelled(old, label))
        change.name = "Moved to " + " and ".join(f"“{name}”" for name in draft.taxonomy.spelled(label))[:300]

    return write_undoably(classifier, "move", edit)


def refuse_idle_move(classifier: Classifier, ids: Sequence[str], categories: Sequence[str]) -> None:
    """A person who moves documents to where they all are has mistaken a name, or has clicked twice."""
    taxonomy = classifier.head.taxonomy
    wanted = {NONE[0] if taxonomy.means_none(name) else taxonomy.find(name) for name in categories}
    documents = classifier.reading(lambda: _existing(Corpus(classifier), ids))
    if all(set(each.label) == wanted for each in documents):
        place = " and ".join(
            f"“{name}”" for name in taxonomy.names(documents[0].category_ids) or ["None of these"]
        )
        raise Conflict(f"Nothing was moved: what you ticked is in {place} already.")


def delete_documents(classifier: Classifier, ids: Sequence[str]) -> ChangeRef | None:
    def edit(change: Recording) -> None:
        change.name = "Deleted a text" if len(set(ids)) == 1 else "Deleted a selection"
        change.remove_only(_existing(change.draft.corpus, ids))

    return write_undoably(classifier, "delete", edit)


def empty_classifier(classifier: Classifier) -> ChangeRef | None:
    """Remove every document and category, and the models that were learnt from them."""

    def edit(change: Recording) -> None:
        head, taxonomy = change.draft.head, change.draft.taxonomy
        change.name = "Deleted every example and category"
        note_erased(classifier, None)
        change.documents, change.receipt.segments = head.documents, head.segments
        for identity in head.taxonomy.categories:
            taxonomy.remove(identity)
        taxonomy.former_names = {}
        change.draft.head = Head(
            id=head.id,
            incarnation=head.incarnation,
            created=head.created,
            updated=head.updated,
            settings=head.settings,
            declared=head.declared,
            keys=head.keys,
            next_number=head.next_number,
            category_history=head.category_history,
            journal=head.journal,
            changes=head.changes + 1,
            oldest_usable=head.changes + 1,
            last_model=head.last_model,
        )

    return write_undoably(classifier, "empty", edit)


def list_documents(
    classifier: Classifier,
    *,
    start: int,
    count: int,
    category: str | None = None,
    uncategorised: bool = False,
    labelled: bool = False,
    none: bool = False,
    search: str = "",
    newest_first: bool = False,
) -> Page:
    def select(corpus: Corpus) -> Numbers:
        taxonomy = classifier.head.taxonomy
        if none or (category and taxonomy.means_none(category)):
            numbers = corpus.numbers(lambda label: label == NONE)
        elif category is not None:
            identity = taxonomy.find(category) or find_category(taxonomy, category)
            numbers = corpus.numbers(lambda identities: identity in identities)
        elif uncategorised:
            numbers = corpus.numbers(lambda label: not label)
        else:
            numbers = corpus.numbers(bool if labelled else None)
        return _search(corpus, numbers, search) if search.strip() else numbers

    def read() -> Page:
        corpus, head = Corpus(classifier), classifier.head
        numbers = classifier.objects.get(
            (head.incarnation, "listed", bool(search)),
            (head.revision, category, uncategorised, labelled, none, search),
            lambda: select(corpus),
            lambda found: found.nbytes + 500,
        )
        shown = (numbers[::-1] if newest_first else numbers)[start : start + count]
        documents = list(corpus.fetch(shown))
        return Page(documents[::-1] if newest_first else documents, len(numbers))

    return classifier.reading(read)


def _search(corpus: Corpus, numbers: Numbers, search: str) -> Numbers:
    matches = has_words(search)
    return as_array(document.number for document in corpus.fetch(numbers) if matches(document))


def has_words(search: str) -> Callable[[Document | Stored], bool]:
    """Tests for this id, or for each of these words in the text or the fields, in any letter case."""
    words = category_key(search).split()

    def matches(document: Document | Stored) -> bool:
        text = " ".join([document.text, *document.fields.values()]) if document.fields else document.text
        text = text.lower() if text.isascii() else category_key(text)
        return all(map(text.__contains__, words)) or document.id == search

    return matches


def _existing(corpus: Corpus, ids: Sequence[str]) -> list[Stored]:
    documents = corpus.with_ids(ids)
    if missing := set(ids) - {document.id for document in documents}:
        raise NotFound(f"There is no document “{min(missing)}” in this classifier. It may have been deleted.")
    return documents
