"""The batches and the loss of supervised training."""

import random

import numpy as np
import tensorflow as tf
from keras import ops

from natcat_tf.models.sense_engine import Inputs
from natcat_tf.models.sense_fusion import SenseFusion
from natcat_tf.text.tokenizer import PAD
from natcat_tf.training.grouping import batches_by_length
from natcat_tf.training.recipe import Recipe


class SenseObjective:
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
        size, rng = recipe.training.batch_size, random.Random(recipe.training.seed)
        self.batches = []
        for _ in range(recipe.epochs):
            batches = batches_by_length(len(rows), size, rng, self.lengths[rows].__getitem__)
            rng.shuffle(batches)
            self.batches += list(rows[batches])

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
