"""LabelIssue labels, the documents behind a confusion, and similar examples."""

import pytest

from app.engine.diagnostics.audit import dump_audit, load_audit
from app.engine.examples import Examples
from tests.engine.corpora import learn, support_messages, topics


def with_swaps(each):
    """Every twentieth billing document is filed as a bug."""
    examples, swapped = topics(each), set(range(0, each, 20))
    categories = [("bug",) if row in swapped else names for row, names in enumerate(examples.categories)]
    return Examples(examples.texts, categories), swapped


@pytest.mark.parametrize("each", [100, 8000], ids=["all held out", "some held out"])
def test_swapped_labels_are_the_suspects(each):
    examples, swapped = with_swaps(each)
    suspects = load_audit(dump_audit(learn(examples).audit)).label_issues
    found = [suspect for suspect in suspects[: len(swapped)] if suspect.row in swapped]
    assert len(found) >= 0.9 * len(swapped)
    assert len(suspects) <= 1.2 * len(swapped)
    assert {suspect.suggested for suspect in found} == {"billing"}


def test_sound_labels_raise_no_suspicion(linear):
    assert linear.audit.label_issues == []


def test_a_confusion_opens_its_documents():
    examples, swapped = with_swaps(100)
    audit = learn(examples).audit
    assert audit.confused("bug", "billing") == sorted(swapped)
    assert audit.confused("bug", "gone") == []


def test_an_example_is_most_like_itself(linear):
    found = linear.audit.similar(linear.model, topics(80).texts[123], None, 3)
    assert found[0] == (123, pytest.approx(1, abs=0.002))
    assert found[0][1] > found[1][1] >= found[2][1]
    assert linear.audit.similar(linear.model, "zzqx", None, 3) == []


def test_similar_examples_are_found_by_meaning(semantic, encode):
    [(row, _)] = semantic.audit.similar(semantic.model, "billed double", encode, 1)
    assert support_messages().texts[row] == "I was charged twice this month"
