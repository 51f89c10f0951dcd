"""What a person does with proposed themes: more or fewer, and renaming, merging, splitting and dropping."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from msgspec.structs import replace

from ...engine.themes.tree import cut
from ...errors import Conflict, Invalid
from ...records.documents import category_key, check_name
from ...repository.classifier import Classifier
from ...repository.themes import Finding, Group, Proposal, change_proposal
from .describing import Described, Survey, find_theme, open_survey
from .matching import describe_themes


def groups_of(gaps: Sequence[float], count: int, edited: Sequence[Group] = ()) -> tuple[Group, ...]:
    """The edited themes, and a cut of the other leaves that brings them as near to `count` as it can."""
    taken = {leaf for each in edited for leaf in each.leaves}
    leaves = [leaf for leaf in range(len(gaps) + 1) if leaf not in taken]
    wanted = max(count - sum(not each.dropped for each in edited), 1)
    return (*edited, *map(Group, cut(leaves, gaps, wanted)))


def carried_over(groups: Sequence[Group], old: Finding, new: Finding) -> list[Group]:
    """The edited themes, in the leaves of a new search. A leaf goes where most of its earlier texts were."""
    edited = [each for each in groups if each.edited]
    place_of = {leaf: place for place, each in enumerate(edited) for leaf in each.leaves}
    earlier, votes = _leaves_by_unit(old), dict[int, Counter[int | None]]()
    for unit, leaf in _leaves_by_unit(new).items():
        if leaf >= 0 and unit in earlier:
            votes.setdefault(leaf, Counter())[place_of.get(earlier[unit])] += 1
    leaves: dict[int, list[int]] = {}
    for leaf, counts in sorted(votes.items()):
        if (place := counts.most_common(1)[0][0]) is not None:
            leaves.setdefault(place, []).append(leaf)
    return [replace(edited[place], leaves=tuple(own), parts=()) for place, own in leaves.items()]


def _leaves_by_unit(finding: Finding) -> dict[object, int]:
    """By the number of a document, with the span if it is a passage."""
    units = zip(finding.numbers, finding.spans, strict=True) if finding.spans else finding.numbers
    return dict(zip(units, finding.leaves, strict=True))


def set_count(classifier: Classifier, count: int) -> Proposal:
    """Comes as near to `count` as it can, leaving alone the themes that a person has edited."""

    def change(proposal: Proposal) -> Proposal:
        edited = [each for each in proposal.groups if each.edited]
        return replace(proposal, groups=groups_of(open_survey(classifier, proposal).gaps, count, edited))

    return change_proposal(classifier, change)


def change_theme(
    classifier: Classifier, id: str, *, name: str | None = None, dropped: bool | None = None
) -> Proposal:
    """A blank name brings back Sortwell's own."""
    if name and (name := name.strip()):
        check_name(name, "theme")

    def edit(survey: Survey, chosen: list[Group], others: list[Described]) -> list[Group]:
        [group] = chosen
        if name and any(category_key(each.theme.name) == category_key(name) for each in others):
            raise Conflict(f"Another theme is called “{name}”. Merge the two, or choose another name.")
        changes = {"name": name, "dropped": dropped}
        return [replace(group, **{field: value for field, value in changes.items() if value is not None})]

    return _exchange(classifier, [id], edit)


def merge_themes(classifier: Classifier, ids: Sequence[str]) -> Proposal:
    """The merged theme keeps the first name that a person has given."""
    if len(set(ids)) < 2:
        raise Invalid("Choose at least two themes to merge.")

    def edit(survey: Survey, chosen: list[Group], others: list[Described]) -> list[Group]:
        leaves = tuple(sorted(leaf for each in chosen for leaf in each.leaves))
        name = next((each.name for each in chosen if each.name), "")
        return [Group(leaves, name, parts=tuple(replace(each, parts=()) for each in chosen))]

    return _exchange(classifier, dict.fromkeys(ids), edit)


def split_theme(classifier: Classifier, id: str) -> Proposal:
    """A merged theme falls into its parts. Any other falls in two, and the larger half keeps a given name."""

    def edit(survey: Survey, chosen: list[Group], others: list[Described]) -> list[Group]:
        [group] = chosen
        if group.parts:
            taken = {category_key(each.group.name) for each in others}
            return [
                replace(each, name="") if category_key(each.name) in taken else each for each in group.parts
            ]
        if len(group.leaves) < 2:
            raise Conflict("This theme is too small to split.")
        smaller, larger = sorted(map(Group, cut(group.leaves, survey.gaps, 2)), key=survey.size_of)
        return [replace(larger, name=group.name), smaller]

    return _exchange(classifier, [id], edit)


def _exchange(
    classifier: Classifier,
    ids: Iterable[str],
    edit: Callable[[Survey, list[Group], list[Described]], list[Group]],
) -> Proposal:
    """Puts what `edit` makes of the chosen themes in their place. It also sees all the other themes."""

    def change(proposal: Proposal) -> Proposal:
        survey = open_survey(classifier, proposal)
        described = describe_themes(classifier, survey, proposal.groups)
        chosen = [find_theme(described, id).group for id in ids]
        made = edit(survey, chosen, [each for each in described if each.group not in chosen])
        kept = (each for each in proposal.groups if each not in chosen)
        return replace(proposal, groups=(*kept, *(replace(each, edited=True) for each in made)))

    return change_proposal(classifier, change)
