"""Labels as scikit-learn encodes them, and fields on their way through its tools."""

import datetime
import warnings

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sklearn
from scipy.sparse import csr_array
from sklearn.base import clone
from sklearn.metrics import accuracy_score
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import app as sortwell
from app.estimator.columns import documents_of

pytestmark = pytest.mark.filterwarnings("error::UserWarning")

PLACES = ["sofa", "garden", "kitchen", "street", "attic", "porch"]
KINDS = {
    "dog barks": [1, 0, 0],
    "cat purrs": [0, 1, 0],
    "dog barks cat purrs": [1, 1, 0],
    "bird sings": [0, 0, 1],
}
TEXTS = [f"{kind} {place}" for place in PLACES for kind in KINDS]
MATRIX = np.array([*KINDS.values()] * len(PLACES))
NAMES = ["dog", "cat", "bird"]
ASKED = ["dog barks cat purrs", "bird sings", ""]
EXPECTED = [[1, 1, 0], [0, 0, 1], [0, 0, 0]]
FOLDS = KFold(2)

PAYEES = [f"acme order {number}" for number in range(24)]
BOUGHT = ["Tools", "Machines"] * 12
FIELDS = {"centre": ["shop", "plant"] * 12}


@pytest.mark.parametrize(
    "hold", [np.array, np.ndarray.tolist, csr_array, lambda it: it == 1, lambda it: it * 1.0]
)
def test_a_matrix_gives_a_matrix(linear, hold):
    linear.fit(TEXTS, hold(MATRIX))
    assert (linear.classes_.tolist(), linear.predict(ASKED).tolist()) == ([0, 1, 2], EXPECTED)
    assert linear.predict([]).shape == (0, 3)
    truth = np.array([[1, 0, 0], [0, 0, 1], [0, 0, 0]])
    assert linear.score(ASKED, hold(truth)) == accuracy_score(truth, linear.predict(ASKED)) == 2 / 3


@pytest.mark.parametrize(
    ("labels", "categories"),
    [
        (pd.DataFrame(MATRIX, columns=NAMES), {"bird": "It flies"}),
        (pl.DataFrame(MATRIX, NAMES), None),
        (MATRIX, NAMES),
    ],
)
def test_named_columns_keep_their_order_also_in_a_file(linear, tmp_path, labels, categories):
    linear.set_params(categories=categories).fit(TEXTS, labels).save(tmp_path / "pets.sortwell")
    for fitted in (linear, sortwell.load(tmp_path / "pets.sortwell")):
        assert (fitted.classes_.tolist(), fitted.predict(ASKED).tolist()) == (NAMES, EXPECTED)
        assert fitted.predict_proba(["bird sings"]).argmax() == 2
        assert fitted.classify(["bird sings"])[0].categories == ["bird"]


def test_a_column_or_a_row_of_zeros_and_a_missing_row(linear):
    labels = np.pad(MATRIX.astype(float), ((0, 2), (0, 1)))
    labels[-1] = np.nan
    linear.fit([*TEXTS, "lovely weather", "dog barks loudly"], labels)
    assert linear.predict(["lovely weather", "dog barks loudly"]).tolist() == [[0, 0, 0, 0], [1, 0, 0, 0]]
    assert linear.predict_proba(ASKED).shape == (3, 4)


@pytest.mark.parametrize(
    ("labels", "parameters", "cause"),
    [
        (MATRIX, {"categories": ["dog", "cat"]}, "3 columns"),
        (pd.DataFrame(MATRIX, columns=["dog", "Dog", "cat"]), {}, "a different category for each"),
        (MATRIX, {"rules": [{"contains": "fish", "category": "fish"}]}, "no column for the category “fish”"),
    ],
)
def test_a_matrix_that_does_not_fit_its_names(linear, labels, parameters, cause):
    with pytest.raises(ValueError, match=cause):
        linear.set_params(**parameters).fit(TEXTS, labels)


