"""Distils a dual encoder into a small one: the student learns its vectors and its logits."""

import random
from functools import partial

import numpy as np
from keras import ops
from sklearn.linear_model import Ridge

from natcat_tf.models.block import Tensor
from natcat_tf.models.student import Student
from natcat_tf.models.tokenizer import pad
from natcat_tf.runtime.graph import GraphRuntime
from natcat_tf.storage.stored_model import CATEGORIES, digest
from natcat_tf.training.calibration import calibrate, calibration_tasks
from natcat_tf.training.grouping import batches_by_length
from natcat_tf.training.recipe import Recipe
from natcat_tf.training.student_texts import Reading, gather_reading
from natcat_tf.training.teacher import find_teacher
from natcat_tf.training.workspace import Workspace
from natcat_tf.zoo.handles import resolve

LABEL_TOKENS = 6  # Longer labels are rare, and would pad all the others.
OWN_LABELS, OTHER_LABELS = 40, 40
FITTED_TEXTS = 1_500  # Of each source, for the projection's first weights.
VECTOR_LOSS, RANKING_LOSS = 20.0, 2.0  # Beside the logits' squared error.


def train_student(space: Workspace) -> None:
    recipe = space.recipe
    tasks = calibration_tasks(recipe)
    teacher = find_teacher(recipe, space.backbone, space.backbone_key, space.precision)
    assert teacher  # The recipe makes sure.
    reading = gather_reading(recipe, teacher)
    network = space.network()
    course = Imitation(reading, network, recipe)
    network.head["projection"].assign(course.best_projection())
    network.head["even_cosine"].assign(teacher.engine.traits.even_cosine)
    space.fit(
        network, course, teacher.key, recipe.epochs, digest([s.texts for s in reading.sources])
    )
    if not space.is_chief:
        return

    files = {}
    if recipe.training.teacher != "backbone":
        stored = resolve(str(recipe.training.teacher))
        files = {n: stored.read(n) for n in stored.manifest.checksums if n == CATEGORIES}
    space.write(network, files, precision="int8")
    if tasks:
        space.write(network, files, precision="int8", calibration=calibrate(space.output, tasks))


class Imitation:
    """A batch is texts of one source and about one length, some of their labels, and others."""

    def __init__(self, reading: Reading, network: Student, recipe: Recipe) -> None:
        self.reading, self.network, self.seed = reading, network, recipe.training.seed
        self.text_ids = [
            [ids[: source.max_tokens] for ids in network.tokenizer(source.texts)]
            for source in reading.sources
        ]
        self.label_ids = network.label_ids(reading.labels)
        short = np.array([len(ids) <= LABEL_TOKENS for ids in self.label_ids])
        self.short = short if short.any() else ~short
        self.odds = np.cumsum(self.short * np.sqrt(reading.label_counts)).tolist()
        # The student is narrower than the teacher, so it learns the directions that matter most.
        vectors = np.concatenate([s.vectors[:FITTED_TEXTS] for s in reading.sources])
        vectors = np.concatenate([vectors, reading.label_vectors[self.short]])
        directions = np.linalg.eigh(vectors.T.astype(float) @ vectors)[1][:, ::-1]
        directions *= np.sign(directions[0])
        width = network.encoder.hidden_dim
        self.basis = (directions @ np.eye(len(directions), width)).astype(np.float32)
        dice, size = random.Random(self.seed), recipe.training.batch_size
        self.plan: list[tuple[int, list[int]]] = []
        for _ in range(recipe.epochs):
            epoch = [
                (source, rows)
                for source, ids in enumerate(self.text_ids)
                for rows in batches_by_length(len(ids), size, dice, partial(_lengths, ids))
            ]
            self.plan += dice.sample(epoch, len(epoch))

    def best_projection(self) -> np.ndarray:
        """Least squares from the untrained student, so that training starts near the teacher."""
        runtime, reading = GraphRuntime(self.network), self.reading
        labels = np.flatnonzero(self.short)[:: max(1, self.short.sum() // (2 * FITTED_TEXTS))]
        own = [runtime.text_vectors(ids[:FITTED_TEXTS]) for ids in self.text_ids]
        own.append(runtime.label_vectors([self.label_ids[row] for row in labels]))
        wanted = [source.vectors[:FITTED_TEXTS] for source in reading.sources]
        wanted.append(reading.label_vectors[labels])
        ridge = Ridge(1e-3, fit_intercept=False)
        return ridge.fit(np.concatenate(own), np.concatenate(wanted) @ self.basis).coef_.T

    def __len__(self) -> int:
        return len(self.plan)

    def parts_at(self, step: int, parts: int) -> list[tuple[np.ndarray, ...]]:
        index, rows = self.plan[step]
        source, dice = self.reading.sources[index], random.Random(f"{self.seed} {step}")
        own = [label for row in rows if self.short[label := source.labels[row]]][:OWN_LABELS]
        others = dice.choices(range(len(self.odds)), cum_weights=self.odds, k=OTHER_LABELS)
        labels = sorted({*own, *others})
        label_ids = pad([self.label_ids[label] for label in labels])
        label_vectors = self.reading.label_vectors[labels] @ self.basis
        text_ids = np.split(pad([self.text_ids[index][row] for row in rows]), parts)
        vectors = np.split(source.vectors[rows] @ self.basis, parts)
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


def _lengths(ids: list[list[int]], rows: list[int]) -> list[int]:
    return [len(ids[row]) for row in rows]
