"""Runs a network in TensorFlow, which uses a GPU if there is one."""

import itertools
from collections.abc import Callable, Sequence

import numpy as np
import tensorflow as tf

from natcat_tf.text import graph_windows
from natcat_tf.models.network import Network
from natcat_tf.text.tokenizer import pad
from natcat_tf.runtime.interface import Ids

_IDS = tf.RaggedTensorSpec([None, None], tf.int32, ragged_rank=1)


class GraphRuntime:
    def __init__(self, network: Network) -> None:
        self.network, self.tokenizer, self.traits = network, network.tokenizer, network.traits()
        self._text_vectors = self._graph(windows.text_vectors, _IDS)
        self._label_vectors = self._graph(windows.label_vectors, _IDS)
        self._scorer_logits = self._graph(
            windows.scorer_logits, _IDS, tf.TensorSpec([None, None, None], tf.int32)
        )

    def _graph(self, function: Callable[..., tf.Tensor], *signature: tf.TypeSpec) -> Callable:
        return tf.function(
            lambda *inputs: function(self.network, *inputs), signature, autograph=False
        )

    def text_vectors(self, texts: Sequence[Ids]) -> np.ndarray:
        return self._text_vectors(ragged(texts)).numpy()

    def label_vectors(self, labels: Sequence[Ids]) -> np.ndarray:
        return self._label_vectors(ragged(labels)).numpy()

    def scorer_logits(self, texts: Sequence[Ids], labels: Sequence[Ids]) -> np.ndarray:
        return self._scorer_logits(ragged(texts), pad(labels)[None]).numpy()


def ragged(rows: Sequence[Ids]) -> tf.RaggedTensor:
    values = np.fromiter(itertools.chain.from_iterable(rows), np.int32)
    splits = np.cumsum([0, *map(len, rows)], dtype=np.int64)
    return tf.RaggedTensor.from_row_splits(values, splits, validate=False)
