"""What a training is given: the stored examples, categories and pile."""

from ...engine.examples import Examples, TrainingSet
from ...records.documents import NONE_NAME, ready_tokens
from ...records.fields import field_rows
from ...records.pile import LANGUAGE_SAMPLE, MANY_EXAMPLES
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.segments import Stored
from ..pile import draw


def read_material(classifier: Classifier) -> tuple[list[Stored], TrainingSet]:
    """The examples as they are stored, and all that the engine learns from."""
    head = classifier.head
    documents = list(Corpus(classifier).documents(bool))
    names = [head.taxonomy.names(each.category_ids) for each in documents]
    sampled = [each.sampled for each in documents]
    repeats = [each.repeats for each in documents]
    arrivals = head.arrivals()
    unconsidered = [
        head.taxonomy.names(arrivals.unconsidered(each.label, each.labelled, each.unconsidered))
        for each in documents
    ]
    tones = [head.taxonomy.named_tones(each.tones, each.label) for each in documents]
    descriptions = {each.name: each.description for each in head.taxonomy.categories.values()}
    if head.sole_category:  # it is learnt against all else, as if that were a second category
        descriptions[NONE_NAME] = ""
        names = [own or (() if open else (NONE_NAME,)) for own, open in zip(names, unconsidered, strict=True)]
    examples = Examples(
        [each.text for each in documents],
        names,
        ready_tokens(documents),
        sampled,
        repeats if max(repeats, default=1) > 1 else None,
        field_rows(each.fields for each in documents),
        unconsidered if any(unconsidered) else None,
        tones if any(tones) else None,
    )
    return documents, TrainingSet(examples, descriptions, _pile(classifier), _typical(classifier))


def _pile(classifier: Classifier) -> list[str]:
    """Of a pile that the engine would not learn from, it needs only a sample."""
    head = classifier.head
    if head.learns_from_pile:
        return [each.text for each in Corpus(classifier).documents(lambda label: not label)]
    if (head.settings.reads_meaning or head.categorised < MANY_EXAMPLES) and head.uncategorised:
        return [each.text for each in draw(classifier, LANGUAGE_SAMPLE)]
    return []


def _typical(classifier: Classifier) -> dict[str, list[str]]:
    """By category, the texts that were typical of its themes, as long as they are still in the pile."""
    head, typical = classifier.head, dict[str, list[str]]()
    wanted = (key for keys in head.memory.typical.values() for key in keys)
    texts = {each.text_key: each.text for each in Corpus(classifier).with_keys(wanted) if not each.label}
    for theme, keys in head.memory.typical.items():
        if identity := head.taxonomy.follow(theme):
            name = head.taxonomy.categories[identity].name
            typical.setdefault(name, []).extend(texts[key] for key in keys if key in texts)
    return typical
