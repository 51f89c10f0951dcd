"""Training: repeatable, robust to odd examples, and honest in its report."""

import math
import random

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from app.engine.diagnostics.audit import dump_audit, load_audit
from app.engine.diagnostics.evaluation import evaluate
from app.engine.examples import Examples
from app.engine.model_file import dump_model, load_model
from tests.engine.corpora import (
    TOPICS,
    answer,
    examples_of,
    joined,
    learn,
    overlapping,
    tagged,
    topics,
)  # fmt: skip


def test_the_order_of_the_examples_changes_nothing(linear):
    examples = topics(80)
    shuffled = learn(examples.take(random.Random(0).sample(range(240), 240)))
    assert dump_model(shuffled.model) == dump_model(linear.model)
    assert shuffled.report == linear.report


def test_category_names_come_back_exactly():
    names = ["Billing / refunds", "a b", "50%", "..", "constructor", "2", "null", "<script>\x07"]
    words = ["apple", "bridge", "candle", "dragon", "engine", "forest", "garden", "harbour"]
    trained = learn(examples_of({name: [word] for name, word in zip(names, words, strict=True)}))
    results = load_model(dump_model(trained.model)).classify(words, None)
    assert [result.categories for result in results] == [[name] for name in names]


def test_a_category_with_one_example_is_learnt_but_not_judged():
    trained = learn(joined(topics(40), examples_of({"jobs": ["vacancy salary interview"]})))
    jobs = next(category for category in trained.report.categories if category.id == "jobs")
    assert (jobs.documents, jobs.judged, jobs.precision, jobs.recall) == (1, 0, None, None)
    assert "cannot judge" in jobs.note
    result = answer(trained, "salary for the vacancy")
    assert (result.verdict, result.categories) == ("unsure", ["jobs"])


def test_too_few_documents_give_no_accuracy():
    report = learn(topics(2)).report
    assert (report.accuracy, report.accuracy_interval, report.more_examples) == (None, None, "unknown")


def test_the_report_foretells_a_test():
    sizes = dict.fromkeys(TOPICS, 400)
    trained = learn(overlapping(sizes))
    report, tested = trained.report, evaluate(trained.model, overlapping(sizes, seed=1), None)
    assert report.accuracy == pytest.approx(tested.accuracy, abs=0.04)
    assert report.accuracy_interval[0] < report.accuracy < report.accuracy_interval[1] < 0.97
    assert report.largest_share == pytest.approx(1 / 3, abs=1e-3)
    assert tested.calibration_error < 0.05
    assert sum(each.documents for each in report.confusions) == round((1 - report.accuracy) * report.judged)
    shares = [step.share for step in report.coverage]
    assert shares == sorted(shares, reverse=True)
    assert shares[0] > shares[-1]


def test_top_terms_are_the_categorys_own(linear):
    for category in linear.report.categories:
        assert len(category.telling_words) == 10
        assert set(category.telling_words) <= set(TOPICS[category.id].split())


def test_several_categories_a_document_are_found_from_the_data():
    trained = learn(tagged(300))
    assert trained.report.multi_label
    assert evaluate(trained.model, tagged(200, seed=1), None).micro_f1 > 0.95
    both = "the refund invoice payment for my parcel delivery courier"
    assert set(answer(trained, both).categories) == {"billing", "shipping"}
    assert len(answer(learn(tagged(300), multi_label=False), both).categories) == 1


def test_a_rare_category_is_given_beside_a_common_one():
    rare = [f"{text} lawyer lawsuit" for text in topics(4, seed=2).texts[:4]]
    trained = learn(joined(tagged(400), Examples(rare, [("billing", "legal")] * 4)))
    assert set(answer(trained, "my lawyer has a lawsuit about the invoice refund").categories) == {
        "billing",
        "legal",
    }


