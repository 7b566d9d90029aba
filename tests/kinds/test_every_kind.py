"""Holds every registered kind to all that a classifier can do."""

import copy
import json
import pickle
import runpy
from pathlib import Path

import keras
import numpy as np
import pytest
import tensorflow as tf
from served_ops import unknown_to_the_server

from natcat_tf import zoo
from natcat_tf.classifiers.classifier import Classifier
from natcat_tf.classifiers.fixed_classifier import FixedClassifier
from natcat_tf.models.registry import KINDS
from natcat_tf.server.rest.signatures import DEFAULT, signatures_of
from natcat_tf.zoo import packing

TEXTS = [
    "the team won the football match",
    "oil prices rise and the bank reports a loss",
    "I love this film",
    "the coach praised the players " * 60,
    "",
]
serve = runpy.run_path(str(Path(__file__).parents[1] / "export/session_client.py"))["load"]


@pytest.fixture(
    scope="module",
    params=[kind for kind in KINDS if kind.classifies],
    ids=lambda kind: kind.__struct_config__.tag,
)
def example(request, of_kind):
    return of_kind(request.param)


def assert_close(found, expected, tolerance=1e-3):
    np.testing.assert_allclose(found, expected, atol=tolerance, rtol=0)


def probabilities(fixed):
    return [[p.scores.get(name, 0) for name in fixed.labels] for p in fixed.classify(TEXTS)]


def test_a_text_scores_the_same_alone_and_a_blank_gets_no_label(example):
    assert type(example.model) is (Classifier if example.kind.takes_labels else FixedClassifier)
    together = example.fixed.score(TEXTS)
    assert np.ptp(together[:4], axis=0).min() > 1e-2
    example.fixed.engine.forget()
    assert_close([example.fixed.score(text)[0] for text in TEXTS], together)
    labels = [each.label for each in example.fixed.classify(TEXTS)]
    assert labels == [*(example.fixed.labels[i] for i in together[:4].argmax(axis=1)), None]


def test_it_saves_and_packs(example, tmp_path):
    example.fixed.save(tmp_path / "saved")
    example.fixed.save(tmp_path / "saved")
    packing.pack(zoo.load(tmp_path / "saved").stored, tmp_path / "packed.tar.gz")
    again = zoo.load(tmp_path / "packed.tar.gz")
    assert again.fingerprint == example.fixed.fingerprint
    assert_close(again.score(TEXTS), example.fixed.score(TEXTS))


def test_it_pickles_without_its_backbone_and_copies(example):
    fixed = example.fixed.with_options(multi_label=True, threshold=0.3)
    pickled = pickle.dumps(fixed)
    backbone = next(example.folder.rglob("model.safetensors")).read_bytes()
    assert backbone[-200:] not in pickled
    for again in (pickle.loads(pickled), copy.deepcopy(fixed), copy.copy(fixed)):
        assert again.fingerprint == fixed.fingerprint
        assert_close(again.score(TEXTS), fixed.score(TEXTS))
    for again in (pickle.loads(pickle.dumps(example.model)), copy.deepcopy(example.model)):
        assert (type(again), again.fingerprint) == (type(example.model), example.model.fingerprint)


def test_int8_is_near_float32(example):
    rounded = zoo.load(example.folder, precision="int8")
    rounded = rounded.with_labels(example.fixed.labels) if example.kind.takes_labels else rounded
    assert rounded.fingerprint != example.fixed.fingerprint
    assert (
        1e-6 < np.abs(np.subtract(probabilities(rounded), probabilities(example.fixed))).max() < 0.1
    )


def test_it_embeds_or_says_that_it_cannot(example):
    if not example.kind.embeds:
        with pytest.raises(ValueError, match="Expected a dual encoder"):
            example.model.embed([])
        return
    vectors = example.model.embed(TEXTS[:4])
    assert_close(np.linalg.norm(vectors, axis=1), 1, 1e-5)
    assert_close(
        example.fixed.head(vectors, np.zeros(4, bool)).max(1), example.fixed.score(TEXTS[:4]).max(1)
    )
    assert example.fixed.embed([]).shape == (0, vectors.shape[1])
    with pytest.raises(ValueError, match="blank in row 4"):
        example.model.embed(TEXTS)


def test_it_learns_in_keras_and_agrees_in_python_and_as_an_export(example, tmp_path):
    before, network = example.fixed.score(TEXTS), example.fixed.to_keras()
    network.compile(
        keras.optimizers.Adam(0.003), keras.losses.SparseCategoricalCrossentropy(from_logits=True)
    )
    worst = before[:4].argmin(axis=1)
    losses = network.fit(tf.data.Dataset.from_tensors((TEXTS[:4], worst)), epochs=5, verbose=0)
    first, *_, last = losses.history["loss"]
    assert first == pytest.approx(np.mean(network.loss(worst, before[:4])), abs=1e-3)
    assert last < first

    fitted = zoo.from_keras(network)
    version = fitted.export(tmp_path / "served")
    assert unknown_to_the_server(version) == []
    assert_close(fitted.score(TEXTS), network.predict(tf.constant(TEXTS), verbose=0))
    assert_close(serve(version)(text=TEXTS)["scores"], probabilities(fitted))
    example.fixed.engine.forget()
    assert_close(example.fixed.score(TEXTS), before)


def test_an_ensemble_exports_with_labels_open(tiny_folder, tmp_path):
    both = zoo.load([tiny_folder("dual", "bert"), tiny_folder("one_pass", "roberta")])
    labels = ["sports\nbusiness\nfilm"] * 4 + ["oil\nOIL"]
    outputs = serve(both.export(tmp_path / "both"))(text=TEXTS, labels=labels)
    expected = probabilities(both.with_labels(labels[0].split()))
    assert_close([json.loads(row) for row in outputs["scores"][:4]], expected[:4])
    assert b"each label once" in outputs["error"][4]


def test_natcat_serve_gives_its_scores(example):
    answers = signatures_of(example.fixed)[DEFAULT].answer([{"text": text} for text in TEXTS])
    assert_close([answer["scores"] for answer in answers], probabilities(example.fixed))
