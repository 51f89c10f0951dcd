"""Rules as they are stored: in small immutable bundles, of which the head holds only the ids."""

from collections.abc import Sequence

from msgspec.structs import replace

from ..errors import NotFound
from ..records.ids import new_id
from ..records.rules import Rule
from .classifier import Classifier
from .head import Head
from .sealing import damaged, get_sealed, seal

_BUNDLE_RULES = 100  # a change of one rule writes no more than these again
_RULE_BYTES = 500


def load_rules(classifier: Classifier, head: Head) -> list[Rule]:
    """Oldest first, with those whose category has been deleted: undoing that brings them back."""
    rules = [rule for id in head.memory.rules for rule in load_bundle(classifier, head, id)]
    return sorted(rules, key=lambda rule: rule.number)


def load_bundle(classifier: Classifier, head: Head, id: str) -> list[Rule]:
    key = head.rules_key(id)

    def load() -> list[Rule]:
        try:
            return get_sealed(classifier.store, key, list[Rule])
        except NotFound:
            if id in classifier.reopened().head.memory.rules:
                raise damaged(key, "missing") from None
            raise  # the clean-up has removed it since this reader saw the head

    return classifier.objects.get(key, None, load, lambda rules: _RULE_BYTES * len(rules))


def with_rules(classifier: Classifier, head: Head, rules: Sequence[Rule]) -> Head:
    """The head with just these rules. Only the bundles that change are stored."""
    loose = {rule.id: rule for rule in rules}
    kept: dict[str, list[Rule]] = {}
    for id in head.memory.rules:
        bundle = load_bundle(classifier, head, id)
        if all(loose.get(rule.id) == rule for rule in bundle):
            kept[id] = [loose.pop(rule.id) for rule in bundle]
    unstored = list(loose.values())
    for id in list(kept):  # small bundles join the new one, so that they stay few
        if unstored and len(unstored) + len(kept[id]) <= _BUNDLE_RULES:
            unstored += kept.pop(id)
    for start in range(0, len(unstored), _BUNDLE_RULES):
        id, bundle = new_id(), unstored[start : start + _BUNDLE_RULES]
        classifier.store.put(head.rules_key(id), seal(bundle))
        kept[id] = bundle
    sizes = {id: len(bundle) for id, bundle in kept.items()}
    return replace(head, memory=replace(head.memory, rules=sizes))
