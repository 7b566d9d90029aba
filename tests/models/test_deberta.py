"""DeBERTa against what make_deberta_reference.py recorded."""

import json
from pathlib import Path

import numpy as np
import pytest
import tiny_deberta

from benchmarks.cascade import reading
from natcat_tf.backbones.registry import read_family
from natcat_tf.classifiers.classifier import open_classifier
from natcat_tf.models.binary_scorer import BinaryScorerConfig
from natcat_tf.text.tokenizer import pad

REFERENCE = json.loads(Path(__file__).with_name("deberta_reference.json").read_text())
TEXTS, LABELS, TINY, REAL = (REFERENCE[key] for key in ("texts", "labels", "tiny", "real"))


def assert_close(found, expected, tolerance=1e-3):
    np.testing.assert_allclose(found, expected, atol=tolerance, rtol=0)


def padded(tokenizer):
    texts, labels = (pad(tokenizer(each)) for each in (TEXTS, LABELS))
    return texts, np.tile(labels, (len(texts), 1, 1))


def padded_logits(network):
    return network(*padded(network.tokenizer)).numpy()


def lite_logits(model):
    """Without windows: in the tiny vocabulary, the longest text would need two."""
    return model.engine.runtime.map([padded(model.engine.tokenizer)])[0]


@pytest.fixture(scope="module")
def real():
    stored = reading.pinned_deberta()
    assert stored.manifest.backbone.revision == REAL["revision"]
    return open_classifier(stored)


def test_it_gives_the_reference_logits_in_litert_and_padded_in_keras(tiny_reader):
    assert_close(tiny_reader.score(TEXTS[:3], LABELS), TINY["logits"][:3])
    assert_close(lite_logits(tiny_reader), TINY["logits"])
    assert_close(padded_logits(tiny_reader.stored.network()), TINY["logits"])


def test_adapters_move_the_distances_as_they_will_once_merged(tiny_reader):
    training, merged = tiny_reader.stored.network(), tiny_reader.stored.network()
    training.encoder.add_lora(2, seed=0)
    random = np.random.default_rng(0)
    for adapter in training.encoder.adapters.values():
        adapter.assign_add(random.normal(0, 0.1, adapter.shape).astype("float32"))
    merged.apply_trained_weights(training.trained_weights())
    merged.encoder.freeze()
    assert_close(found := padded_logits(merged), padded_logits(training))
    assert np.abs(found - TINY["logits"]).max() > 0.1


def test_each_weight_is_saved_under_a_name_of_its_own(tiny_reader):
    encoder = tiny_reader.engine.network.encoder
    assert len(encoder.trained_weights()) == len(encoder.backbone.weights)


@pytest.mark.slow
def test_int8_leaves_alone_the_layers_that_the_manifest_names(tiny_reader):
    layers = tiny_reader.engine.network.encoder.dense_layers()
    rounded = tiny_reader.stored.with_precision("int8")
    spared = rounded.with_fields(float32_layers=tuple(layers))
    most, least = (
        np.abs(lite_logits(open_classifier(each)) - TINY["logits"]).mean()
        for each in (rounded, spared)
    )
    assert least < 1e-4 < 1e-3 < most


@pytest.mark.parametrize(
    "change",
    [
        {"share_att_key": False},
        {"position_biased_input": True},
        {"pos_att_type": ["c2p"]},
        {"conv_kernel_size": 3},
        {"layer_norm_eps": 1e-5},
    ],
)
def test_other_variants_are_refused_by_name(change, tmp_path):
    with pytest.raises(ValueError, match=next(iter(change))):
        read_family(tiny_deberta.write_deberta(tmp_path / "other", **change))


def test_the_one_pass_layout_is_refused(tiny_reader):
    network = BinaryScorerConfig().build(tiny_reader.stored.backbone_folder())
    with pytest.raises(ValueError, match='Expected the layout "pair" or "entailment"'):
        padded_logits(network)


@pytest.mark.slow
def test_the_real_one_gives_the_reference_tokens(real):
    tokenizer = real.engine.tokenizer
    assert tokenizer(list(REAL["token_ids"])) == list(REAL["token_ids"].values())
    assert not {tokenizer.start_id, tokenizer.end_id} & set(tokenizer(["[CLS] a [SEP]"])[0])


@pytest.mark.slow
def test_the_real_one_gives_the_reference_logits(real):
    assert_close(real.score(TEXTS, LABELS), REAL["logits"], 2e-3)
