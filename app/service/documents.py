"""Adding, reading, changing and deleting single documents and selections of them."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from ..errors import Invalid, NotFound, TooLarge
from ..records import limits
from ..records.documents import Document, category_key, tidy
from ..records.ids import new_id
from ..repository.classifier import Classifier
from ..repository.corpus import Corpus
from ..repository.draft import Draft, check_name, write
from ..repository.fingerprints import as_array, content_key, document_keys
from ..repository.head import Head
from ..repository.segments import Numbers, Stored
from .categories import find_category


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


def add_document(classifier: Classifier, document: Document) -> tuple[Stored, bool]:
    """Store one document. Also says whether it is new: a known text without an id is a correction."""
    check_document(document)
    [text_key] = document_keys([document])
    id = document.id or new_id()

    def edit(draft: Draft) -> tuple[Stored, bool]:
        categories = draft.categories(document.categories)
        if document.id is None and (same := list(draft.corpus.with_keys([text_key]))):
            return _correct(draft, same, categories), False
        old = next(iter(draft.corpus.with_ids([id])), None) if document.id else None
        number = old.number if old else draft.head.next_number
        origin = old.origin if old else content_key(text_key, categories)
        new = Stored(number, id, document.text, categories, text_key, origin, document.tokens)
        draft.put(old, new)
        return new, True

    return write(classifier, edit)


def _correct(draft: Draft, same: list[Stored], categories: tuple[str, ...]) -> Stored:
    """Every copy of the text takes the correction. Posting it without a category takes none away."""
    if not categories:
        return same[0]
    for old in same:
        draft.put(old, replace(old, categories=categories, checked=True))
    return draft.get(same[0].number)


def get_document(classifier: Classifier, id: str) -> Stored:
    return classifier.reading(lambda: _existing(Corpus(classifier), [id])[0])


def change_document(
    classifier: Classifier, id: str, content: Document | None, categories: Sequence[str] | None
) -> Stored:
    """Give a document the text and tokens of `content`, new categories, or both."""

    def edit(draft: Draft) -> Stored:
        old = new = _existing(draft.corpus, [id])[0]
        if content is not None:
            check_document(content)
            # Saving a text as it was does not lose the ready-made tokens that came with it.
            given = replace(
                content,
                tokens=content.tokens or (old.tokens if tidy(content.text) == tidy(old.text) else None),
            )
            new = replace(new, text=given.text, tokens=given.tokens, text_key=document_keys([given])[0])
        if categories is not None:
            new = replace(new, categories=draft.categories(categories), checked=True)
        draft.put(old, new)
        return new

    return write(classifier, edit)


def recategorise_documents(classifier: Classifier, ids: Sequence[str], categories: Sequence[str]) -> int:
    return _change_each(
        classifier,
        ids,
        lambda draft, old: replace(old, categories=draft.categories(categories), checked=True),
    )


def delete_documents(classifier: Classifier, ids: Sequence[str]) -> int:
    return _change_each(classifier, ids, lambda draft, old: None)


def _change_each(
    classifier: Classifier, ids: Sequence[str], change: Callable[[Draft, Stored], Stored | None]
) -> int:
    def edit(draft: Draft) -> int:
        documents = _existing(draft.corpus, ids)
        for old in documents:
            draft.put(old, change(draft, old))
        return len(documents)

    return write(classifier, edit)


def empty_classifier(classifier: Classifier) -> None:
    """Remove every document and category, and the models that were learnt from them."""
    classifier.update(
        lambda head: Head(
            id=head.id,
            incarnation=head.incarnation,
            created=head.created,
            updated=head.updated,
            settings=head.settings,
            declared=head.declared,
            keys=head.keys,
            next_number=head.next_number,
            changes=head.changes + 1,
            oldest_usable=head.changes + 1,
            last_model=head.last_model,
        )
    )


def list_documents(
    classifier: Classifier,
    *,
    start: int,
    count: int,
    category: str | None = None,
    uncategorised: bool = False,
    search: str = "",
    newest_first: bool = False,
) -> Page:
    def select(corpus: Corpus) -> Numbers:
        if category is not None:
            name = find_category(classifier.head, category)
            numbers = corpus.numbers(lambda names: name in names)
        else:
            numbers = corpus.numbers((lambda names: not names) if uncategorised else None)
        return _search(corpus, numbers, search) if search.strip() else numbers

    def read() -> Page:
        corpus, head = Corpus(classifier), classifier.head
        numbers = classifier.objects.get(
            (head.incarnation, "listed", bool(search)),
            (head.revision, category, uncategorised, search),
            lambda: select(corpus),
            lambda found: found.nbytes + 500,
        )
        shown = (numbers[::-1] if newest_first else numbers)[start : start + count]
        documents = list(corpus.fetch(shown))
        return Page(documents[::-1] if newest_first else documents, len(numbers))

    return classifier.reading(read)


def _search(corpus: Corpus, numbers: Numbers, search: str) -> Numbers:
    """The documents with this id, or with each of these words in their text in any letter case."""
    words = category_key(search).split()

    def matches(document: Stored) -> bool:
        text = document.text.lower() if document.text.isascii() else category_key(document.text)
        return all(map(text.__contains__, words)) or document.id == search

    return as_array(document.number for document in corpus.fetch(numbers) if matches(document))


def _existing(corpus: Corpus, ids: Sequence[str]) -> list[Stored]:
    documents = corpus.with_ids(ids)
    if missing := set(ids) - {document.id for document in documents}:
        raise NotFound(f"There is no document “{min(missing)}” in this classifier. It may have been deleted.")
    return documents
