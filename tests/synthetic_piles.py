"""Clustered vectors, where the right answers are known and the label vectors are poor."""

import copy
import functools
from dataclasses import dataclass

import numpy as np
from sklearn.metrics import f1_score

from natcat_tf.learning.adaptation import Adaptation
from natcat_tf.learning.learner import Learner
from natcat_tf.learning.pile import Pile, text_keys
from natcat_tf.learning.space import logits_of
from natcat_tf.models.decision import Head
from natcat_tf.storage.manifest import FixedLabels

SIZE = 64


@dataclass
class World:
    features: np.ndarray
    classes: np.ndarray
    learner: Learner

    def part(self, rows):
        return copy.replace(self, features=self.features[rows], classes=self.classes[rows])

    @functools.cached_property
    def pile(self):
        keys = text_keys(row.tobytes().hex() for row in self.features)
        return Pile(self.features, keys, np.zeros(len(keys), bool))

    def answers(self, rows=None):
        rows = range(len(self.classes)) if rows is None else rows
        return {int(row): (int(self.classes[row]),) for row in rows}

    def adapted(self, answers=None, learner=None):
        return Adaptation(learner or self.learner, self.pile, answers or {}).result()

    def logits(self, learner=None):
        return logits_of((learner or self.learner).head, self.features)

    def accuracy(self, learner=None):
        return np.mean(self.logits(learner).argmax(axis=1) == self.classes)

    def macro_f1(self, learner):
        return f1_score(self.classes, self.logits(learner).argmax(axis=1), average="macro")


def zero_shot(weights, bias, multi_label=False):
    head = Head(np.float32(weights), np.float32(bias))
    labels = {f"label {number:03}": "words" for number in range(len(bias))}
    settings = FixedLabels(labels=labels, multi_label=multi_label, threshold=None, temperature=1.0)
    return Learner(settings, head, zero_shot=head)


def world(seed, shares, texts=900, spread=0.5, multi_label=False, bias=1.0):
    random = np.random.default_rng(seed)
    centres = random.normal(size=(len(shares), SIZE))
    classes = random.choice(len(shares), texts, p=np.divide(shares, sum(shares)))
    vectors = 2 + spread * centres[classes] + random.normal(size=(texts, SIZE))
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    weights = centres + random.normal(size=centres.shape)
    weights = (weights - weights.mean(axis=1, keepdims=True)).T * 1.5
    learner = zero_shot(weights, random.normal(0, bias, len(shares)), multi_label)
    return World(np.float32(vectors), classes, learner)


def scorer_world(logits, classes):
    labels = logits.shape[1]
    return World(np.float32(logits), classes, zero_shot(np.ones(labels), np.zeros(labels)))
