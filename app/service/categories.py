"""Adding, describing, renaming, merging and deleting categories."""

from collections.abc import Mapping
from typing import Literal

from msgspec.structs import replace

from ..errors import Conflict, Invalid, NotFound
from ..records.documents import category_key, check_name
from ..records.groups import in_group, own_name
from ..records.taxonomy import Category, Taxonomy
from ..repository.classifier import Classifier
from ..repository.draft import Draft, write
from ..repository.files import RowTexts
from ..repository.fingerprints import content_key
from ..repository.head import ChangeRef
from ..repository.receipts import Recording, write_undoably
from ..repository.segments import Stored


def find_category(taxonomy: Taxonomy, name: str) -> str:
    """The identity of the category that has this name now. A former name must not delete its successor."""
    if identity := taxonomy.named(name):
        return identity
    if successor := taxonomy.find(name):
        raise NotFound(
            f"There is no category “{name}” any more. It is now “{taxonomy.categories[successor].name}”."
        )
    raise NotFound(f"There is no category “{name}” in this classifier. Check the spelling.")


def add_category(classifier: Classifier, name: str, description: str = "") -> None:
    """Add a category, also to a locked list, and also under a name that another used to have."""

    def edit(draft: Draft) -> None:
        if known := draft.taxonomy.named(name):
            raise Conflict(f"There is already a category “{draft.taxonomy.categories[known].name}”.")
        add_to_draft(draft, name, description)

    write(classifier, edit)


def add_categories(classifier: Classifier, descriptions: Mapping[str, str]) -> None:
    """Add categories by name, all or none. One that is there already takes a description, if it is given."""

    def edit(draft: Draft) -> None:
        for name, description in descriptions.items():
            describe_in_draft(draft, draft.taxonomy.named(name) or add_to_draft(draft, name), description)

    if descriptions:
        write(classifier, edit)


def add_to_draft(draft: Draft, name: str, description: str = "") -> str:
    """The identity of the new category."""
    _check_free(draft.taxonomy, name)
    since = draft.stamp if draft.taxonomy.find(name) else 0
    return draft.taxonomy.add(Category(name, description.strip(), since=since))


def describe_in_draft(draft: Draft, identity: str, description: str) -> None:
    """A blank one leaves the earlier description."""
    if description.strip():
        draft.taxonomy.change(
            identity, replace(draft.taxonomy.categories[identity], description=description.strip())
        )


def change_category(
    classifier: Classifier,
    name: str,
    new_name: str | None = None,
    description: str | None = None,
    action: Literal["rename", "merge"] | None = None,
) -> ChangeRef | None:
    """Describe or rename a category, or merge it into the one that has the new name. The old name follows.

    With an `action`, it refuses to do the other.
    """
    if new_name is not None:
        check_name(new_name, "category")

    def edit(change: Recording) -> None:
        taxonomy = change.draft.taxonomy
        identity = change.receipt.category = find_category(taxonomy, name)
        old = taxonomy.categories[identity]
        wanted = old.name if new_name is None else new_name.strip()
        target = (
            _merge_target(taxonomy, identity, wanted)
            if action == "merge"
            else taxonomy.named(wanted) or identity
        )
        if target != identity and action == "rename":
            raise Conflict(f"There is already a category “{wanted}”. To join the two, merge them.")
        if target != identity:
            change.kind, change.name = (
                "merge",
                f"Merged “{old.name}” into “{taxonomy.categories[target].name}”",
            )
            _merge(change, identity, target)
        elif wanted != old.name:
            _check_free(taxonomy, wanted)
            change.name, change.documents = f"Renamed “{old.name}” to “{wanted}”", old.documents
            since = old.since if taxonomy.find(wanted) in (None, identity) else change.draft.stamp
            taxonomy.change(identity, replace(old, name=wanted, since=since))
        if description is not None:
            taxonomy.change(target, replace(taxonomy.categories[target], description=description.strip()))

    return write_undoably(classifier, "rename", edit)


