"""Hugging Face checkpoints. tests/models/test_parity.py compares their logits."""

import json
import shutil

import numpy as np
import pytest
import safetensors.numpy
from tiny_checkpoints import write_checkpoint

from natcat_tf import zoo
from natcat_tf.zoo.handles import resolve

LABELS = ["sports", "business"]


@pytest.fixture
def checkpoint(tmp_path):
    return write_checkpoint(tmp_path / "checkpoint", "roberta")


def test_a_roberta_trained_on_lower_case_reads_lower_case(checkpoint, tmp_path):
    texts = ["Oil Prices RISE", "oil prices rise"]
    cased = zoo.load(checkpoint).score(texts, LABELS)
    assert np.abs(cased[0] - cased[1]).max() > 1e-2
    (checkpoint / "tokenizer_config.json").write_text('{"do_lower_case": true}')
    zoo.load(checkpoint).save(tmp_path / "saved")
    shutil.rmtree(checkpoint)
    found = zoo.load(tmp_path / "saved").score(texts, LABELS)
    np.testing.assert_allclose(found, cased[[1, 1]], atol=1e-5)


def test_importing_leaves_the_checkpoint_alone_and_notices_a_change(checkpoint):
    before = {path: path.read_bytes() for path in checkpoint.iterdir()}
    first = resolve(checkpoint).fingerprint
    assert {path: path.read_bytes() for path in checkpoint.iterdir()} == before
    weights = safetensors.numpy.load_file(checkpoint / "model.safetensors")
    weights["classifier.out_proj.bias"] = np.float32([0, 1])
    safetensors.numpy.save_file(weights, checkpoint / "model.safetensors")
    assert resolve(checkpoint).fingerprint != first


def test_a_pickle_is_not_opened(checkpoint):
    (checkpoint / "model.safetensors").rename(checkpoint / "pytorch_model.bin")
    with pytest.raises(ValueError, match=r"a pickle can run code.*weights_only=True"):
        resolve(checkpoint)


def test_other_than_two_classes_is_refused(tiny_backbone, tmp_path):
    for folder in (write_checkpoint(tmp_path / "three", "bert", classes=3), tiny_backbone("bert")):
        with pytest.raises(ValueError, match="two classes"):
            resolve(folder)


def test_a_missing_vocabulary_is_named(checkpoint):
    (checkpoint / "merges.txt").unlink()
    with pytest.raises(ValueError, match=r"vocab\.json and merges\.txt"):
        resolve(checkpoint)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"model_type": "distilbert"}, "model_type"),
        ({"hidden_act": "relu"}, "hidden_act"),
        ({"position_embedding_type": "relative_key"}, "position_embedding_type"),
        ({"layer_norm_eps": 1e-3}, "layer_norm_eps"),
        ({"vocab_size": 10**6}, "weights that config.json describes"),
        ({"registered_name": "BertBackbone"}, "registered_name"),
    ],
)
def test_an_architecture_that_would_run_wrongly_is_refused(checkpoint, change, cause):
    config = checkpoint / "config.json"
    config.write_text(json.dumps(json.loads(config.read_text()) | change))
    with pytest.raises(ValueError, match=cause):
        zoo.load(checkpoint)