ODD_TEXTS = st.sampled_from(["", " ", "a", "!!", "1 2", "same text", "中文", "x" * 500]) | st.text(
    max_size=30
)
ODD_SETTINGS = st.fixed_dictionaries(
    {"algorithm": st.sampled_from(["linear", "linear", "sortdc", "bar"])},
    optional={
        "multi_label": st.booleans(),
        "words": st.booleans(),
        "words_min_length": st.sampled_from([0, 100]),
        "tokens_max_length": st.just(1),
        "ngrams_words": st.sampled_from([(), 1, (2, 8)]),
        "ngrams_chars": st.sampled_from([(), 1, (2, 8)]),
    },
)


@pytest.mark.filterwarnings("error")
@settings(max_examples=80)
@given(
    st.lists(st.tuples(ODD_TEXTS, st.sampled_from([("a",), ("b",), ("c", "a")])), max_size=12),
    st.tuples(ODD_TEXTS, ODD_TEXTS),
    st.none() | st.dictionaries(st.text(max_size=3), st.integers(0, 10**9), max_size=2),
    ODD_SETTINGS,
)
def test_any_examples_and_settings_train_and_answer(rows, first_two, ready, chosen):
    texts = [*first_two, *(text for text, _ in rows)]
    tokens = [ready] + [None] * (len(texts) - 1)
    examples = Examples(texts, [("a",), ("b",), *(names for _, names in rows)], tokens)
    trained = learn(examples, **chosen)
    model, audit = load_model(dump_model(trained.model)), load_audit(dump_audit(trained.audit))
    for text, result in zip(texts, model.classify(texts, None, tokens=tokens), strict=True):
        assert all(0 <= each.likelihood <= 1 for each in result.ranking)
        assert bool(result.categories) == (result.verdict != "none") == (result.reason is None)
        assert all(math.isfinite(each.weight) for each in model.explain(text, "a", None))
        assert all(0 < similarity <= 1 for _, similarity in audit.similar(model, text, None, 2))
    for report in (trained.report, evaluate(model, examples, None)):
        assert msgspec.json.decode(msgspec.json.encode(report), type=type(report)) == report


def quoting(examples, quoted):
    reply = "{}\n\nKind regards\nJo Smith\n\nOn 4 March 2026, Help Desk <help@example.com> wrote:\n> {}"
    return Examples(list(map(reply.format, examples.texts, quoted)), examples.categories)


def test_a_quoted_message_does_not_decide(linear):
    [text] = quoting(examples_of({"bug": ["it crashed with an error"]}), [TOPICS["billing"]]).texts
    assert answer(linear, text) == answer(linear, "it crashed with an error")
    assert {text[each.start : each.end] for each in linear.model.explain(text, "bug", None)} >= {"error"}


def test_quotes_are_read_only_where_they_clearly_help():
    examples, blank = topics(30), examples_of({name: ["I agree with that"] * 30 for name in TOPICS})
    shuffled = random.Random(0).sample(examples.texts, 90)
    [text] = quoting(examples_of({"bug": ["an error"]}), [TOPICS["billing"]]).texts
    assert answer(learn(quoting(examples, shuffled)), text).ranking[0].id == "bug"
    assert answer(learn(quoting(blank, examples.texts)), text).ranking[0].id == "billing"


@pytest.mark.parametrize("copies", [1, 12])
@pytest.mark.parametrize("animals", [("cat", "dog"), ("cat", "dog", "cow")])
def test_a_handful_of_texts_with_several_categories_get_only_their_own(animals, copies):
    sounds = {"cat": "cat purrs", "dog": "dog barks", "cow": "cow moos"}
    labels = [*((name,) for name in animals), ("cat", "dog")]
    texts = {" ".join(map(sounds.get, names)): names for names in labels}
    numbered = {f"{text} {number}": names for text, names in texts.items() for number in range(copies)}
    trained = learn(Examples(list(numbered), list(numbered.values())))
    assert {text: tuple(sorted(answer(trained, text).categories)) for text in texts} == texts