def test_a_matrix_in_cross_validation(linear):
    assert (
        cross_val_score(linear, TEXTS, MATRIX, cv=FOLDS, scoring="f1_micro", error_score="raise").min() > 0.8
    )
    assert cross_val_predict(linear, TEXTS, MATRIX, cv=FOLDS, method="predict_proba").shape == MATRIX.shape


@pytest.mark.parametrize(
    ("labels", "categories", "warning"),
    [
        (["dog", "cat", "both", "bird"], ["bird", "both", "cat", "dog"], None),
        (["dog", "cat", "both", "bird"], ["dog", "cat", "both", "bird"], "0 is “bird”"),
        ([4, 3, 2, 1], [1, 2, 3, 4], "0 is “1”"),
        (["dog", "cat", "both", "bird"], ["dog", "cat", "both", "bird", "fish"], "go unused"),
        (["dog", "cat", "both", "bird"], ["dog"], "go unused"),
    ],
)
def test_cross_validated_likelihoods_with_categories(linear, labels, categories, warning):
    labels = labels * len(PLACES)
    expected = linear.fit(TEXTS[12:], labels[12:]).predict_proba(TEXTS[:12])
    linear.set_params(categories=categories, rules=[{"contains": "woof", "category": labels[0]}])
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        found = cross_val_predict(linear, TEXTS, labels, cv=FOLDS, method="predict_proba")
    assert found[:12] == pytest.approx(expected, abs=0.05)
    assert [warning in str(each.message) for each in caught] == [True, True] * bool(warning)


def test_numbers_that_stand_for_names_come_back_also_from_a_file(linear, tmp_path):
    linear.set_params(categories=["cat", "dog"]).fit(TEXTS[:2], [1, 0]).save(tmp_path / "pets.sortwell")
    for fitted in (linear, sortwell.load(tmp_path / "pets.sortwell")):
        assert (fitted.predict(["dog barks"]).tolist(), fitted.classify(["dog barks"])[0].categories) == (
            [1],
            ["dog"],
        )


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_routed_fields_reach_fit_and_score(linear, frame):
    params = {"fields": frame(FIELDS)}
    with sklearn.config_context(enable_metadata_routing=True):
        for estimator in (linear, make_pipeline(FunctionTransformer(), linear)):
            scores = cross_val_score(estimator, PAYEES, BOUGHT, cv=FOLDS, params=params, error_score="raise")
            assert scores.tolist() == [1, 1]
        assert (
            GridSearchCV(linear, {"stemming": [True]}, cv=FOLDS).fit(PAYEES, BOUGHT, **params).best_score_
            == 1
        )


def test_a_request_under_another_name_survives_a_clone(linear):
    with sklearn.config_context(enable_metadata_routing=True):
        twin = clone(linear.set_fit_request(fields="rest").set_score_request(fields="rest"))
        assert (
            cross_val_score(twin, PAYEES, BOUGHT, cv=FOLDS, params={"rest": pd.DataFrame(FIELDS)}).min() == 1
        )
    with pytest.raises(TypeError, match="takes no “colour”"):
        linear.set_fit_request(colour=True)


def test_missing_fields_warn(linear):
    with pytest.warns(UserWarning, match="without these fields: centre.*enable_metadata_routing"):
        cross_val_score(linear, PAYEES, BOUGHT, cv=FOLDS, params={"fields": pd.DataFrame(FIELDS)})
    linear.fit(PAYEES, BOUGHT, fields=FIELDS)
    with pytest.warns(UserWarning, match="centre"):
        linear.predict(["acme"], fields={"center": ["shop"]})
    assert len(linear.predict(["acme"], fields={"Centre": [None]})) == 1


def test_polars_gives_the_same_fields_as_plain_lists():
    columns = {"amount": [9, None], "day": [datetime.date(2025, 1, 2), None], "centre": ["shop", "plant"]}
    documents, _ = documents_of(["a", "b"], pl.DataFrame(columns))
    assert documents == documents_of(["a", "b"], columns)[0]
    assert documents[0].fields == {"amount": "9", "day": "2025-01-02", "centre": "shop"}
