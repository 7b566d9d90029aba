"""Yes-or-no labels are scored by passages, in a model whose manifest says so."""

import copy
import csv
import io
import json
import pickle
import random
import runpy
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
import tiny_models
from click.testing import CliRunner
from scipy.special import expit, logsumexp
from served_ops import unknown_to_the_server

from natcat_tf import zoo
from natcat_tf.classifiers import reading
from natcat_tf.classifiers.classifier import Classifier
from natcat_tf.cli.main import main
from natcat_tf.models.decision import BLANK_LOGIT, Head
from natcat_tf.models.passage_scoring import PassageScoring

SCORING = PassageScoring(softness=0.5, whole_characters=60)
LABELS = ["sports", "business", "film"]
SENTENCES = ["The team won the match.", "Oil prices rise again!", "I love this film, my friend."]
SHORT, LONG = " ".join(SENTENCES[:2]), "\n".join([*SENTENCES, "1234567890 ..."])
TEXTS = [SENTENCES[0], LONG, "", SHORT, "1234567890. " * 9, " ".join(SENTENCES[::-1] * 4)]
serve = runpy.run_path(str(Path(__file__).parents[1] / "export/session_client.py"))["load"]


def by_passages(model):
    return Classifier(model.stored.with_fields(passages=SCORING), model.engine)


@pytest.fixture
def plain(tiny_model):
    return tiny_model("dual", "bert")


@pytest.fixture
def model(plain):
    return by_passages(plain)


def assert_close(found, expected):
    np.testing.assert_allclose(found, expected, atol=1e-3, rtol=0)


def softly_best(logits):
    soft = SCORING.softness * np.sqrt(np.log10(len(logits)))
    return soft * logsumexp(logits / soft, axis=0, b=1 / len(logits))


def scores_of(predictions):
    return [[each.scores.get(name, 0) for name in LABELS] for each in predictions]


def test_one_strong_passage_survives_many_and_chance_does_not_add_up():
    def combined(passages):
        passages = np.array(passages, np.float32).reshape(len(passages), -1)
        unread = np.full((1, passages.shape[1]), BLANK_LOGIT, np.float32)
        return PassageScoring().combine(unread, passages, np.zeros(len(passages), int))[0]

    assert 0 < combined([4] + [-4] * 100) < combined([4] + [-4] * 10) < combined([4, 4] + [-4] * 9)
    chance = np.random.default_rng(0).normal(-2.2, 1.1, (100, 5000))
    alarms = [(combined(chance[:count]) > 0).mean() for count in (1, 10, 100)]
    assert max(alarms) < alarms[0] + 0.03 and (chance.max(axis=0) > 0).mean() > 0.8


@pytest.mark.parametrize("kind", [("dual", "bert"), ("one_pass", "roberta")])
def test_independent_labels_weigh_passages_and_competing_ones_do_not(tiny_model, kind):
    model = by_passages(plain := tiny_model(*kind))
    alone, wholes = plain.score(SENTENCES, LABELS), plain.score(TEXTS, LABELS)
    expected = wholes.copy()
    expected[1], expected[5] = softly_best(alone), softly_best(np.tile(alone, (4, 1)))
    expected[3] = np.maximum(wholes[3], softly_best(alone[:2]))
    assert np.abs(expected - wholes).max() > 0.01

    assert_close(model.score(TEXTS, LABELS, multi_label=True), expected)
    assert_close(scores_of(model.classify(TEXTS, LABELS, multi_label=True)), expit(expected))
    assert_close(model.classify(LONG, ["film"]).score, expit(expected[1, 2]))
    assert_close(model.explain(LONG, ["film"]).prediction.score, expit(expected[1, 2]))
    assert model.classify(TEXTS[4], ["film"]).score is None
    assert_close(scores_of(model.classify(TEXTS, LABELS)), scores_of(plain.classify(TEXTS, LABELS)))
    assert_close(model.score(TEXTS, ["film"])[:, 0], wholes[:, 2])
    assert_close(plain.score(TEXTS, LABELS, multi_label=True), wholes)


def test_a_long_text_is_read_once_and_its_end_is_flagged(model, monkeypatch):
    read, features = [], type(model.engine).features

    def recording(engine, texts, bar=None):
        read.extend(filter(None, texts))
        return features(engine, texts, bar)

    monkeypatch.setattr(type(model.engine), "features", recording)
    assert not model.ask(" ".join(SENTENCES), {"film": "film"})["film"].truncated
    assert read == SENTENCES
    found = model.explain(f"{SENTENCES[0]} " * 1700 + SENTENCES[2], ["film"])
    assert found.prediction.truncated and found.passages[-1].end <= 40_000


