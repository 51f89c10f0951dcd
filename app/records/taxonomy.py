"""A classifier's categories. Each has an identity that never changes, and a name that may."""

from collections.abc import Iterable
from difflib import get_close_matches
from functools import cached_property
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from ..errors import Invalid, Stale, TooLarge
from . import limits
from .documents import NONE, NONE_NAME, Label, category_key, check_name
from .groups import groups_of
from .tones import Tones, followed


class Category(Struct, frozen=True, omit_defaults=True):
    name: str
    description: str = ""
    documents: int = 0
    since: int = 0  # the head's revision at which it took a name that had meant another category


class Taxonomy(Struct, dict=True, omit_defaults=True):
    """A head's taxonomy is only read. Change a `copy` of it.

    An identity is the category's first name, numbered if that has been an identity before. So a category
    that is deleted and made again is the same one, and two writers who make one category agree.
    """

    categories: dict[str, Category] = {}  # by identity
    former_names: dict[str, str] = {}  # from a name's key to the identity that had it
    # From the key of an identity that is not given out again to the one it was merged into, if any.
    successors: dict[str, str | None] = {}

    def copy(self) -> "Taxonomy":
        return Taxonomy(dict(self.categories), dict(self.former_names), dict(self.successors))

    def names(self, identities: Iterable[str]) -> tuple[str, ...]:
        return tuple([self.categories[identity].name for identity in identities])

    def spelled(self, label: Label) -> tuple[str, ...]:
        """A label as a person would type it."""
        return (NONE_NAME,) if label == NONE else self.names(label)

    def means_none(self, name: str) -> bool:
        """No category can be given that name, but one that has it keeps its meaning."""
        return name in NONE or (category_key(name) == NONE_NAME and not self.named(name))

    def renamed_identities(self) -> dict[str, str]:
        """By name, the identities that are not that name."""
        return {each.name: identity for identity, each in self.categories.items() if each.name != identity}

    def wording(self) -> dict[str, tuple[str, str]]:
        """What a model can learn from the categories themselves."""
        return {identity: (each.name, each.description) for identity, each in self.categories.items()}

    def named(self, name: str) -> str | None:
        """The category that has this name now, in any letter case."""
        return self._by_name.get(category_key(name))

    def find(self, name: str) -> str | None:
        """The category that a typed name means: the one that has it or, failing that, had it."""
        if identity := self.named(name):
            return identity
        former = self.former_names.get(category_key(name))
        return self.follow(former) if former else None

    def resolve(self, name: str, *, locked: bool) -> str:
        """The one way from a typed name to an identity. An unknown name makes a category, unless `locked`."""
        if identity := self.find(name):
            return identity
        check_name(name, "category")
        if locked:
            close = get_close_matches(category_key(name), self._by_name, 1)
            meant = self.categories[self._by_name[close[0]]].name if close else None
            remedy = f"Did you mean “{meant}”?" if meant else "Add it to the list first."
            raise Invalid(f"The list of categories is locked, and “{name}” is not on it. {remedy}")
        return self.add(Category(name))

    def refuse_taken(self, names: Iterable[str], revision: int) -> None:
        """A page of that revision follows renames. A name that another category has taken would mislead."""
        for name in names:
            if (identity := self.named(name)) and self.categories[identity].since > revision:
                raise Stale(
                    f"“{name}” has become the name of another category since this page was loaded. Reload it."
                )

    def follow(self, identity: str | None) -> str | None:
        """The category that an identity has become through merges, or None if it has been deleted."""
        for _ in range(len(self.successors) + 2):  # bounded, since a taxonomy may come from a file
            if identity is None or identity in self.categories:
                return identity
            key = category_key(identity)
            identity = self._by_identity.get(key) or self.successors.get(key)
        return None

    def living(self, label: Label) -> Label:
        """What a label of an earlier time has become through merges, less the categories deleted since."""
        return label if label == NONE else tuple(dict.fromkeys(filter(None, map(self.follow, label))))

    def living_tones(self, tones: Tones | None, label: Label) -> Tones:
        """What the tones of an earlier time have become, for the categories of this label."""
        now = followed(tones.items(), self.follow) if tones else {}
        return {identity: now[identity] for identity in label if identity in now}

    def named_tones(self, tones: Tones | None, label: Label) -> Tones:
        return {self.categories[each].name: tone for each, tone in self.living_tones(tones, label).items()}

    def predecessors(self, identity: str) -> list[str]:
        """The identities that have been merged into this one."""
        return [key for key in self.successors if self.follow(key) == identity]

    def add(self, category: Category, identity: str | None = None) -> str:
        """Add an empty category whose name no other has now, under this identity if that is free."""
        check_category(category)
        if len(self.categories) >= limits.CATEGORIES:
            raise TooLarge(
                f"A classifier can have at most {limits.CATEGORIES:,} categories. "
                "Check that the right column holds the category."
            )
        name = category.name.strip()
        first = identity or name
        candidates = (first if number == 1 else f"{first}#{number}" for number in count(1))
        identity = next(filter(self._is_free, candidates))
        self._by_identity[category_key(identity)] = self._by_name[category_key(name)] = identity
        self.former_names.pop(category_key(name), None)
        self.categories[identity] = replace(category, name=name, documents=0)
        return identity

    def change(self, identity: str, category: Category) -> None:
        """Give a category a new description, or a name that no other has now. The old name still finds it."""
        check_category(category)
        old_key, new_key = category_key(self.categories[identity].name), category_key(category.name)
        self.former_names[old_key] = self._by_name.pop(old_key)
        self.former_names.pop(new_key, None)
        self._by_name[new_key] = identity
        self.categories[identity] = replace(category, name=category.name.strip())

    def remove(self, identity: str, successor: str | None = None) -> None:
        """Delete a category, or merge it into `successor`."""
        name_key, key = category_key(self.categories[identity].name), category_key(identity)
        del self._by_name[name_key], self._by_identity[key], self.categories[identity]
        if successor:
            self.former_names[name_key] = identity
        if successor or name_key != key:  # a new category of its first name would be a different one
            self.successors[key] = successor

    def revive(self, identity: str, category: Category) -> str:
        """Bring back a merged or deleted category. If another has taken its name, that one stands for it."""
        key = category_key(identity)
        if living := self._by_identity.get(key):
            return living
        if namesake := self.named(category.name):
            self.successors[key] = namesake
            return namesake
        self.successors.pop(key, None)
        return self.add(category, identity)

    def absorb(self, other: "Taxonomy") -> None:
        """Take in another classifier's categories and their past, keeping what is known here."""
        here: dict[str | None, str] = {}
        for identity, category in other.categories.items():
            known = self.find(category.name)
            here[identity] = known or self.add(replace(category, since=0), identity)
            if known and not (ours := self.categories[known]).description:
                self.change(known, replace(ours, description=category.description))
        for key in (*other.categories, *other.successors):
            if self._is_free(key):
                self.successors[category_key(key)] = here.get(other.follow(key))
        for key, identity in other.former_names.items():
            if (meant := here.get(other.follow(identity))) and not self.find(key):
                self.former_names[key] = meant

    def rebased(self, base: "Taxonomy", onto: "Taxonomy") -> "Taxonomy | None":
        """What this adds to `base`, added to `onto`. None unless others, too, have only added categories."""
        was, now = base.wording(), onto.wording()
        pasts = (onto.former_names, onto.successors), (base.former_names, base.successors)
        if not was.items() <= now.items() or pasts[0] != pasts[1]:
            return None
        rebased = self.copy()
        for identity, category in onto.categories.items():
            if identity in was and identity not in self.categories:  # this has removed it
                if category != base.categories[identity]:
                    return None
            elif identity in was:
                rebased.categories[identity] = replace(
                    self.categories[identity], documents=category.documents
                )
            elif identity == (self.find(category.name) or rebased.add(category, identity)):
                rebased.categories[identity] = category
            else:
                return None
        return rebased

    def _is_free(self, identity: str) -> bool:
        key = category_key(identity)
        return key not in self._by_identity and key not in self.successors

    @cached_property
    def groups(self) -> dict[str, str]:
        """By name, the group of each category that is in one. It does not follow later changes."""
        return groups_of(each.name for each in self.categories.values())

    @cached_property
    def groups_by_identity(self) -> dict[str, str]:
        groups = ((identity, self.groups.get(each.name)) for identity, each in self.categories.items())
        return {identity: group for identity, group in groups if group}

    @cached_property
    def _by_name(self) -> dict[str, str]:
        return {category_key(category.name): identity for identity, category in self.categories.items()}

    @cached_property
    def _by_identity(self) -> dict[str, str]:
        return {category_key(identity): identity for identity in self.categories}


def check_category(category: Category) -> None:
    check_name(category.name, "category")
    if len(category.description) > limits.DESCRIPTION_CHARACTERS:
        raise Invalid(
            f"The description of “{category.name}” is too long. "
            f"Use at most {limits.DESCRIPTION_CHARACTERS:,} characters."
        )
