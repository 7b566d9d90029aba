"""Our tokenizers, encoders and pair scorer against what make_reference.py recorded."""

import json
from pathlib import Path

import numpy as np
import pytest
import tiny_checkpoints

from natcat_tf import zoo
from natcat_tf.models.padding import PAD
from natcat_tf.models.tokenizer import Tokenizer
from natcat_tf.storage import backbones, hub
from natcat_tf.storage.manifest import BinaryScorerConfig
from natcat_tf.storage.networks import build_network

REFERENCE = json.loads(Path(__file__).with_name("reference.json").read_text())

pytestmark = pytest.mark.parametrize("family", ["bert", "roberta"])


def real_backbone(family, names):
    try:
        return hub.download(REFERENCE[family]["repository"], names, REFERENCE[family]["revision"])
    except ConnectionError as error:
        pytest.skip(str(error))


def assert_same_states(folder, records):
    network = build_network(BinaryScorerConfig(), folder)
    tokenizer = network.tokenizer
    rows = [[tokenizer.start_id, *ids, tokenizer.end_id] for ids in tokenizer(REFERENCE["texts"])]
    assert rows == [record["ids"] for record in records]
    width = max(map(len, rows))
    states, _ = network.encoder(np.array([row + [PAD] * (width - len(row)) for row in rows]))
    for found, record in zip(states.numpy(), records, strict=True):
        tokens, units = np.shape(record["states"])
        sample = found[:tokens, :: found.shape[1] // units]
        np.testing.assert_allclose(sample, record["states"], atol=1e-3, rtol=0)


def test_real_tokenizers_give_the_same_ids_and_no_special_token(family):
    folder = real_backbone(family, [backbones.TOKENIZER])
    definition = (folder / backbones.TOKENIZER).read_text(encoding="utf-8")
    tokenizer, expected = Tokenizer(definition), REFERENCE[family]["token_ids"]
    found = tokenizer(list(expected))
    assert found == list(expected.values())
    special = {token["id"] for token in json.loads(definition)["added_tokens"]}
    assert special & {token for ids in found for token in ids} <= {tokenizer.unknown_id}


def test_real_encoders_give_the_same_states(family):
    folder = real_backbone(family, backbones.BACKBONE_FILES)
    assert_same_states(folder, REFERENCE[family]["encoded"])


def test_tiny_encoders_give_the_same_states(family, tiny_backbone):
    # Unlike roberta-base's, the tiny RoBERTa's token-type row is not zero, as after fine-tuning.
    assert_same_states(tiny_backbone(family), REFERENCE[family]["tiny_encoded"])


def test_a_sequence_classifier_imports_with_the_same_logits(family, tmp_path):
    checkpoint = tiny_checkpoints.write_checkpoint(tmp_path / "checkpoint", family)
    logits = zoo.load(checkpoint).score(REFERENCE["texts"], REFERENCE["labels"])
    np.testing.assert_allclose(logits, REFERENCE[family]["tiny_logits"], atol=1e-3, rtol=0)