def test_it_holds_however_the_classifier_is_kept_or_fed(model, plain, tmp_path, monkeypatch):
    fixed = model.with_labels(LABELS, multi_label=True)
    expected = fixed.score(TEXTS)
    assert model.fingerprint != plain.fingerprint
    model.save(tmp_path / "model")
    fixed.save(tmp_path / "fixed")
    for again in (zoo.load(tmp_path / "fixed"), pickle.loads(pickle.dumps(fixed))):
        assert_close(again.score(TEXTS), expected)
    twice = zoo.load([tmp_path / "model"] * 2)
    assert_close(twice.score(TEXTS, LABELS, multi_label=True), expected)

    options = [f"--text={text}" for text in TEXTS] + ["--all-scores", "-m", str(tmp_path / "fixed")]
    printed = CliRunner().invoke(main, ["classify", *options]).stdout
    rows = csv.DictReader(io.StringIO(printed), delimiter="\t")
    found = [[float(row[f"predicted_score_{name}"] or 0) for name in LABELS] for row in rows]
    assert_close(found, expit(expected))

    monkeypatch.setattr(reading, "PASSAGES_AT_ONCE", 2)
    assert_close(fixed.score(model.encode(TEXTS)), expected)
    assert_close(fixed.score(iter(TEXTS[::-1])), expected[::-1])


def test_keras_agrees_and_learns_through_passages(model):
    fixed = model.with_labels(LABELS, multi_label=True)
    network = fixed.to_keras(train="head")
    with tf.GradientTape() as tape:
        logits = network(tf.constant(TEXTS))
    assert_close(logits, fixed.score(TEXTS))
    gradients = tape.gradient(logits, network.trainable_weights)
    assert all(np.isfinite(each).all() and np.any(each) for each in gradients)
    assert_close(network(tf.constant(TEXTS[:1])), logits[:1])


def test_an_export_of_questions_agrees(model, tmp_path):
    every = model.with_labels(LABELS, multi_label=True)
    asked = model.with_questions({"best": LABELS, "every": every, "film": "film"})
    version = asked.export(tmp_path / "served")
    assert unknown_to_the_server(version) == []
    served, answers = serve(version)(text=TEXTS), asked.ask(TEXTS)
    for name in ("best", "every"):
        assert_close(served[f"{name}_scores"], scores_of(each[name] for each in answers))
    assert_close(served["film_score"], [each["film"].score or 0 for each in answers])


def test_an_export_with_open_labels_agrees(model, tmp_path):
    served = serve(model.export(tmp_path / "any"))(
        text=[*TEXTS, LONG, LONG], labels=["\n".join(LABELS)] * len(TEXTS) + ["film", "a\na"]
    )
    for name, multi_label in (("scores", False), ("independent_scores", True)):
        expected = scores_of(model.classify(TEXTS, LABELS, multi_label=multi_label))
        assert_close([json.loads(row) for row in served[name][:-2]], expected)
    assert_close(served["score"][-2:], [model.classify(LONG, ["film"]).score, 0])


def pile(count):
    rng, words = random.Random(0), " ".join(tiny_models.CORPUS[:3]).split()
    return [" ".join(" ".join(rng.sample(words, 5)) + "." for _ in range(4)) for _ in range(count)]


def test_answers_that_passages_would_undo_turn_them_off(model):
    texts, fixed = pile(60), model.with_labels(["film"], multi_label=True)
    wholes = model.score(texts, ["film"])[:, 0]
    answers = [["film"] if logit > np.median(wholes) else [] for logit in wholes]
    assert fixed.adapt(texts, targets=answers).settings.passages is None
    sentences = [text.split(".")[0] for text in texts]
    assert fixed.adapt(sentences, targets=answers).settings.passages == SCORING


def test_calibrating_uses_the_scores_that_are_reported(model):
    texts, fixed = pile(150), model.with_labels(["film"], multi_label=True)
    centre = np.median(fixed.score(texts))
    fixed = copy.replace(fixed, head=Head(fixed.head.weights, fixed.head.bias - centre))
    answers = [list(each.labels) for each in fixed.classify(texts)]
    sure = fixed.calibrate(model.encode(texts), answers, accuracy=0.8)
    kept = [each.score >= sure.min_score - 1e-6 for each in sure.classify(texts)]
    assert sure.guarantee.kept == pytest.approx(np.mean(kept), abs=0.01)
