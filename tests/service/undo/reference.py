"""What the manual says of imports, categories and undo, on plain objects with one category at most."""

from dataclasses import dataclass, field, replace
from itertools import count


@dataclass(eq=False)
class Category:
    name: str
    alive: bool = True
    into: "Category | None" = None

    def now(self):
        return self if self.alive else self.into and self.into.now()


@dataclass(frozen=True)
class Doc:
    text: str
    category: Category | None
    text_by: int  # the step that last set it
    label_by: int
    rows: frozenset  # each (text, category) that it was added as


@dataclass(eq=False)
class Change:
    kind: str
    step: int
    before: dict  # every document
    categories: list
    former: dict
    subject: Category | None = None
    touched: set = field(default_factory=set)
    removed: set = field(default_factory=set)
    made: list = field(default_factory=list)  # each category, with its name
    needs: set = field(default_factory=set)
    needs_text: set = field(default_factory=set)
    undone: bool = False


class Reference:
    def __init__(self):
        self.docs, self.categories, self.former, self.first, self.changes = {}, [], {}, {}, []
        self._clock = count(1)

    def listing(self):
        return [(doc.text, doc.category and doc.category.name) for _, doc in sorted(self.docs.items())]

    def living(self):
        return {each.name: each for each in self.categories if each.alive}

    def find(self, name):
        return self.living().get(name) or (self.former[name].now() if name in self.former else None)

    def resolve(self, name, change=None):
        if name is None or self.find(name):
            return self.find(name)
        category = self.first.get(name)
        if category is None or category.into or category.name != name:
            category = Category(name)
            self.categories.append(category)
            self.first.setdefault(name, category)
        category.alive = True
        self.former.pop(name, None)
        if change:
            change.made.append((category, name))
        return category

    def teach(self, text, name):
        step, category = next(self._clock), self.resolve(name)
        same = [number for number, doc in self.docs.items() if doc.text == text]
        for number in same:
            changes = {"category": category, "label_by": step} if category else {"text_by": step}
            self.docs[number] = replace(self.docs[number], **changes)
        if not same:
            self.docs[step] = Doc(text, category, step, step, frozenset([(text, category)]))

    def edit(self, number, text):
        if text != self.docs[number].text:
            self.docs[number] = replace(self.docs[number], text=text, text_by=next(self._clock))

    def take(self, rows):
        change, seen = self._begin("import"), set()
        for text, name in rows:
            category = self.resolve(name, change)
            if (text, category) in seen or (not category and text in {each for each, _ in seen}):
                continue
            if standing := self._standing_for(change.before, text, name):
                (change.needs if category else change.needs_text).update(standing)
                continue
            seen.add((text, category))
            bare = [
                number
                for number, doc in sorted(self.docs.items())
                if (doc.text, doc.category) == (text, None)
            ]
            if bare and category:
                number, doc = bare[0], self.docs[bare[0]]
                rows = doc.rows | {(text, category)}
                self.docs[number] = replace(doc, category=category, label_by=change.step, rows=rows)
                change.needs |= {number} & change.before.keys()
            else:
                number = next(self._clock)
                self.docs[number] = Doc(
                    text, category, change.step, change.step, frozenset([(text, category)])
                )
            change.touched.add(number)

    def move(self, numbers, name):
        change = self._begin("move")
        category, change.touched = self.resolve(name, change), set(numbers)
        for number in numbers:
            self.docs[number] = replace(self.docs[number], category=category, label_by=change.step)

    def delete(self, numbers, kind="delete"):
        change = self._begin(kind)
        change.removed = set(numbers)
        self.docs = {number: doc for number, doc in self.docs.items() if number not in change.removed}
        return change

    def delete_category(self, category):
        numbers = [number for number, doc in self.docs.items() if doc.category is category]
        self.delete(numbers, "delete_category").subject, category.alive = category, False

    def empty(self):
        self.delete(self.docs, "empty")
        self.former = {}
        for category in self.categories:
            category.alive = False

    def rename(self, category, name):
        self.former[category.name], category.name = category, name

    def merge(self, source, target):
        change = self._begin("merge")
        change.subject, source.alive, source.into, self.former[source.name] = source, False, target, source
        for text in {doc.text for doc in self.docs.values() if doc.category is source}:
            group = {
                n: doc
                for n, doc in sorted(self.docs.items())
                if doc.text == text and doc.category in (source, target)
            }
            if len({doc.category for doc in group.values()}) == 2:
                first, *copies = group
                one_source = len({(doc.text_by, doc.label_by) for doc in group.values()}) == 1
                rows = frozenset().union(*(doc.rows for doc in group.values()))
                group = {
                    first: replace(
                        group[first], rows=rows, text_by=group[first].text_by if one_source else change.step
                    )
                }
                change.removed.update(copies)
            change.touched.update(group)
            self.docs |= {number: replace(doc, category=target) for number, doc in group.items()}
        self.docs = {number: doc for number, doc in self.docs.items() if number not in change.removed}

    def moved_elsewhere(self):
        """Export and import carry the documents and the living categories' past, but nothing to undo."""
        step, self.changes = next(self._clock), []
        self.docs = {
            number: replace(doc, text_by=step, label_by=step, rows=doc.rows | {(doc.text, doc.category)})
            for number, doc in self.docs.items()
        }
        self.former = {name: each.now() for name, each in self.former.items() if each.now()}
        for category in self.categories:
            if category.into:
                category.into, category.name = category.now(), None

    def undo(self, change):
        change.undone = True
        self.former = {
            name: change.former[name] for _, name in change.made if name in change.former
        } | self.former
        if change.kind == "import":
            earlier = [
                each
                for each in self.changes
                if each.kind == "import" and each.undone and each.step < change.step
            ]
            self._take_back(change, change.touched)
            for each in reversed(earlier):
                self._take_back(each, each.touched & (change.needs | change.needs_text))
            self._drop_empty([change, *(earlier if change.needs | change.needs_text else [])])
        elif change.kind == "move":
            for number in change.touched & self.docs.keys():
                self._revert(change, number)
            self._drop_empty([change])
        elif change.kind == "merge":
            self._split(change)
        else:
            for category in change.categories if change.kind == "empty" else [change.subject]:
                category and self._revive(category)
            self.former = (change.former if change.kind == "empty" else {}) | self.former
            self._restore(change, change.removed)

    def _begin(self, kind):
        self.changes.append(
            Change(kind, next(self._clock), dict(self.docs), [*self.living().values()], dict(self.former))
        )
        return self.changes[-1]

    def _standing_for(self, docs, text, name):
        def with_row(*rows):
            return {n for n, doc in docs.items() if {*rows} & {(doc.text, doc.category), *doc.rows}}

        if name is None:
            return {number for number, doc in docs.items() if doc.text == text} or with_row((text, None))
        category, first = self.find(name), self.first.get(name)
        former = [
            each for each in self.categories if each.now() is category or (each is first and each.now())
        ]
        return with_row(*((text, each) for each in former))

    def _take_back(self, change, numbers):
        later = [each for each in self.changes if each.step > change.step and not each.undone]
        for number in numbers & self.docs.keys():
            doc = self.docs[number]
            if any(number in each.needs for each in later):
                continue
            if number in change.before:
                self._revert(change, number)
            elif doc.text_by == doc.label_by == change.step:
                del self.docs[number]
                if any(number in each.needs_text for each in later):
                    self.docs[number] = replace(doc, category=None, rows=frozenset([(doc.text, None)]))

    def _revert(self, change, number):
        doc, old = self.docs[number], change.before[number]
        if doc.label_by == change.step:
            category = old.category and self._revive(old.category)
            self.docs[number] = replace(doc, category=category, label_by=old.label_by, rows=old.rows)

    def _split(self, change):
        source, successor, untouched = change.subject, change.subject.now(), set()
        if self.former.get(source.name) is source:
            del self.former[source.name]
        back = self._revive(source, follow=False)
        for number in change.touched & self.docs.keys():
            doc, old = self.docs[number], change.before[number]
            doc = replace(doc, text_by=old.text_by) if doc.text_by == change.step else doc
            if doc.label_by == old.label_by and old.category is source and doc.category is successor:
                doc = replace(doc, category=back)
            if doc.label_by <= change.step:
                doc = replace(doc, rows=old.rows)
                untouched.add(doc.text)
            self.docs[number] = doc
        self._restore(
            change, [number for number in change.removed if change.before[number].text in untouched]
        )

    def _restore(self, change, numbers):
        step = next(self._clock)
        newer = [
            n for n, doc in sorted(self.docs.items()) if doc.text_by > change.step and n not in change.touched
        ]
        for number in sorted(numbers):
            old = change.before[number]
            old = replace(old, category=old.category and self._revive(old.category))
            twins = [
                n
                for n in newer
                if self.docs[n].text == old.text and old.category in (None, self.docs[n].category)
            ]
            if twins:
                self.docs[twins[0]] = replace(self.docs[twins[0]], text_by=step)
            else:
                self.docs[number] = old

    def _revive(self, category, follow=True):
        if category.alive or (follow and category.now()):
            return category.now()
        category.into = self.living().get(category.name)
        category.alive = category.into is None
        if category.alive:
            self.former.pop(category.name, None)
        return category.now()

    def _drop_empty(self, changes):
        used = {doc.category for doc in self.docs.values()}
        for category, name in (each for change in changes for each in change.made):
            category.alive &= category in used or category.name != name
