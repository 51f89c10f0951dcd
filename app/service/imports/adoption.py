"""What an exported classifier brings beside documents: categories, settings, memory and a pinned model."""

from typing import NamedTuple

from msgspec.structs import asdict, replace

from ...errors import Forbidden
from ...records.settings import Settings
from ...repository.draft import Draft
from ...repository.head import Head, Memory
from ...repository.pins import CarriedModel, carry_in, with_pinned
from ...repository.rules import load_rules, with_rules
from ..classifiers import merged_settings, with_settings
from ..manifests import Manifest
from ..rules.editing import drafted
from .carrying import imported_checks


class Adoption(NamedTuple):
    settings: Settings
    memory: Memory
    pinned: CarriedModel | None

    def applied_to(self, head: Head) -> Head:
        head = replace(with_settings(head, self.settings), memory=self.memory)
        return with_pinned(head, self.pinned) if self.pinned else head


def adopt(draft: Draft, manifest: Manifest, *, may_configure: bool) -> Adoption | None:
    """A classifier that has documents of its own takes only the categories, and gives None."""
    head = draft.head
    if may_configure and not (head.documents and head.settings.locked):
        draft.taxonomy.absorb(manifest.taxonomy)
    if head.documents:
        return None
    fixed = {name: value for name, value in asdict(head.settings).items() if name in head.declared}
    settings = merged_settings(head.settings, manifest.settings | fixed)
    pinned = manifest.model if manifest.model and manifest.model.pinned else None
    if not may_configure:
        if pinned or manifest.rules or settings != head.settings:
            raise Forbidden(
                "This file would change the classifier's settings or rules, which needs a key that can "
                "manage. To add only its examples, export them as JSON Lines."
            )
        return Adoption(settings, head.memory, None)
    memory = replace(manifest.memory, checks=imported_checks(draft, manifest), files={})
    draft.head = replace(head, settings=settings, memory=replace(memory, rules=head.memory.rules))
    stored = load_rules(draft.classifier, head)
    draft.head = with_rules(draft.classifier, draft.head, [*stored, *drafted(draft, stored, manifest.rules)])
    return Adoption(settings, draft.head.memory, pinned and carry_in(draft.classifier, pinned))
