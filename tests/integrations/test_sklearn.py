import pickle

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from sklearn.base import clone, is_classifier
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import StackingClassifier, VotingClassifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import (
    GridSearchCV,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
)
from sklearn.pipeline import make_pipeline

from natcat_tf import zoo
from natcat_tf.sklearn import NatCatClassifier

LABELS = ["sports", "business"]
TEXTS = [
    f"{words} {letter}"
    for letter in "abcdefghijkl"
    for words in ("the team won the football match", "oil prices rise and markets fall")
]
NAMES = LABELS * 12


@pytest.fixture
def estimator(tiny_model_dir):
    return lambda *labels, **options: NatCatClassifier(*labels, model=tiny_model_dir, **options)


@pytest.mark.parametrize("y", [None, NAMES, NAMES[:6] + [None, np.nan, "", -1, pd.NA, " "] * 3])
def test_fit_is_adapt(estimator, tiny_model, y):
    targets = y and [name if isinstance(name, str) else None for name in y]
    expected = tiny_model("dual", "bert").adapt(TEXTS, LABELS, targets=targets).classify(TEXTS)
    fitted = estimator(LABELS).fit(TEXTS, y)
    assert fitted.classes_.tolist() == ["business", "sports"]
    assert fitted.predict(TEXTS).tolist() == [each.label for each in expected]
    scores = [[each.scores[name] for name in fitted.classes_] for each in expected]
    np.testing.assert_allclose(fitted.predict_proba(TEXTS), scores, atol=1e-3)


def test_y_reaches_the_model(estimator):
    right, swapped = (estimator().fit(TEXTS, y).predict_proba(TEXTS) for y in (NAMES, NAMES[::-1]))
    columns = np.arange(len(TEXTS)), [1, 0] * 12
    assert right[columns].mean() > swapped[columns].mean()


def test_numbered_classes_keep_their_type_and_columns(estimator):
    y = pd.Series([10, 2] * 11 + [None] * 2, index=range(124, 100, -1))  # Floats, for the gaps.
    numbered = estimator({10: "sports", 2: "business"}).fit(TEXTS, y)
    named = estimator(LABELS).fit(TEXTS, NAMES[:22] + [None] * 2)
    assert numbered.classes_.tolist() == [2, 10]
    np.testing.assert_allclose(numbered.predict_proba(TEXTS), named.predict_proba(TEXTS), atol=1e-3)
    best = numbered.classes_[numbered.predict_proba(TEXTS).argmax(axis=1)]
    assert numbered.predict([*TEXTS, None]).tolist() == [*best, -1]


def test_it_works_in_a_pipeline_with_cross_validation_and_search(estimator):
    table = pd.DataFrame({"id": range(24), "body": TEXTS}, index=range(24, 0, -1))
    pipeline = make_pipeline(ColumnTransformer([("body", "passthrough", ["body"])]), estimator())
    assert is_classifier(pipeline)
    for scoring in ("accuracy", "neg_log_loss", "roc_auc"):
        options = {"cv": 2, "scoring": scoring, "error_score": "raise"}
        np.testing.assert_allclose(
            cross_val_score(pipeline, table, NAMES, **options),
            cross_val_score(estimator(), TEXTS, NAMES, **options),
        )
    search = GridSearchCV(estimator(), {"threshold": [1.0, None]}, cv=2, error_score="raise")
    assert search.fit(TEXTS, NAMES).best_params_ == {"threshold": None}


def test_every_form_of_y_and_x_teaches_the_same(estimator):
    expected = estimator(LABELS).fit(TEXTS, NAMES).predict_proba(TEXTS)
    numbers = [1, 0] * 12  # Of the sorted classes.
    for X, y in [
        (TEXTS, numbers),
        (TEXTS, np.eye(2)[numbers]),
        (TEXTS, pd.get_dummies(NAMES)[LABELS]),
        (pa.array(TEXTS), pa.chunked_array([NAMES])),
        (pl.DataFrame({"text": TEXTS}), pl.Series(NAMES)),
    ]:
        np.testing.assert_allclose(
            estimator(LABELS).fit(X, y).predict_proba(X), expected, atol=1e-4
        )


