"""The fusion model against the paper's formulas, written out a text and a head at a time."""

import numpy as np
import pytest
from scipy.special import erf, expit, softmax
from tiny_models import HEADS, HIDDEN

from natcat_tf.models.decision import BLANK_LOGIT
from natcat_tf.models.sense_engine import gloss_encoder
from natcat_tf.models.sense_fusion import SenseFusionConfig
from natcat_tf.models.softmax_head import SoftmaxHead
from natcat_tf.runtime.tensorflow_runtime import TensorFlowRuntime
from natcat_tf.senses.gloss_vectors import GlossVectors
from natcat_tf.storage import backbones
from natcat_tf.text.tokenizer import pad

TEXTS = ["oil prices rise and the markets fall", "the team won", "a new chip"]
SENSE_COUNTS = np.array([5, 2, 0])


def states_of(network, text):
    tokenizer = network.tokenizer
    ids = [tokenizer.start_id, *tokenizer([text])[0], tokenizer.end_id]
    return np.asarray(network.encoder(np.array([ids], np.int32))[0], np.float64)[0]


def encoder_layer(w, query, items):
    def layer_norm(x, n):
        return (x - x.mean()) / np.sqrt(x.var() + 1e-12) * w[f"gain_{n}"] + w[f"shift_{n}"]

    def mlp(x):
        inner = x @ w["inner"] + w["inner_bias"]
        return (inner * (1 + erf(inner / np.sqrt(2))) / 2) @ w["outer"] + w["outer_bias"]

    heads, attention = [], []
    for k in np.split(np.arange(HIDDEN), HEADS):
        w_q, w_k, w_v = (w[name][:, k].T for name in ("query", "key", "value"))
        scores = (w_q @ query).T @ (w_k @ items.T) / np.sqrt(HIDDEN / HEADS)
        attention.append(softmax(scores) if len(items) else scores)
        heads.append(attention[-1] @ (w_v @ items.T).T)  # (6)
    x = layer_norm(query + np.concatenate(heads), 1)  # (5)
    return layer_norm(x + mlp(x), 2), np.mean(attention, axis=0)  # (8)


@pytest.mark.parametrize("family", ["bert", "roberta"])
def test_a_padded_batch_follows_formulas_2_to_9(tiny_backbone, family):
    random = np.random.default_rng(0)
    network = SenseFusionConfig(feed_forward=2).build(tiny_backbone(family))
    for weight in network.head.values():
        weight.assign(weight.numpy() + random.normal(0, 0.15, weight.shape))
    first, second = (
        {name: weight.numpy() for name, weight in network.stages[stage].parts.items()}
        for stage in ("senses", "fusion")
    )
    glosses = random.normal(0, 1, (len(TEXTS), 6, HIDDEN)).astype("float32")  # Padding too.
    present = np.arange(6) < SENSE_COUNTS[:, None]
    vectors, attention = map(np.asarray, network(pad(network.tokenizer(TEXTS)), glosses, present))

    for row, (text, count) in enumerate(zip(TEXTS, SENSE_COUNTS, strict=True)):
        states = states_of(network, text)
        v_x, summed = states[0], states[1:].sum(axis=0)  # (2), (7)
        v_s, weights = encoder_layer(first, summed, glosses[row, :count])
        v_xs = np.stack([v_x, v_s])  # (9)
        fused = [encoder_layer(second, query, v_xs)[0] for query in v_xs]
        assert vectors[row] == pytest.approx(fused[0], abs=1e-4)
        assert attention[row] == pytest.approx([*weights, *[0] * (6 - count)], abs=1e-4)


def test_the_baseline_and_the_glosses_are_the_cls_state(tiny_backbone, tmp_path, monkeypatch):
    monkeypatch.setenv("NATCAT_CACHE", str(tmp_path))
    folder = tiny_backbone("bert")
    network = SenseFusionConfig(senses="none").build(folder)
    expected = np.stack([states_of(network, text)[0] for text in TEXTS])
    nothing = np.zeros((3, 1, HIDDEN), "float32"), np.zeros((3, 1), bool)
    vectors, _ = network(pad(network.tokenizer(TEXTS)), *nothing)
    assert np.asarray(vectors) == pytest.approx(expected, abs=1e-4)
    assert not network.head

    checksums = backbones.checksums(folder)
    encode = gloss_encoder(lambda: TensorFlowRuntime(network))
    encoded = GlossVectors(checksums, HIDDEN, encode)(TEXTS)
    assert encoded == pytest.approx(expected, abs=2e-3)  # (4), in half precision.

    later, asked = GlossVectors(checksums, HIDDEN, encode), []
    later._encode = lambda new: asked.extend(new) or np.ones((len(new), HIDDEN), np.float16)
    assert (later(["film", *TEXTS, "film"])[1:4] == encoded).all()
    assert asked == ["film"]

    (cache,) = tmp_path.glob("senses/*.sqlite")
    cache.write_bytes(b"damaged" * 100)
    with pytest.raises(OSError, match="if it is damaged, delete it"):
        GlossVectors(checksums, HIDDEN, encode)(TEXTS)


@pytest.mark.parametrize("labels", [2, 5])
def test_a_threshold_meets_the_softmaxs_probability(labels):
    raw = np.random.default_rng(0).normal(7, 3, (50, labels)).astype("float32")
    raw[0, 0] = 200
    identity, blank = (np.eye(labels, dtype="float32"), np.zeros(labels, "float32")), raw[:, 0] < -9
    expected = softmax(raw, axis=1)
    competing = SoftmaxHead(*identity)(raw, blank)
    assert softmax(competing, axis=1) == pytest.approx(expected, abs=1e-5)
    assert expit(competing.max(axis=1)) == pytest.approx(expected.max(axis=1), abs=1e-5)
    independent = SoftmaxHead(*identity, multi_label=True)(raw, blank)
    assert np.isfinite(independent).all()
    assert expit(independent) == pytest.approx(expected, abs=1e-5)
    assert (SoftmaxHead(*identity)(raw, ~blank) == BLANK_LOGIT).all()
