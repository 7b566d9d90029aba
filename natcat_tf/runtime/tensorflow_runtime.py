"""Runs a network in TensorFlow, which uses a GPU if there is one."""

from collections.abc import Sequence

import numpy as np

from natcat_tf.models.network import Network
from natcat_tf.system.lazy import tf


class TensorFlowRuntime:
    batch_tokens = 1536
    batch_padding = 96  # Starting another batch costs about as much.

    def __init__(self, network: Network) -> None:
        self.network, self.tokenizer, self.traits = network, network.tokenizer, network.traits()
        inputs = [tf.TensorSpec(shape, dtype) for shape, dtype in network.signature()]
        self._function = tf.function(lambda *each: network.infer(*each), inputs, autograph=False)

    def map(self, batches: Sequence[Sequence[np.ndarray]]) -> list[np.ndarray]:
        outputs = [self._function(*batch) for batch in batches]  # A GPU need not wait between them.
        return [output.numpy() for output in outputs]
