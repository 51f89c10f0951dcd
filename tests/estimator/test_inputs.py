"""Texts and labels as programs hold them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest

import app as sortwell

TEXTS = ["the cat purrs", "a cat naps", "the dog barks", "a dog digs"]
ASKED = ["dog barks", "cat purrs"]
PETS = ["cat", "cat", "dog", "dog"]


@pytest.mark.parametrize(
    "hold",
    [
        tuple,
        iter,
        np.array,
        lambda values: np.array(values, object)[:, None],
        lambda values: pd.Series(values, index=[7, 7, 0, 1][: len(values)]),
        lambda values: pd.Series(values, dtype="category"),
        lambda values: pd.DataFrame({"column": values}),
        pl.Series,
        lambda values: pl.DataFrame({"column": values}),
    ],
)
def test_every_kind_of_column_gives_the_same(linear, hold):
    expected = linear.fit(TEXTS, PETS).predict_proba(ASKED)
    assert linear.fit(hold(TEXTS), hold(PETS)).predict(hold(ASKED)).tolist() == ["dog", "cat"]
    assert (linear.predict_proba(hold(ASKED)) == expected).all()


@pytest.mark.parametrize(("cat", "dog"), [(10, 9), (-1, 0), (True, False), (0.5, 2.0), ("10", "9")])
def test_labels_keep_their_type_and_numpys_order_also_in_a_file(linear, tmp_path, cat, dog):
    labels = np.array([cat, cat, dog, dog])
    linear.fit(TEXTS, labels).save(tmp_path / "pets.sortwell")
    for fitted in (linear, sortwell.load(tmp_path / "pets.sortwell")):
        assert repr(fitted.predict(ASKED).tolist()) == repr([dog, cat])
        assert repr(fitted.classes_.tolist()) == repr(np.unique(labels).tolist())
        assert fitted.classes_[fitted.predict_proba(ASKED).argmax(axis=1)].tolist() == [dog, cat]


@pytest.mark.parametrize(
    "labels",
    [
        [1, 1, 2, 2, None],
        [1, 1, 2, 2, pd.NA],
        [1, 1, 2, 2, " "],
        pd.Series([1, 1, 2, 2, None]),
        pd.Series([1, 1, 2, 2, None], dtype="Int64"),
    ],
)
def test_a_missing_label_is_no_category(linear, labels):
    linear.fit([*TEXTS, "a bird sings"], labels)
    assert linear.classes_.tolist() == [1, 2]
    assert linear.classify(["dog barks"])[0].categories == ["2"]
    assert linear.score([*TEXTS, "a bird sings"], labels) == 1


def test_lists_of_labels_come_back_as_lists(linear, examples, tmp_path):
    numbers = {"Account": [1], "Billing": np.array([2, 9]), "Refunds": (3, 9)}
    labels = pd.Series([numbers.get(label, {4}) for label in examples[1]])
    linear.fit(examples[0], labels).save(tmp_path / "tags.sortwell")
    asked = ["reset my password", "I want a refund", ""]
    for fitted in (linear, sortwell.load(tmp_path / "tags.sortwell")):
        assert list(map(sorted, fitted.predict(asked))) == [[1], [3, 9], []]
        assert fitted.predict_proba(asked)[1].sum() > 1.2
    assert linear.score(asked, [[1], [3], []]) == 0.5
    assert linear.fit(TEXTS, [[pet] for pet in PETS]).predict(ASKED) == [["dog"], ["cat"]]


def test_spellings_of_a_label_are_one_category(linear):
    linear.fit(TEXTS, ["Cat", "cat ", "dog", "DOG"])
    assert linear.classes_.tolist() == ["Cat", "dog"]
    assert linear.score(ASKED, ["Dog", "CAT"]) == 1


def test_a_locked_list_of_categories_leaves_other_labels_out(linear):
    linear.set_params(categories=np.array([2, 1, 0]), locked=True)
    with pytest.warns(UserWarning, match="left out: 1"):
        linear.fit([*TEXTS, "a bird sings"], [1, 1, 2, 2, 3])
    assert linear.classes_.tolist() == [0, 1, 2]
    assert linear.predict_proba(ASKED).argmax(axis=1).tolist() == [2, 1]


def test_a_blank_text_is_left_out_with_a_warning_and_still_gets_an_answer(linear):
    with pytest.warns(UserWarning, match=r"left out: 2\. The first is at position 4\. The text is blank"):
        linear.fit([*TEXTS, np.nan, " ", 404, "half a pair \ud83d"], [*PETS, *PETS])
    assert [result.reason for result in linear.classify([None, ""])] == ["empty", "empty"]
    assert linear.predict([None]).shape == (1,)
    assert (linear.predict([]).shape, linear.predict_proba([]).shape) == ((0,), (0, 2))


@pytest.mark.parametrize("algorithm", ["linear", "sortdc", "bar"])
def test_likelihoods_add_up_to_one(algorithm, examples):
    fitted = sortwell.Classifier(algorithm=algorithm).fit(*examples)
    asked = ["reset my password", "zzz", ""]
    assert fitted.predict_proba(asked).sum(axis=1) == pytest.approx(1)
    assert fitted.classes_[fitted.predict_proba(asked)[0].argmax()] == fitted.predict(asked)[0]


@pytest.mark.parametrize(
    ("texts", "labels", "error", "cause"),
    [
        ("the cat purrs", ["cat"], TypeError, "Put a single one in a list"),
        (set(TEXTS), PETS, TypeError, "not set"),
        ([1, 2, 3, 4], PETS, TypeError, "position 0 is int"),
        (np.zeros((4, 9)), PETS, ValueError, "no vectoriser"),
        (pd.DataFrame({"a": TEXTS, "b": TEXTS}), PETS, ValueError, "Choose one column"),
        (TEXTS, 2 * np.eye(4), ValueError, "0 or 1"),
        (TEXTS, PETS[:3], ValueError, "4 texts and 3 labels"),
        (TEXTS, [{"a": 1}] * 4, TypeError, "not dict"),
        (TEXTS, ["cat"] * 4, ValueError, "second category"),
        ([], [], ValueError, "two categories"),
    ],
)
def test_a_mistake_is_named_and_the_earlier_fit_stays(linear, texts, labels, error, cause):
    linear.fit(TEXTS, PETS)
    with pytest.raises(error, match=cause):
        linear.fit(texts, labels)
    assert linear.predict(ASKED).tolist() == ["dog", "cat"]


def test_a_wrong_setting_is_named():
    with pytest.raises(ValueError, match="no parameter “colour”"):
        sortwell.Classifier(colour="red")
    with pytest.raises(ValueError, match="“target_precision” must be a number"):
        sortwell.Classifier(target_precision=95).fit(TEXTS, PETS)


def test_labels_come_back_with_their_spaces_also_from_a_file(tmp_path):
    texts, labels = ["cats purr", "a cat purrs", "dogs bark", "a dog barks"], [" z", " z", "a  b ", "a  b "]
    fitted = sortwell.Classifier(algorithm="linear").fit(texts, labels)
    fitted.save(tmp_path / "pets.sortwell")
    for each in (fitted, sortwell.load(tmp_path / "pets.sortwell")):
        assert (list(each.predict(texts)), list(each.classes_)) == (labels, [" z", "a  b "])
        assert list(each.predict_proba(texts).argmax(axis=1)) == [0, 0, 1, 1]


@pytest.mark.usefixtures("encoders")
def test_tones_are_a_persons_word_and_an_unknown_one_is_refused():
    texts, labels = ["The soup was lovely", "The waiter was rude", "The bread was stale"], [1, 2, 1]
    classifier = sortwell.Classifier(tone=True, encoder="minilm").fit(
        texts, labels, tones=["mixed", {2: "Neutral"}, None]
    )
    assert [each.tones for each in classifier.classify(texts)] == [
        {"1": "mixed"},
        {"2": "neutral"},
        {"1": "negative"},
    ]
    with pytest.raises(ValueError, match="positive, negative, neutral or mixed"):
        classifier.fit(texts, labels, tones=["happy", None, None])