def test_it_works_in_estimators_that_number_the_classes(estimator):
    X, y, inner = np.array(TEXTS), np.array(NAMES), estimator(LABELS)
    by_hand = np.zeros((len(X), 2))
    for train, test in StratifiedKFold(2).split(X, y):
        by_hand[test] = clone(inner).fit(X[train], y[train]).predict_proba(X[test])
    found = cross_val_predict(inner, X, y, cv=2, method="predict_proba")
    np.testing.assert_allclose(found, by_hand, atol=1e-4)
    assert clone(inner).fit(X, y).score(X, y) == 1
    for outer in (
        VotingClassifier([("one", inner), ("two", inner)]),
        VotingClassifier([("one", inner), ("two", inner)], voting="soft"),
        StackingClassifier([("one", inner)], cv=2),
    ):
        assert outer.fit(X, y).predict(X).tolist() == NAMES, outer
    named = CalibratedClassifierCV(inner, cv=2).fit(X, y)
    numbered = CalibratedClassifierCV(estimator({1: "sports", 0: "business"}), cv=2)
    numbered.fit(X, [1, 0] * 12)
    np.testing.assert_allclose(named.predict_proba(X), numbered.predict_proba(X), atol=1e-3)
    assert named.score(X, y) > 0.9


def test_a_clone_is_unfitted_and_fitting_it_changes_no_other(estimator):
    fitted = estimator(LABELS, threshold=0.1).fit(TEXTS, NAMES)
    before, copy = fitted.predict_proba(TEXTS), clone(fitted)
    assert copy.get_params() == fitted.get_params()
    for method in (copy.predict, copy.predict_proba):
        with pytest.raises(NotFittedError):
            method(TEXTS)
    copy.fit(TEXTS, NAMES[::-1])
    np.testing.assert_array_equal(fitted.predict_proba(TEXTS), before)


def test_what_was_fitted_can_be_pickled_and_saved(estimator, tmp_path):
    fitted = estimator().fit(TEXTS, NAMES)
    again = pickle.loads(pickle.dumps(fitted))
    np.testing.assert_array_equal(again.predict_proba(TEXTS), fitted.predict_proba(TEXTS))
    fitted.classifier_.save(tmp_path / "news")
    scores = [each.scores["sports"] for each in zoo.load(tmp_path / "news").classify(TEXTS)]
    np.testing.assert_allclose(scores, fitted.predict_proba(TEXTS)[:, 1], atol=1e-4)
    with pytest.raises(ValueError, match="no labels yet"):
        NatCatClassifier(model=tmp_path / "news").fit(TEXTS, NAMES)


def test_a_blank_text_gets_no_class(estimator):
    fitted = estimator(LABELS).fit([*TEXTS, None])
    assert fitted.predict([None, " "]).tolist() == ["", ""]
    assert fitted.predict_proba([None]).tolist() == [[0.5, 0.5]]
    assert fitted.predict_proba([]).shape == (0, 2)


@pytest.mark.parametrize(
    ("labels", "X", "y", "cause"),
    [
        (None, TEXTS, None, "Received neither"),
        (None, TEXTS, [0, 1] * 12, "classes to be words"),
        (None, TEXTS, np.array([*NAMES[:-1], -1]), "Received the class.*'-1'"),
        ([*LABELS, "film"], TEXTS, [0, 1] * 12, "y in row 0"),
        (None, TEXTS, np.eye(2)[[0, 1] * 12], "labels for the columns"),
        (LABELS, TEXTS, NAMES[:3], "each of the 24 texts"),
        (LABELS, "one text", None, "many texts"),
        (LABELS, pd.DataFrame({"a": TEXTS, "b": TEXTS}), None, "one column"),
        ("sports", TEXTS, None, "never split"),
    ],
)
def test_bad_input_names_its_cause(estimator, labels, X, y, cause):
    with pytest.raises((ValueError, TypeError), match=cause):
        estimator(labels).fit(X, y)
