"""The segments, their index and their merging, held against a plain dictionary."""

import tempfile
from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule
from xxhash import xxh3_64_intdigest

from app.config import Config
from app.errors import NotFound
from app.records.documents import Document, tidy
from app.repository import compaction, draft, segment_objects, segments
from app.repository.catalog import Catalog
from app.repository.corpus import Corpus
from app.repository.fingerprints import text_keys
from app.service import categories, documents
from app.service.classifiers import create_classifier, open_classifier
from app.service.imports.importing import import_documents

IDS = st.integers(0, 15).map(str)
NAMES = st.sampled_from("abc")
DOCUMENTS = st.builds(
    Document,
    st.integers(0, 9).map("text {}".format),
    st.lists(NAMES, max_size=2, unique=True).map(tuple),
    IDS,
)


class Documents(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.folder = tempfile.TemporaryDirectory()
        self.classifier = create_classifier(Catalog(Config(store=self.folder.name)), "c", {})
        self.expected = {}

    def teardown(self):
        self.folder.cleanup()

    @rule(document=DOCUMENTS)
    def add(self, document):
        documents.add_document(self.classifier, document)
        self.expected[document.id] = (document.text, document.categories)

    @rule(rows=st.lists(DOCUMENTS, min_size=1, max_size=12))
    def add_many(self, rows):
        import_documents(self.classifier, rows)
        self.expected.update((row.id, (row.text, row.categories)) for row in rows)

    @rule(id=IDS)
    def delete(self, id):
        if self.expected.pop(id, None):
            documents.delete_documents(self.classifier, [id])
        with pytest.raises(NotFound):
            documents.get_document(self.classifier, id)

    @precondition(lambda self: "a" in self.classifier.head.categories)
    @rule()
    def merge(self):
        categories.change_category(self.classifier, "a", "b")
        categories.add_category(self.classifier, "a")  # or the old name would go on meaning “b”
        left = {each.id for each in Corpus(self.classifier).documents()}
        merged = {
            id: (text, tuple(dict.fromkeys(name.replace("a", "b") for name in names)))
            for id, (text, names) in self.expected.items()
        }
        self.expected = {id: each for id, each in merged.items() if id in left}
        assert {(text, frozenset(names)) for text, names in merged.values()} == {
            (text, frozenset(names)) for text, names in self.expected.values()
        }

    @rule()
    def compact_and_restart(self):
        compaction.compact(self.classifier)
        self.classifier = open_classifier(Catalog(Config(store=self.folder.name)), "c")
        assert sum(len(segment.directory().numbers) for segment, _ in Corpus(self.classifier).layers) == len(
            self.expected
        )

    @invariant()
    def agrees(self):
        head, corpus = self.classifier.head, Corpus(self.classifier)
        assert [
            (each.id, (each.text, head.taxonomy.names(each.category_ids))) for each in corpus.documents()
        ] == list(self.expected.items())
        assert head.documents == len(self.expected)
        assert +Counter(head.categories) == Counter(
            name for _, names in self.expected.values() for name in names
        )
        assert head.with_several == sum(len(names) > 1 for _, names in self.expected.values())
        same = [id for id, (text, _) in self.expected.items() if text == "text 0"]
        assert [each.id for each in corpus.with_keys(text_keys(["text 0"]))] == same


def test_any_sequence_of_changes_matches_a_dictionary(monkeypatch):
    # Tiny sizes, so that a few documents fill many pages, blocks and segments.
    for module, name, size in [
        (segments, "_BLOCK_BYTES", 200),
        (segments, "_PAGE_PAIRS", 2),
        (segment_objects, "_READ_WHOLE_BYTES", 300),
        (segments, "_BRIDGED_BLOCKS", 1),
        (compaction, "_MERGE_ALWAYS_BYTES", 0),
        (compaction, "SEGMENT_BYTES", 1500),
        (draft, "SEGMENT_BYTES", 600),
    ]:
        monkeypatch.setattr(module, name, size)
    Documents.TestCase.settings = settings(max_examples=25, stateful_step_count=30)
    Documents.TestCase().runTest()


@given(st.lists(st.text(st.sampled_from("ab \t\n\r\x1f\x85\xa0\u2028\u3000ée\u0301ﬁ\x00ÿ"))))
def test_a_text_key_is_the_digest_of_the_tidy_text(texts):
    assert text_keys(texts) == [xxh3_64_intdigest(tidy(text).encode()) for text in texts]


def test_one_document_and_one_page_never_read_the_corpus(installation, classifier, monkeypatch):
    import_documents(
        classifier, [Document(f"{n} " + "word " * 100, (f"c{n % 50}",), str(n)) for n in range(20_000)]
    )
    for work in (
        lambda fresh: documents.add_document(fresh, Document("new", ("c1",))),
        lambda fresh: documents.change_document(fresh, "9000", None, ["c2"]),
        lambda fresh: documents.delete_documents(fresh, ["123"]),
        lambda fresh: documents.list_documents(fresh, start=15_000, count=25),
    ):
        fresh = open_classifier(Catalog(installation.config), "c")
        sizes = _record_reads(fresh.store, monkeypatch)
        work(fresh)
        assert 0 < sum(sizes) < classifier.head.characters / 50


def test_single_writes_leave_few_segments(classifier):
    for number in range(400):
        documents.add_document(classifier, Document(f"{number} " + "word " * 200))
    assert len(classifier.head.segments) <= 5


def _record_reads(store, monkeypatch):
    sizes, get = [], store.get

    def recorded(*arguments):
        data = get(*arguments)
        sizes.append(len(data))
        return data

    monkeypatch.setattr(store, "get", recorded)
    return sizes
