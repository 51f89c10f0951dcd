"""Finding themes: among a classifier's pile as a job, or among texts that are stored nowhere."""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import count as counting

import numpy as np
from msgspec.structs import asdict, replace

from ...engine.encoders import Embeddings, Encode
from ...engine.themes.discovery import ThemeTree, discover_themes
from ...engine.themes.passages import Units, units_of
from ...errors import Conflict, Invalid
from ...jobs.leases import Lease, Suspend
from ...jobs.queue import JobQueue
from ...jobs.state import FindThemes
from ...records import limits
from ...records.documents import Document
from ...records.ids import new_id
from ...records.results import Result
from ...records.themes import Themed
from ...repository.classifier import Classifier
from ...repository.corpus import Corpus
from ...repository.files import find_file
from ...repository.head import Head
from ...repository.segments import Stored
from ...repository.themes import (
    Finding,
    Proposal,
    change_proposal,
    load_finding,
    load_proposal,
    store_finding,
)
from ...repository.vectors import StoredVectors
from ..classifying import open_sorter
from ..pile import unlabelled_numbers
from ..table.rows import all_rows, file_rows
from ..training.trainer import Trainer
from .arranging import carried_over, groups_of
from .describing import Survey

_ENCODING_SHARE = 0.9  # of the work
_SORTED_AT_ONCE = 5_000
# A text whose best category is less likely than this may well fit none. At 0.5, most texts of a missing
# category went unnoticed, because they were taken for a related one.
_UNLIKELY = 0.7


def find_among_texts(
    texts: Sequence[str],
    encode: Encode,
    count: int | None = None,
    progress: Callable[[float], None] = lambda share: None,
    multi_label: bool | None = None,
) -> Themed:
    units = units_of(texts, encode, None, multi_label)
    tree = discover_themes(units.texts, encode, progress=progress)
    finding = _finding(tree, units, range(len(texts)), [1] * len(texts))
    survey = Survey("", finding, np.arange(len(units.texts)), [units.texts[at] for at in finding.exemplars])
    described = survey.describe(groups_of(tree.gaps, count or tree.suggested))
    names = {leaf: each.theme.name for each in described for leaf in each.group.leaves}
    tallies = [Counter[str]() for _ in texts]
    for owner, leaf in zip(units.owners, finding.leaves, strict=True):
        if leaf in names:
            tallies[owner][names[leaf]] += 1
    all_names = [[name for name, _ in each.most_common()] for each in tallies]
    firsts = [next(iter(each), None) for each in all_names]
    return Themed(**asdict(survey.summarise(described)), names=firsts, all_names=all_names)


def start_finding(classifier: Classifier, queue: JobQueue, task: FindThemes) -> str:
    """The job's id. Until it ends, the themes from before stay."""
    if task.among == "unmatched" and not classifier.head.trainable:
        raise Conflict("This classifier cannot sort yet, so no text is new to it. Look among all its texts.")
    if task.file:
        find_file(classifier.head, task.file)
    id = new_id()
    change_proposal(classifier, lambda proposal: replace(proposal, awaited=id))
    return queue.submit(task, id)


def run_finding(trainer: Trainer, task: FindThemes, lease: Lease) -> Proposal:
    classifier, id = trainer.classifier, lease.job.id
    head, encode = classifier.head, _through_store(trainer, lease)
    documents = classifier.reading(
        lambda: list(Corpus(classifier).fetch(unlabelled_numbers(classifier, task.file)))
    )
    if task.among == "unmatched":
        documents = _unmatched(trainer, documents, encode, lease)
    repeats = _rows_of(classifier, documents, task.file)
    several = _several(head) if task.multi_label is None else task.multi_label
    units = units_of([each.text for each in documents], encode, head.settings.encoder, several)
    tree = discover_themes(
        units.texts,
        encode,
        repeats=[repeats[owner] for owner in units.owners],
        encoder=head.settings.encoder,
        progress=lambda share: lease.advance(_ENCODING_SHARE * share),
    )
    finding = _finding(tree, units, [each.number for each in documents], repeats)
    before = load_proposal(classifier)
    earlier = load_finding(classifier, before.finding) if task.keep_edits and before.finding else None
    edited = carried_over(before.groups, earlier, finding) if earlier else []
    groups = groups_of(tree.gaps, task.count or tree.suggested, edited)
    found = Proposal(
        finding=id, among=task.among, file=task.file, groups=groups, next_number=head.next_number
    )
    lease.confirm()
    store_finding(classifier, id, finding)
    change_proposal(classifier, lambda proposal: found if proposal.awaited == id else proposal)
    return found


def _rows_of(classifier: Classifier, documents: list[Stored], file: str | None) -> list[int]:
    """How many rows each stands for. Documents that have the same text share its rows."""
    rows = file_rows(classifier, file) if file else all_rows(classifier)
    left = dict(zip(rows.keys.tolist(), rows.repeats.tolist(), strict=True))
    copies = Counter(each.text_key for each in documents)
    return [max(left.pop(each.text_key, 0) - copies[each.text_key] + 1, 1) for each in documents]


def _several(head: Head) -> bool | None:
    """Whether a text can have several categories. Until a setting or a category says, the texts decide."""
    return head.multi_label if head.categories else head.settings.multi_label


def _finding(tree: ThemeTree, units: Units, numbers: Sequence[int], repeats: Sequence[int]) -> Finding:
    return Finding(
        tree.gaps,
        tree.suggested,
        tree.note,
        [numbers[owner] for owner in units.owners],
        [repeats[owner] for owner in units.owners],
        tree.leaves.tolist(),
        tree.exemplars.tolist(),
        units.spans,
    )


def _through_store(trainer: Trainer, lease: Lease) -> Encode:
    """Each vector is stored, so a runner that takes the job over goes on where this one stopped."""
    vectors, shards = StoredVectors(trainer.classifier), counting()

    def before_shard(name: str, left: Sequence[str]) -> None:
        if next(shards) and lease.out_of_time:
            raise Suspend

    def encode(name: str, texts: Sequence[str]) -> Embeddings:
        return vectors.of(name, texts, trainer.encoders.encode, before_shard)

    return encode


def _unmatched(trainer: Trainer, documents: list[Stored], encode: Encode, lease: Lease) -> list[Stored]:
    sorter, unmatched = open_sorter(trainer), list[Stored]()
    sorter.encode = encode
    for start in range(0, len(documents), _SORTED_AT_ONCE):
        part = documents[start : start + _SORTED_AT_ONCE]
        results = sorter.answer([Document(each.text, fields=each.fields) for each in part], 1)
        unmatched += [each for each, result in zip(part, results, strict=True) if _fits_none(result)]
        lease.advance(_ENCODING_SHARE / 2 * (start + len(part)) / len(documents))
    if len(unmatched) < limits.FEWEST_THEME_TEXTS:
        raise Invalid(
            f"Too few texts fit none of the categories to find themes in. It takes "
            f"{limits.FEWEST_THEME_TEXTS}, and Sortwell found {len(unmatched)}."
        )
    return unmatched


def _fits_none(result: Result) -> bool:
    return result.verdict == "none" or (
        result.verdict == "unsure" and all(each.likelihood < _UNLIKELY for each in result.ranking)
    )
