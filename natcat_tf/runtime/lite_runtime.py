"""Runs a converted network in LiteRT: the fastest way on a CPU, and it needs no TensorFlow."""

import functools
from collections.abc import Callable, Sequence

import numpy as np

from natcat_tf.models.network import Network
from natcat_tf.runtime.lite_cache import converted
from natcat_tf.runtime.lite_function import LiteFunction
from natcat_tf.text.tokenizer import Tokenizer

# Padding changes the last bits of a softmax, and rounding to int8 would magnify that.
BATCH_PADDING = {"float32": 12, "int8": 0}


class LiteRuntime:
    """`build` is called only to convert the network, or when that is wanted, as for an export."""

    batch_tokens = 512  # More no longer fit the processor's cache.

    def __init__(
        self, fingerprint: str, precision: str, tokenizer: Tokenizer, build: Callable[[], Network]
    ) -> None:
        path, self.traits = converted(fingerprint, precision, build)
        self.tokenizer, self.batch_padding = tokenizer, BATCH_PADDING[precision]
        table_bytes = 4 * self.traits["vocabulary_size"] * self.traits["hidden_dim"]
        self._build, self._function = build, LiteFunction(path, table_bytes)

    @functools.cached_property
    def network(self) -> Network:
        return self._build()

    def map(self, batches: Sequence[Sequence[np.ndarray]]) -> list[np.ndarray]:
        return self._function.map(batches)
