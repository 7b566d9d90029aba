"""What the kinds of model have in common."""

from collections.abc import Mapping
from typing import Any

import keras
import numpy as np

from natcat_tf.backbones.encoder import Encoder
from natcat_tf.text.tokenizer import Tokenizer


class Network(keras.Model):
    """Maps text ids and label ids, padded with `PAD` and free of special tokens, to logits."""

    label_prefix = ""  # Goes before a label's words when they are tokenized.

    def __init__(self, encoder: Encoder, tokenizer: Tokenizer) -> None:
        super().__init__(dtype="float32")
        self.encoder = encoder
        self.tokenizer = tokenizer
        self.head: dict[str, keras.Variable] = {}
        self.built = True

    def add_head_weight(self, name: str, shape: tuple[int, ...], initializer: Any) -> None:
        self.head[name] = self.add_weight(shape=shape, initializer=initializer, name=name)

    def label_ids(self, words: list[str]) -> list[list[int]]:
        return self.tokenizer([self.label_prefix + label for label in words])

    def trained_weights(self) -> dict[str, np.ndarray]:
        head = {f"head.{name}": np.asarray(weight.numpy()) for name, weight in self.head.items()}
        return self.encoder.trained_weights() | head

    def apply_trained_weights(self, weights: Mapping[str, np.ndarray]) -> None:
        self.encoder.apply_trained_weights(weights)
        for name, weight in self.head.items():
            weight.assign(weights[f"head.{name}"])
