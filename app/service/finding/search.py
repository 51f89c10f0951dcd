"""A search for one category: the texts that it covers, and what people have said of each."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from ...engine.arrays import Flags, Keys
from ...errors import Conflict, Invalid
from ...records.documents import Document
from ...records.finding import DEFAULT_NAME
from ...records.judgements import Judged
from ...records.taxonomy import Category
from ...repository.classifier import Classifier
from ...repository.draft import Draft, write
from ...repository.texts import stored_texts
from ..categories import add_to_draft, find_category
from ..documents import check_document, put_document
from ..labelling import question_about
from ..table.rows import all_rows, file_rows


@dataclass(frozen=True, kw_only=True)
class Search:
    """Each array has an entry for each stored text, by rising key."""

    classifier: Classifier
    identity: str
    category: Category
    file: str | None  # null also for a file that has all the texts, which is then the same search
    keys: Keys
    numbers: Keys  # of each text's first document
    covered: Flags  # it has a row. Other texts are examples, which teach but are not counted
    wanted: Flags
    read: Flags  # a person has said whether it is wanted

    @property
    def unread(self) -> Flags:
        return self.covered & ~self.read

    @property
    def can_rank(self) -> bool:
        return bool(self.category.description or self.wanted.any())


def open_search(classifier: Classifier, name: str, file: str | None = None) -> Search:
    """A former name still finds its category, so that an open page survives a rename."""

    def read() -> Search:
        texts, taxonomy = stored_texts(classifier), classifier.head.taxonomy
        identity = taxonomy.find(name) or find_category(taxonomy, name)
        everything = all_rows(classifier).keys
        keys = file_rows(classifier, file).keys if file else everything
        question = question_about(classifier.head, identity)
        answers = [
            question.answer_in(Judged(votes[0].label, votes[0].unconsidered)) if votes else None
            for votes in texts.votes
        ]
        wanted = np.array([each is True for each in answers])
        known = np.array([each is not None for each in answers])
        return Search(
            classifier=classifier,
            identity=identity,
            category=taxonomy.categories[identity],
            file=None if np.array_equal(keys, everything) else file,
            keys=texts.keys,
            numbers=texts.numbers,
            covered=np.isin(texts.keys, keys),
            wanted=wanted[texts.votes_of],
            read=known[texts.votes_of],
        )

    return classifier.reading(read)


def require_start(search: Search) -> None:
    if not search.can_rank:
        raise Conflict(
            f"To find “{search.category.name}”, Sortwell needs a description of it or one example. "
            "Describe the category, or give it to one text."
        )


def start_search(classifier: Classifier, name: str = "", description: str = "", example: str = "") -> str:
    """Adds the category if it is new, with what is given of it. Returns its name."""
    name, description = name.strip() or DEFAULT_NAME, description.strip()
    document = Document(example, (name,)) if example.strip() else None
    if document:
        check_document(document)

    def edit(draft: Draft) -> str:
        taxonomy = draft.taxonomy
        identity = taxonomy.named(name) or add_to_draft(draft, name)
        category = taxonomy.categories[identity]
        if not (description or document or category.description or category.documents):
            raise Invalid("Describe what you are looking for, or give one example of it.")
        if description:
            taxonomy.change(identity, replace(category, description=description))
        if document:
            put_document(draft, document)
        return category.name

    return write(classifier, edit)
