"""Our tokenizers, encoders and pair scorer against what make_reference.py recorded."""

import json
from pathlib import Path

import huggingface_hub
import keras
import numpy as np
import pytest
import tiny_checkpoints

from natcat_tf import zoo
from natcat_tf.backbones.bert import Bert
from natcat_tf.backbones.family import ARRAYS, TOKENIZER
from natcat_tf.backbones.roberta import Roberta
from natcat_tf.models.binary_scorer import BinaryScorerConfig
from natcat_tf.text.tokenizer import PAD, Tokenizer

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())

each_real = pytest.mark.parametrize("name", REFERENCE["real"])
each_tiny = pytest.mark.parametrize("family", REFERENCE["tiny"])


def cached_file(name, file):
    repository, revision = (REFERENCE["real"][name][key] for key in ("repository", "revision"))
    path = huggingface_hub.try_to_load_from_cache(repository, file, revision=revision)
    if not isinstance(path, str):
        pytest.skip(f"{repository} has not been downloaded; loading a model built on it does that")
    return Path(path)


def assert_same_states(network, records):
    tokenizer = network.tokenizer
    rows = [[tokenizer.start_id, *ids, tokenizer.end_id] for ids in tokenizer(REFERENCE["texts"])]
    assert rows == [record["ids"] for record in records]
    width = max(map(len, rows))
    states, _ = network.encoder(np.array([row + [PAD] * (width - len(row)) for row in rows]))
    for found, record in zip(states.numpy(), records, strict=True):
        tokens, units = np.shape(record["states"])
        sample = found[:tokens, :: found.shape[1] // units]
        np.testing.assert_allclose(sample, record["states"], atol=1e-3, rtol=0)


@each_real
def test_real_tokenizers_give_the_same_ids_and_no_special_token(name):
    definition = cached_file(name, TOKENIZER).read_text(encoding="utf-8")
    family = Roberta if name == "roberta" else Bert
    tokenizer, expected = (
        Tokenizer(definition, family.special_tokens),
        REFERENCE["real"][name]["token_ids"],
    )
    found = tokenizer(list(expected))
    assert found == list(expected.values())
    special = {token["id"] for token in json.loads(definition)["added_tokens"]}
    assert special & {token for ids in found for token in ids} <= {tokenizer.unknown_id}


@pytest.mark.slow
@each_real
def test_real_encoders_give_the_same_states(name):
    network = BinaryScorerConfig().build(cached_file(name, ARRAYS).parent)
    assert_same_states(network, REFERENCE["real"][name]["encoded"])


@each_tiny
def test_tiny_encoders_give_the_same_states_under_any_global_policy(family, tiny_backbone):
    keras.config.set_dtype_policy("mixed_bfloat16")
    try:
        network = BinaryScorerConfig().build(tiny_backbone(family))
        # Unlike roberta-base's, the tiny one's token-type row is not zero, as after fine-tuning.
        assert_same_states(network, REFERENCE["tiny"][family]["encoded"])
    finally:
        keras.config.set_dtype_policy("float32")


@each_tiny
def test_a_sequence_classifier_imports_with_the_same_logits(family, tmp_path):
    checkpoint = tiny_checkpoints.write_checkpoint(tmp_path / "checkpoint", family)
    logits = zoo.load(checkpoint).score(REFERENCE["texts"], REFERENCE["labels"])
    np.testing.assert_allclose(logits, REFERENCE["tiny"][family]["logits"], atol=1e-3, rtol=0)
