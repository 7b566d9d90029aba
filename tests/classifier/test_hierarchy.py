"""Labels within groups: in Python, saved, and while learning."""

import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest
import tiny_models

from natcat_tf import zoo
from natcat_tf.classifiers.inputs import describe_labels
from natcat_tf.learning import calibration
from natcat_tf.learning.learner import Learner
from natcat_tf.learning.pile import Pile
from natcat_tf.models.decision import Head
from natcat_tf.storage.manifest import FixedLabels

TREE = {"money": {"trade": ["oil", "bank"], "tax": "prices"}, "play": ["team", "film"], "war": []}
TEXTS = tiny_models.CORPUS


@pytest.fixture
def model(tiny_model):
    return tiny_model("dual", "bert")


def scoring(fixed, **scores):
    """It gives every text these scores."""
    logits = fixed.temperature * np.log([scores.get(name, 1e-9) for name in fixed.sorted_labels])
    return dataclasses.replace(fixed, head=Head(0 * fixed.head.weights, logits.astype("float32")))


def test_labels_score_as_they_do_flat_and_a_group_is_their_sum(model):
    leaves = {name: name for name in ("oil", "bank", "team", "film", "war")} | {"tax": "prices"}
    for nested, flat in zip(
        model.classify(TEXTS, TREE), model.classify(TEXTS, leaves), strict=True
    ):
        own = flat.scores
        groups = {"trade": own["oil"] + own["bank"], "play": own["team"] + own["film"]}
        groups["money"] = groups["trade"] + own["tax"]
        assert nested.scores == pytest.approx(own | groups)
        assert list(nested.scores)[:6] == list(own)
        assert nested.path[-1:] == flat.path == (nested.label,)


@pytest.mark.parametrize(
    ("options", "path", "score"),
    [
        ({}, ("war",), 0.3),
        ({"min_score": 0.29}, ("war",), 0.3),
        ({"min_score": 0.45}, ("money", "trade"), 0.5),
        ({"min_score": 0.6}, ("money",), 0.65),
        ({"min_score": 0.7}, (), 0.3),
        ({"min_score": 0.6, "threshold": 0.99}, (), 0.3),
    ],
)
def test_the_answer_stops_at_the_deepest_level_that_is_sure(model, options, path, score):
    fixed = model.with_labels(TREE, **options)
    fixed = scoring(fixed, oil=0.25, bank=0.25, tax=0.15, team=0.05, war=0.3)
    answer, blank = fixed.classify(["oil", ""])
    assert (answer.path, answer.labels) == (path, path[-1:])
    assert (answer.label, answer.score) == ((*path, None)[len(path) - 1], pytest.approx(score))
    assert (blank.label, blank.score, blank.scores, blank.path) == (None, None, {}, ())


def test_among_independent_labels_a_group_has_its_best_score(model):
    scores = model.classify(TEXTS[0], TREE, multi_label=True).scores
    assert scores["money"] == max(scores["oil"], scores["bank"], scores["tax"])


def test_a_name_that_recurs_gains_its_groups():
    tree = describe_labels({"oil": ["oil", "other"], "bank": {"other": "prices"}, "other": []})
    assert tree == {
        "oil (oil)": "oil",
        "other (oil)": "oil other",
        "other (bank)": "prices",
        "other": "other",
    }
    assert describe_labels(tree).ancestors["other (bank)"] == ("bank",)


def test_bad_trees_are_refused():
    endless = {}
    endless["a"] = endless
    for tree in (endless, {"a": ["b", "b"]}, {"a": [" "]}, {"a": [["b"]]}, {1: ["b"]}, {"a": [2]}):
        with pytest.raises((ValueError, TypeError), match="Expected"):
            describe_labels(tree)


def test_groups_survive_saving_pickling_tables_and_labels_for_each_text(model, tmp_path):
    fixed = model.with_labels(TREE)
    expected = fixed.classify(TEXTS)
    fixed.save(tmp_path / "tree")
    assert zoo.load(tmp_path / "tree").classify(TEXTS) == expected
    assert zoo.load([tmp_path / "tree"]).classify(TEXTS[0]).path == expected[0].path
    assert pickle.loads(pickle.dumps(expected)) == expected
    assert model.classify(TEXTS, [TREE] * len(TEXTS)) == expected
    assert list(pd.DataFrame(expected)["path"]) == [each.path for each in expected]
    assert "path" not in pd.DataFrame(model.classify(TEXTS, ["oil", "team"]))


def test_adapting_keeps_groups_and_takes_new_labels_into_them(model):
    first = model.adapt(TEXTS[:2], TREE, targets=["oil", "team"])
    second = first.adapt(TEXTS[2:3], {"play": ["match"]}, targets=["match"])
    assert second.settings.ancestors == first.settings.ancestors | {"match": ("play",)}
    with pytest.raises(ValueError, match="within the group, such as 'team'"):
        first.adapt(TEXTS[:1], targets=["play"])
    with pytest.raises(ValueError, match="to stay in"):
        first.adapt(TEXTS[:1], {"play": ["oil"]})


def test_calibrating_counts_the_answers_that_stop_at_a_group():
    """Its labels are mostly unsure and its groups overconfident, so the groups set the bar."""
    random, names = np.random.default_rng(0), ["a1", "a2", "b1", "b2"]
    truth = random.integers(4, size=8_000)
    leans = (2 * (truth // 2) - 1) + random.normal(size=len(truth))
    logits = (3 * np.outer(leans, [-1, -1, 1, 1]) + 0.01 * np.eye(4)[truth]).astype("float32")
    settings = FixedLabels(
        dict(zip(names, names, strict=True)),
        False,
        None,
        1.0,
        None,
        None,
        {n: (n[0],) for n in names},
    )
    pile = Pile(logits, np.arange(len(truth), dtype="u8"), np.zeros(len(truth), bool))
    answers = {row: (int(truth[row]),) for row in range(1_000)}
    bar, shown = calibration.calibrate(Learner(settings, Head.identity(4)), pile, answers, 0.93)
    kept = np.abs(leans[1_000:]) >= np.log(bar / (1 - bar)) / 6
    assert bar > 0.9 and kept.mean() == pytest.approx(shown.kept, abs=0.05)
    assert ((leans > 0) == truth // 2)[1_000:][kept].mean() >= 0.93


def test_an_export_stops_where_python_does(model, tmp_path):
    import tensorflow as tf

    fixed = model.with_labels(TREE)
    weights = np.random.default_rng(0).normal(0, 8, fixed.head.weights.shape).astype("float32")
    bias = -model.embed(TEXTS).mean(axis=0) @ weights
    fixed = dataclasses.replace(fixed, head=Head(weights, bias))
    scores = [each.score for each in fixed.classify(TEXTS)]
    fixed = fixed.with_options(min_score=np.mean(sorted(scores)[-3:-1]))
    expected = fixed.classify([*TEXTS, ""])
    assert {each.label in fixed.labels for each in expected if each.label} == {True, False}

    serve = tf.saved_model.load(fixed.export(tmp_path / "tree")).signatures["serving_default"]
    found = {name: each.numpy() for name, each in serve(text=tf.constant([*TEXTS, ""])).items()}
    for row, each in enumerate(expected):
        assert tuple(part.decode() for part in found["path"][row] if part) == each.path
        assert found["label"][row].decode() == (each.label or "")
        assert found["score"][row] == pytest.approx(each.score or 0, abs=1e-3)
