"""Accepting themes as categories. No document gets a label: the typical ones only guide the learning."""

from collections.abc import Sequence

from msgspec.structs import replace

from ...errors import Invalid
from ...repository.classifier import Classifier
from ...repository.head import ChangeRef
from ...repository.receipts import Recording, write_undoably
from ...repository.themes import load_proposal
from ..categories import add_to_draft
from .describing import find_theme, open_survey


def accept_themes(classifier: Classifier, ids: Sequence[str] = ()) -> tuple[list[str], ChangeRef | None]:
    """These themes, or all that are not dropped. One that has the name of a category adds to that.

    It returns the categories' names, and the change if there was any.
    """
    proposal, names = load_proposal(classifier), list[str]()

    def edit(change: Recording) -> None:
        draft, survey = change.draft, open_survey(classifier, proposal)
        described = survey.describe(proposal.groups)
        chosen = [find_theme(described, id) for id in ids] or [
            each for each in described if not each.group.dropped
        ]
        if not chosen:
            raise Invalid("Every theme has been dropped. Bring one back first.")
        keys = {each.number: each.text_key for each in draft.corpus.fetch(survey.exemplars)}
        typical, identities = dict(draft.head.memory.typical), []
        for _, theme, places in chosen:
            identity = draft.taxonomy.find(theme.name) or add_to_draft(draft, theme.name)
            added = (keys[survey.exemplars[place]] for place in places)
            typical[identity] = tuple(dict.fromkeys([*typical.get(identity, ()), *added]))
            identities.append(identity)
        names[:] = draft.taxonomy.names(dict.fromkeys(identities))
        if typical != draft.head.memory.typical or draft.taxonomy.wording() != draft.head.taxonomy.wording():
            change.name = f"Accepted {len(chosen):,} theme{'s' * (len(chosen) > 1)}"
            draft.head = replace(draft.head, memory=replace(draft.head.memory, typical=typical))

    return names, write_undoably(classifier, "themes", edit)
