"""Accepting themes as categories. No text gets a label: the typical ones only guide the learning."""

from collections.abc import Sequence

from msgspec.structs import replace

from ...errors import Invalid
from ...repository.classifier import Classifier
from ...repository.head import ChangeRef
from ...repository.receipts import Recording, write_undoably
from ...repository.themes import load_proposal
from ..categories import add_to_draft, change_category
from ..classifiers import with_settings
from .describing import Described, Survey, find_theme, open_survey
from .matching import describe_themes


def accept_themes(classifier: Classifier, ids: Sequence[str] = ()) -> tuple[list[str], ChangeRef | None]:
    """These themes, or all that are not dropped. One that is a category already adds to that.

    Renaming or merging such themes renames or merges their categories. It returns the categories' names,
    and the last change if there was any.
    """
    proposal, names = load_proposal(classifier), list[str]()

    def choose() -> tuple[Survey, list[Described]]:
        survey = open_survey(classifier, proposal)
        described = describe_themes(classifier, survey, proposal.groups)
        chosen = [find_theme(described, id) for id in ids] or [
            each for each in described if not each.group.dropped
        ]
        if not chosen:
            raise Invalid("Every theme has been dropped. Bring one back first.")
        return survey, chosen

    followed = None
    for _, theme, _ in choose()[1]:
        for name in theme.holds if theme.edited else ():
            followed = change_category(classifier, name, theme.name)

    def edit(change: Recording) -> None:
        draft, (survey, chosen) = change.draft, choose()
        keys = {each.number: each.text_key for each in draft.corpus.fetch(survey.exemplars)}
        typical, identities = dict(draft.head.memory.typical), list[str]()
        for _, theme, places in chosen:
            if theme.holds:  # nobody has asked to merge them
                identities += filter(None, map(draft.taxonomy.find, theme.holds))
                continue
            identity = draft.taxonomy.find(theme.name) or add_to_draft(draft, theme.name)
            added = (keys[survey.exemplars[place]] for place in places)
            typical[identity] = tuple(dict.fromkeys([*typical.get(identity, ()), *added]))
            identities.append(identity)
        names[:] = draft.taxonomy.names(dict.fromkeys(identities))
        if typical != draft.head.memory.typical or draft.taxonomy.wording() != draft.head.taxonomy.wording():
            change.name = f"Accepted {len(chosen):,} theme{'s' * (len(chosen) > 1)}"
            draft.head = replace(draft.head, memory=replace(draft.head.memory, typical=typical))
            if survey.of_passages and draft.head.settings.multi_label is None:
                draft.head = with_settings(draft.head, replace(draft.head.settings, multi_label=True))

    return names, write_undoably(classifier, "themes", edit) or followed
