"""Which categories a theme has become. Their typical texts tell, also after an edit or a new search."""

from collections import Counter
from collections.abc import Sequence

from ...records.themes import Themes
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.themes import Group, Proposal
from .describing import Described, Survey, open_survey


def themes_of(classifier: Classifier, proposal: Proposal) -> Themes:
    survey = open_survey(classifier, proposal)
    return survey.summarise(describe_themes(classifier, survey, proposal.groups))


def describe_themes(classifier: Classifier, survey: Survey, groups: Sequence[Group]) -> list[Described]:
    """A theme that has become a category bears that category's name, unless it has been given another."""
    taxonomy, described = classifier.head.taxonomy, survey.describe(groups)
    typed = {each.theme.id: taxonomy.find(each.group.name) for each in described if each.group.name}
    held: dict[str, list[str]] = {}
    for identity, home in _homes(classifier, survey, described).items():
        if identity not in typed.values():
            held.setdefault(home, []).append(identity)
    for group, theme, _ in described:
        others = held.get(theme.id, [])
        if group.name:
            own = typed[theme.id]
        elif len(others) == 1 or (others and group.edited):
            own, *others = others
        else:
            own = None if others else taxonomy.find(theme.name)
        if own:
            theme.name = theme.category = taxonomy.categories[own].name
        theme.holds = list(taxonomy.names(others))
    return described


def _homes(classifier: Classifier, survey: Survey, described: Sequence[Described]) -> dict[str, str]:
    """By a category's identity, the id of the theme that has half of its unlabelled typical texts or more."""
    head, typical = classifier.head, dict[str, set[int]]()
    for first, keys in head.memory.typical.items():
        if identity := head.taxonomy.follow(first):
            typical.setdefault(identity, set()).update(keys)
    if not typical:
        return {}
    wanted = set[int]().union(*typical.values())
    documents = classifier.reading(lambda: list(Corpus(classifier).with_keys(wanted)))
    numbers = {each.text_key: each.number for each in documents if not each.label}
    # The smallest first: if several themes have all of those texts, that one is about them alone.
    members = {each.theme.id: {*survey.members(each.group)} for each in reversed(described)}
    homes = {}
    for identity, own_keys in typical.items():
        own = {numbers[key] for key in own_keys if key in numbers}
        counts = Counter({theme: len(own & theirs) for theme, theirs in members.items()})
        for theme, count in counts.most_common(1):
            if count and 2 * count >= len(own):
                homes[identity] = theme
    return homes
