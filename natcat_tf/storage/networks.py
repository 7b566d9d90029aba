"""From a backbone's files and a configuration to a Keras model."""

import json
from pathlib import Path

import keras_hub
import msgspec
import safetensors

from natcat_tf.models.binary_scorer import BinaryScorer
from natcat_tf.models.dual_encoder import DualEncoder
from natcat_tf.backbones.encoder import Encoder
from natcat_tf.models.network import Network
from natcat_tf.models.sense_fusion import SenseFusion
from natcat_tf.models.student import Student
from natcat_tf.text.tokenizer import Tokenizer
from natcat_tf.models.dual_encoder import DualEncoderConfig
from natcat_tf.storage.manifest import NetworkConfig
from natcat_tf.models.sense_fusion import SenseFusionConfig
from natcat_tf.models.student import StudentConfig


def build_network(config: NetworkConfig, backbone: Path, *, dtype: str = "float32") -> Network:
    """An untrained network on the Hugging Face BERT or RoBERTa in the folder `backbone`."""
    described = json.loads((backbone / "config.json").read_bytes())
    # KerasHub would take a "registered_name" as an object to import and construct.
    if described.get("model_type") not in ("bert", "roberta") or "registered_name" in described:
        raise ValueError(
            "Expected a Hugging Face BERT or RoBERTa backbone. "
            f"Received model_type {described.get('model_type')!r} in {backbone}."
        )
    # Without a dtype, the program's global Keras policy would round the embeddings.
    converted = keras_hub.models.Backbone.from_preset(str(backbone.resolve()), dtype="float32")
    if described["model_type"] == "roberta":
        _restore_token_type(converted, backbone)
    encoder = Encoder(converted, dtype=dtype)
    tokenizer = Tokenizer((backbone / "tokenizer.json").read_text(encoding="utf-8"))
    if isinstance(config, SenseFusionConfig):
        return SenseFusion(
            encoder,
            tokenizer,
            fuses=config.senses != "none",
            max_tokens=config.max_tokens,
            feed_forward=config.feed_forward,
        )
    if isinstance(config, StudentConfig):
        return Student(encoder, tokenizer, **msgspec.structs.asdict(config))
    kind = DualEncoder if isinstance(config, DualEncoderConfig) else BinaryScorer
    return kind(encoder, tokenizer, **msgspec.structs.asdict(config))


def _restore_token_type(roberta: keras_hub.models.Backbone, folder: Path) -> None:
    """RoBERTa adds its one token-type row to every token. KerasHub's converter drops that row."""
    with safetensors.safe_open(folder / "model.safetensors", framework="np") as weights:
        row = weights.get_tensor("roberta.embeddings.token_type_embeddings.weight")[0]
    positions = roberta.embeddings.position_embedding.position_embeddings
    positions.assign(positions + row)
