"""A student's batches and loss: it learns its teacher's vectors, and the logits they give."""

import random
from functools import partial

import numpy as np
from keras import ops
from sklearn.linear_model import Ridge
from sklearn.preprocessing import normalize

from natcat_tf.models.dual_encoder import DualEncoderEngine
from natcat_tf.models.student import Student
from natcat_tf.runtime.tensorflow_runtime import TensorFlowRuntime
from natcat_tf.text.arrays import Tensor
from natcat_tf.text.tokenizer import pad
from natcat_tf.training.grouping import batches_by_length
from natcat_tf.training.recipe import Recipe
from natcat_tf.training.transfer_set import TransferSet

LABEL_TOKENS = 6  # Longer labels are rare, and would pad all the others.
OWN_LABELS, OTHER_LABELS = 40, 40
FITTED_TEXTS = 1_500  # Of each source, for the projection's first weights.
SHRINKAGE = 0.02
VECTOR_LOSS, RANKING_LOSS = 5.0, 2.0  # Beside the logits' squared error.


class Imitation:
    """A batch is texts of one source and about one length, some of their labels, and others."""

    def __init__(self, transfer_set: TransferSet, network: Student, recipe: Recipe) -> None:
        self.transfer_set, self.network, self.seed = transfer_set, network, recipe.training.seed
        self.text_ids = [
            [ids[: source.max_tokens] for ids in network.tokenizer(source.texts)]
            for source in transfer_set.sources
        ]
        self.label_ids = network.label_ids(transfer_set.labels)
        short = np.array([len(ids) <= LABEL_TOKENS for ids in self.label_ids])
        self.short = short if short.any() else ~short
        self.odds = np.cumsum(self.short * np.sqrt(transfer_set.label_counts)).tolist()
        self.text_targets, self.label_targets = _targets(transfer_set, network.encoder.hidden_dim)
        rng, size = random.Random(self.seed), recipe.training.batch_size
        self.plan: list[tuple[int, list[int]]] = []
        for _ in range(recipe.epochs):
            epoch = [
                (source, rows)
                for source, ids in enumerate(self.text_ids)
                for rows in batches_by_length(len(ids), size, rng, partial(_lengths, ids))
            ]
            self.plan += rng.sample(epoch, len(epoch))

    def fit_projection(self) -> None:
        """Least squares from the untrained student, so that training starts near the teacher."""
        engine = DualEncoderEngine(TensorFlowRuntime(self.network))
        labels = np.flatnonzero(self.short)[:: max(1, self.short.sum() // (2 * FITTED_TEXTS))]
        own = [engine.values(ids[:FITTED_TEXTS]) for ids in self.text_ids]
        own.append(engine.label_vectors([self.label_ids[row] for row in labels]))
        wanted = [targets[:FITTED_TEXTS] for targets in self.text_targets]
        wanted.append(self.label_targets[labels])
        inputs = np.concatenate(own)
        # Large weights would magnify the blocks' first updates.
        ridge = Ridge(SHRINKAGE * len(inputs) * inputs.var(axis=0).mean())
        ridge.fit(inputs, np.concatenate(wanted))
        self.network.head["projection"].assign(ridge.coef_.T)
        self.network.head["offset"].assign(ridge.intercept_)

    def __len__(self) -> int:
        return len(self.plan)

    def parts_at(self, step: int, parts: int) -> list[tuple[np.ndarray, ...]]:
        index, rows = self.plan[step]
        source, rng = self.transfer_set.sources[index], random.Random(f"{self.seed} {step}")
        own = [label for row in rows if self.short[label := source.labels[row]]][:OWN_LABELS]
        others = rng.choices(range(len(self.odds)), cum_weights=self.odds, k=OTHER_LABELS)
        labels = sorted({*own, *others})
        label_ids = pad([self.label_ids[label] for label in labels])
        label_vectors = self.label_targets[labels]
        text_ids = np.split(pad([self.text_ids[index][row] for row in rows]), parts)
        vectors = np.split(self.text_targets[index][rows], parts)
        return [(*part, label_ids, label_vectors) for part in zip(text_ids, vectors, strict=True)]

    def losses(self, *arrays: Tensor, seed: Tensor) -> Tensor:
        text_ids, taught_texts, label_ids, taught_labels = arrays
        texts = self.network.embed_texts(text_ids, seed)
        labels = self.network.embed_labels(label_ids, -seed)
        logits = self.network.compare(texts, labels)
        taught = self.network.compare(taught_texts, taught_labels)
        errors = logits - taught
        # An error that all of a text's labels share changes no ranking.
        squared = ops.var(errors, axis=1) + 0.1 * ops.square(ops.mean(errors, axis=1))
        surprise = ops.log_softmax(taught) - ops.log_softmax(logits)
        ranking = ops.sum(ops.softmax(taught) * surprise, axis=1)
        distance = ops.sum(ops.square(texts - taught_texts), axis=1)
        distance += ops.mean(ops.sum(ops.square(labels - taught_labels), axis=1))
        return squared + RANKING_LOSS * ranking + VECTOR_LOSS * distance


def _targets(transfer_set: TransferSet, width: int) -> tuple[list[np.ndarray], np.ndarray]:
    """The teacher's vectors, centred and cut to the `width` directions that matter most.

    Uncentred, a label that the student half understands lies near the mean, and so near every text.
    """
    sample = np.concatenate([source.vectors[:FITTED_TEXTS] for source in transfer_set.sources])
    centre = sample.mean(axis=0)
    labels = transfer_set.label_vectors - transfer_set.label_vectors.mean(axis=0)
    both = np.concatenate([sample - centre, labels]).astype(float)
    directions = np.linalg.eigh(both.T @ both)[1][:, ::-1]
    directions *= np.sign(directions[0])
    basis = (directions @ np.eye(len(directions), width)).astype(np.float32)
    texts = [normalize((source.vectors - centre) @ basis) for source in transfer_set.sources]
    return texts, normalize(labels @ basis)


def _lengths(ids: list[list[int]], rows: list[int]) -> list[int]:
    return [len(ids[row]) for row in rows]
