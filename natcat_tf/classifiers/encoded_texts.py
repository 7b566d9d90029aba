"""A user's texts and answers, encoded once, to adapt a classifier on and to check the gain."""

import dataclasses
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from natcat_tf.classifiers import inputs
from natcat_tf.classifiers.fixed_classifier import FixedClassifier
from natcat_tf.learning import adaptation
from natcat_tf.models.decision import Head

FOLDS = 5


class Gain(NamedTuple):
    """The share of answered texts that got exactly their labels."""

    before: float
    after: float
    texts: int


class EncodedTexts:
    def __init__(self, classifier: FixedClassifier, texts: Any, targets: Iterable[Any] | None):
        texts = list(inputs.iterate_texts(texts))
        answers = inputs.answer_matrix(
            texts, targets, classifier.sorted_labels, classifier.settings.multi_label
        )
        chunks = list(classifier.features(texts))
        if all(chunk.blank.all() for chunk in chunks):
            raise ValueError("Expected texts to adapt to. Received none that is not blank.")
        self.classifier = classifier
        self.features = np.concatenate([chunk.values[~chunk.blank] for chunk in chunks])
        self.answers = answers[~np.concatenate([chunk.blank for chunk in chunks])]

    def adapted(self) -> FixedClassifier:
        return dataclasses.replace(self.classifier, head=self._fit(self.answers))

    def cross_validate(self) -> Gain:
        """Each answered text is judged by a head that was not given its answer."""
        rows = np.flatnonzero(self.answers[:, 0] != adaptation.UNKNOWN)
        if not rows.size:
            raise ValueError("Expected some texts with answers. Received none.")
        # Copies of a text share a fold, or each would give the others away.
        _, copies = np.unique(self.features[rows], axis=0, return_inverse=True)
        folds = np.random.default_rng(0).permutation(copies.max() + 1)[copies.ravel()] % FOLDS
        right = 0
        for hidden in (rows[folds == fold] for fold in np.unique(folds)):
            answers = self.answers.copy()
            answers[hidden] = adaptation.UNKNOWN
            # Were they left in, a fully answered file would be judged as a partly answered one.
            used = np.ones(len(answers), bool)
            used[hidden] = len(rows) < len(answers) or len(hidden) == len(rows)
            right += self._count_right(self._fit(answers, used), hidden)
        before = self._count_right(self.classifier.head, rows)
        return Gain(before / len(rows), right / len(rows), len(rows))

    def _fit(self, answers: np.ndarray, used: np.ndarray | slice = slice(None)) -> Head:
        head, settings = self.classifier.head, self.classifier.settings
        weights, bias = adaptation.adapt(
            self.features[used],
            head.weights,
            head.bias,
            answers[used],
            temperature=settings.temperature,
            multi_label=settings.multi_label,
        )
        return dataclasses.replace(head, weights=weights, bias=bias)

    def _count_right(self, head: Head, rows: np.ndarray) -> int:
        settings = self.classifier.settings
        decision = settings.decide(head(self.features[rows], np.zeros(len(rows), bool)))
        chosen = decision.passes
        if not settings.multi_label:
            chosen &= np.arange(chosen.shape[1]) == decision.best[:, None]
        return int((chosen == self.answers[rows]).all(axis=1).sum())
