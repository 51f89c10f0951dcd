"""Holding rules against the stored documents: how many each matches, and how many contradict it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from ...errors import Damaged
from ...records.rules import Rule
from ...records.settings import Settings, least_sure_likelihood
from ...records.taxonomy import Taxonomy
from ...repository.classifier import Classifier
from ...repository.head import Head
from ...repository.rules import load_rules, with_rules
from ...repository.segments import Stored
from .matching import Rulebook

_SHOWN = 3


class RuleCounts(Struct):
    """Of stored documents, each as often as its row was repeated."""

    matches: int = 0
    agree: int = 0
    contradicts: int = 0
    contradicted: list[Stored] = []  # the first few

    def is_doubtful(self, settings: Settings) -> bool:
        """A rule is held to the same floor as a model's answer."""
        judged = self.agree + self.contradicts
        return bool(judged) and self.agree / judged < least_sure_likelihood(settings.target_precision)


def living(rules: Iterable[Rule], taxonomy: Taxonomy) -> list[Rule]:
    """Each with the category that its own has become. Without one, a rule does not apply."""
    return [replace(rule, category=now) for rule in rules if (now := taxonomy.follow(rule.category))]


def tally(rules: Sequence[Rule], documents: Iterable[Stored]) -> dict[str, RuleCounts]:
    """By the id of each living rule."""
    rulebook, tallies = Rulebook(rules), {rule.id: RuleCounts() for rule in rules}
    for document in documents if rules else ():
        for rule in rulebook.matching(document.text, document.fields):
            counts = tallies[rule.id]
            counts.matches += document.repeats
            if rule.category in document.category_ids:
                counts.agree += document.repeats
            elif document.label:
                counts.contradicts += document.repeats
                counts.contradicted += [document][: _SHOWN - len(counts.contradicted)]
    return tallies


def recheck_rules(classifier: Classifier, examples: Sequence[Stored]) -> None:
    """Note which rules the examples contradict, so that an answer need not count. Training calls this."""
    head = classifier.head
    with suppress(Damaged):  # classifying reports it
        tallies = tally(living(load_rules(classifier, head), head.taxonomy), examples)
        doubts = {id: counts.is_doubtful(head.settings) for id, counts in tallies.items()}

        def change(head: Head) -> Head:
            rules = load_rules(classifier, head)
            judged = [replace(rule, doubted=doubts.get(rule.id, rule.doubted)) for rule in rules]
            return with_rules(classifier, head, judged)

        if doubts:
            classifier.update(change)
