"""scikit-learn's own tools on Sortwell's classifier."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV, KFold, cross_val_predict, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils.validation import check_is_fitted

import app as sortwell


def test_a_clone_has_the_parameters_and_is_not_fitted(examples):
    original = sortwell.Classifier(algorithm="linear", stopwords=["the"], categories=["Billing"])
    twin = clone(original.fit(*examples))
    assert is_classifier(twin)
    assert twin.get_params() == original.get_params()
    assert repr(twin) == "Classifier(categories=['Billing'], algorithm='linear', stopwords=['the'])"
    check_is_fitted(original)
    for use in (check_is_fitted, lambda it: it.predict(["a"]), lambda it: it.save("a.sortwell")):
        with pytest.raises(NotFittedError):
            use(twin)


@pytest.mark.parametrize("scoring", [None, "f1_macro", "roc_auc_ovr"])
def test_cross_validation(linear, examples, scoring):
    texts, labels = examples
    numbers = pd.Series(pd.factorize(pd.Series(labels))[0] * 3, index=range(500, 400, -1))
    scores = cross_val_score(linear, pd.Series(texts), numbers, cv=2, scoring=scoring, error_score="raise")
    assert scores.min() > 0.5  # of five categories


def test_cross_validation_of_likelihoods_and_of_lists(linear, examples):
    texts, labels = examples
    assert cross_val_predict(linear, texts, labels, cv=2, method="predict_proba").shape == (100, 5)
    lists = [[label, "Money"] if label in ("Billing", "Refunds") else [label] for label in labels]
    assert cross_val_score(linear, texts, lists, cv=KFold(2, shuffle=True, random_state=0)).min() > 0.2


def test_a_grid_search_over_the_last_step_of_a_pipeline(linear, examples):
    frame = pd.DataFrame({"body": examples[0], "other": 0})
    pipeline = make_pipeline(FunctionTransformer(lambda frame: frame["body"]), linear)
    grid = {"classifier__tokens_max_length": np.array([1, 50])}
    search = GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(frame, examples[1])
    assert search.best_params_ == {"classifier__tokens_max_length": 50}
    assert search.predict(pd.DataFrame({"body": ["reset my password"]})).tolist() == ["Account"]
    assert "Classifier" in search._repr_html_()


def test_a_pickle_or_a_copy_answers_the_same_without_training(linear, examples, monkeypatch):
    expected = linear.fit(*examples).classify(examples[0])
    monkeypatch.setattr("app.service.training.learning._Training", None)
    for twin in (pickle.loads(pickle.dumps(linear)), copy.deepcopy(linear)):
        assert twin.classify(examples[0]) == expected


def test_it_works_without_scikit_learn_and_leaves_the_store_alone(tmp_path, monkeypatch):
    script = """
import sys, sortwell
try:
    sortwell.Classifier().predict(["a"])
except ValueError as error:
    print(error)
sortwell.Classifier(algorithm="linear").fit(["a cat", "a dog"], [1, 2]).save("pets.sortwell")
print(sortwell.load("pets.sortwell").predict(["dog"]), {"sklearn", "pandas", "flask"} & set(sys.modules))
"""
    monkeypatch.setenv("SORTWELL_STORE", str(tmp_path / "store"))
    monkeypatch.setenv("SORTWELL_CONFIG", "absent.yaml")
    output = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True)
    assert output == "This classifier is not fitted yet. Call fit(texts, labels) first.\n[2] set()\n"
    assert [path.name for path in tmp_path.iterdir()] == ["pets.sortwell"]