def name_in_group(taxonomy: Taxonomy, name: str, group: str) -> str:
    """The name that moves a category into a group, or out of its own if `group` is blank."""
    name = taxonomy.categories[find_category(taxonomy, name)].name
    spellings = {category_key(each): each for each in taxonomy.groups.values()}
    return in_group(spellings.get(category_key(group), group), own_name(name, taxonomy.groups.get(name)))


def delete_category(classifier: Classifier, name: str) -> ChangeRef | None:
    """Delete a category with its documents. Those that have others, or that are rows, only lose this one."""

    def edit(change: Recording) -> None:
        taxonomy = change.draft.taxonomy
        identity = change.receipt.category = find_category(taxonomy, name)
        change.name = f"Deleted the category “{taxonomy.categories[identity].name}”"
        corpus, rows = change.draft.corpus, RowTexts(classifier)
        documents = list(corpus.documents(lambda identities: identity in identities))
        others = corpus.with_keys(each.text_key for each in documents)
        staying = {each.text_key for each in others if each.category_ids != (identity,)}
        for document in documents:
            left = tuple(each for each in document.category_ids if each != identity)
            if (
                left
                or rows.has_own(document)
                or (rows.in_files(document) and document.text_key not in staying)
            ):
                change.put(document, replace(document, category_ids=left))
                staying.add(document.text_key)
            else:
                change.put(document, None)
        taxonomy.remove(identity)

    return write_undoably(classifier, "delete_category", edit)


def _merge_target(taxonomy: Taxonomy, source: str, name: str) -> str:
    target = taxonomy.find(name)
    if target is None:
        raise Invalid(f"There is no category “{name}” to merge it into. To give it that name, rename it.")
    if target == source:
        raise Invalid(f"“{name}” is this very category. Choose another to merge it into.")
    return target


def _check_free(taxonomy: Taxonomy, name: str) -> None:
    if name and taxonomy.means_none(name):
        raise Invalid(
            f"“{name}” stands for texts that fit no category, so no category can have that name. "
            "To mark examples so, tick them under Examples and move them there."
        )


def _merge(change: Recording, source: str, target: str) -> None:
    def merged(document: Stored) -> tuple[str, ...]:
        return tuple(dict.fromkeys(target if each == source else each for each in document.category_ids))

    corpus = change.draft.corpus
    texts = {each.text_key for each in corpus.documents(lambda identities: source in identities)}
    alike: dict[object, list[Stored]] = {}
    for each in corpus.with_keys(texts):
        fields = frozenset((each.fields or {}).items())
        alike.setdefault((each.text_key, frozenset(merged(each)), each.none, fields), []).append(each)
    for first, *others in alike.values():
        # Only copies that the merge itself makes become one. Others were given under ids of their own.
        if any(set(each.category_ids) != set(first.category_ids) for each in others):
            change.put(first, _joined(replace(first, category_ids=merged(first)), others, change.draft.stamp))
            for each in others:
                change.put(each, None)
        elif source in first.category_ids:
            for each in (first, *others):
                change.put(each, replace(each, category_ids=merged(each)))
    change.draft.taxonomy.remove(source, target)


def _joined(document: Stored, copies: list[Stored], stamp: int) -> Stored:
    """One document for all. If they came from different changes, undoing one of those must not take it."""
    origins = {key for each in (document, *copies) for key in (each.origin, *each.origins)}
    known = {document.origin, content_key(document.text_key, document.category_ids)}
    one_source = (
        len({(each.written, each.labelled) for each in (document, *copies)}) == 1 and document.written
    )
    return replace(
        document,
        repeats=document.repeats + sum(each.repeats for each in copies),
        posted=sum(each.posted or 0 for each in (document, *copies)) or document.posted,
        former_keys=tuple(dict.fromkeys(key for each in (document, *copies) for key in each.former_keys)),
        origins=tuple(sorted(origins - known)),
        tones={key: tone for each in (document, *copies) for key, tone in (each.tones or {}).items()} or None,
        written=document.written if one_source else stamp,
    )
