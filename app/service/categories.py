"""Adding, renaming, merging and deleting categories."""

from msgspec.structs import replace

from ..errors import Conflict, NotFound
from ..records.documents import category_key
from ..repository.classifier import Classifier
from ..repository.draft import Draft, check_name, write
from ..repository.head import Head


def find_category(head: Head, name: str) -> str:
    """The classifier's own spelling of a category that it has."""
    if name in head.categories:
        return name
    key = category_key(name)
    for known in head.categories:
        if category_key(known) == key:
            return known
    raise NotFound(f"There is no category “{name}” in this classifier. Check the spelling.")


def add_category(classifier: Classifier, name: str) -> str:
    def edit(draft: Draft) -> str:
        spelled = draft.category(name, despite_lock=True)
        if not draft.new_categories:
            raise Conflict(f"There is already a category “{spelled}”.")
        return spelled

    return write(classifier, edit)


def rename_category(classifier: Classifier, name: str, new_name: str) -> str:
    """Rename a category, or merge it into one that exists. Later files that use the old name follow."""
    check_name(new_name, "category")
    old = new = ""

    def edit(draft: Draft) -> None:
        nonlocal old, new
        old = find_category(draft.head, name)
        respelled = category_key(new_name) == category_key(old)
        new = new_name.strip() if respelled else draft.category(new_name, despite_lock=True)
        for document in draft.corpus.documents(lambda names: old in names):
            names = dict.fromkeys(new if each == old else each for each in document.categories)
            draft.put(document, replace(document, categories=tuple(names)))

    def finish(head: Head) -> Head:
        categories = {each: count for each, count in head.categories.items() if each != old or each == new}
        merges = {key: new if target == old else target for key, target in head.merges.items()}
        return replace(head, categories={new: 0} | categories, merges=merges | {category_key(old): new})

    write(classifier, edit, finish)
    return new


def delete_category(classifier: Classifier, name: str) -> None:
    """Delete a category with its documents. Those that have other categories only lose this one."""

    def edit(draft: Draft) -> None:
        old = find_category(draft.head, name)
        for document in draft.corpus.documents(lambda names: old in names):
            others = tuple(each for each in document.categories if each != old)
            draft.put(document, replace(document, categories=others) if others else None)

    def finish(head: Head) -> Head:
        old = find_category(head, name)
        return replace(
            head,
            categories={each: count for each, count in head.categories.items() if each != old},
            merges={key: target for key, target in head.merges.items() if target != old},
        )

    write(classifier, edit, finish)
