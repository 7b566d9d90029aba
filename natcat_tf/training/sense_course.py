"""The batches and the loss of supervised training."""

import math

import numpy as np
import tensorflow as tf
from keras import ops

from natcat_tf.models.padding import PAD
from natcat_tf.models.sense_fusion import SenseFusion
from natcat_tf.sense_engine import Inputs
from natcat_tf.training.recipe import Recipe

BATCHES_SORTED_TOGETHER = 8  # Enough to save most padding, and to leave the batches mixed.


class SenseCourse:
    """Passes over the `rows` of `inputs`, whose labels' numbers are in `targets`."""

    def __init__(
        self,
        network: SenseFusion,
        recipe: Recipe,
        inputs: Inputs,
        targets: np.ndarray,
        rows: np.ndarray,
    ) -> None:
        self.network, self.inputs, self.targets = network, inputs, targets.astype(np.int32)
        self.lengths = (inputs.ids != PAD).sum(axis=1)
        size, random = recipe.training.batch_size, np.random.default_rng(recipe.training.seed)
        self.batches = np.concatenate(
            [self._one_pass(rows, size, random) for _ in range(recipe.epochs)]
        )

    def _one_pass(self, rows: np.ndarray, size: int, random: np.random.Generator) -> np.ndarray:
        # The first texts come again, to fill the last batch.
        order = np.resize(random.permutation(rows), math.ceil(len(rows) / size) * size)
        groups = np.arange(len(order)) // (size * BATCHES_SORTED_TOGETHER)
        return random.permutation(
            order[np.lexsort((self.lengths[order], groups))].reshape(-1, size)
        )

    def __len__(self) -> int:
        return len(self.batches)

    def parts_at(self, step: int, parts: int) -> list[tuple[np.ndarray, ...]]:
        rows, inputs = self.batches[step], self.inputs
        present = inputs.senses[rows] != PAD
        width = max(1, present.sum(axis=1).max())
        columns = (
            inputs.ids[rows, : max(1, self.lengths[rows].max())],
            inputs.glosses[inputs.senses[rows, :width]],
            present[:, :width],
            self.targets[rows],
        )
        return list(zip(*(np.split(column, parts) for column in columns), strict=True))

    def losses(self, *arrays: tf.Tensor, seed: tf.Tensor) -> tf.Tensor:
        """Formula 3."""
        ids, glosses, present, targets = arrays
        glosses = tf.ensure_shape(glosses, [None, None, self.network.encoder.hidden_dim])
        vectors, _ = self.network(ids, ops.cast(glosses, "float32"), present, seed=seed)
        return ops.sparse_categorical_crossentropy(
            targets, self.network.logits(vectors), from_logits=True
        )
