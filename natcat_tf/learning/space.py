"""The coordinates that heads are learnt in, and arithmetic on heads."""

import copy
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import eigh

from natcat_tf.models.decision import Head

DAMPED_DIRECTIONS = 20  # The widest directions of variation, which would drown the others.
MAX_DIRECTIONS = 64
TEXTS_A_DIRECTION = 10  # A space is saved, so each of its vectors must be a blend of many texts.
MAX_TEXTS = 8_000  # More would change little, and take longer.
SCORES_AT_ONCE, ROWS_AT_ONCE = 2_000_000, 4_096


@dataclass(frozen=True)
class Space:
    """Features, centred and partly whitened.

    Attributes:
        directions: [features, directions], orthonormal. A scorer's logits have none.
        scales: a factor for each direction, then one for whatever lies outside them.
    """

    mean: np.ndarray
    directions: np.ndarray
    scales: np.ndarray

    @classmethod
    def of(cls, features: np.ndarray, *, vectors: bool) -> Self:
        texts, width = features.shape
        mean = features.mean(axis=0, dtype=float).astype(np.float32)
        count = min(MAX_DIRECTIONS, width, texts // TEXTS_A_DIRECTION) if vectors else 0
        variances, directions = np.zeros(0, np.float32), np.zeros((width, 0), np.float32)
        centred = features - mean
        if count:
            covariance = centred.T @ centred / texts
            variances, directions = eigh(covariance, subset_by_index=(width - count, width - 1))
        if not vectors:
            return cls(mean, directions, np.ones(1, np.float32))
        rest = (np.square(centred).sum() / texts - variances.sum()) / max(width - count, 1)
        length = np.square(features).sum() / texts
        floor = max(variances[-DAMPED_DIRECTIONS:][0] if count else 0, length / 2 / width, 1e-12)
        scales = 1 / np.sqrt(np.append(variances, rest) + floor)
        return cls(mean, directions, scales.astype(np.float32))

    def whiten(self, rows: np.ndarray) -> np.ndarray:
        """Multiplies by a symmetric matrix, so it serves for weights as well as for features."""
        along = rows @ self.directions * (self.scales[:-1] - self.scales[-1])
        return self.scales[-1] * rows + along @ self.directions.T

    def points(self, features: np.ndarray) -> np.ndarray:
        return self.whiten(features - self.mean)

    def head(self, on_points: Head) -> Head:
        """The head on features that does what `on_points` does on points."""
        weights = self.whiten(on_points.weights.T).T
        return Head(weights, on_points.bias - product(self.mean, weights))


def product(features: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return features @ weights if weights.ndim == 2 else features * weights


def logits_of(head: Head, features: np.ndarray) -> np.ndarray:
    return product(features, head.weights) + head.bias


def moved(head: Head, change: Head, step: float) -> Head:
    weights, bias = head.weights + step * change.weights, head.bias + step * change.bias
    return copy.replace(head, weights=weights.astype(np.float32), bias=bias.astype(np.float32))


def blocks(rows: int, labels: int) -> Iterator[slice]:
    """Runs of rows, so that memory does not grow with texts times labels."""
    step = int(np.clip(SCORES_AT_ONCE // labels, 1, ROWS_AT_ONCE))
    return (slice(first, first + step) for first in range(0, rows, step))
