"""From a network's outputs to an answer. Python and exported graphs both run these."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from natcat_tf.system.records import Positive, Record
from natcat_tf.text.arrays import Tensor, operations

BLANK_LOGIT = -1e4  # A blank text fits nothing, and the arithmetic on it stays finite.


@dataclass(frozen=True)
class Head:  # Users' pickled estimators hold this name.
    """A linear map from features to logits.

    Features are text vectors for a dual encoder and raw logits for a binary scorer. `weights` is
    [features, labels], or [labels] where each label has one feature.
    """

    weights: np.ndarray
    bias: np.ndarray

    @classmethod
    def identity(cls, labels: int) -> Self:
        return cls(np.ones(labels, np.float32), np.zeros(labels, np.float32))

    def with_options(self, *, multi_label: bool) -> Head:
        """These logits mean the same whether or not labels compete."""
        return self

    def __call__(self, features: Tensor, blank: Tensor) -> Tensor:
        ops = operations(features)
        combine = ops.matmul if len(self.weights.shape) == 2 else ops.multiply
        logits = combine(features, self.weights) + self.bias
        return ops.where(blank[:, None], BLANK_LOGIT, logits)


class Calibration(Record, frozen=True):
    """A logit is `slope * the network's + bias`. Labels compete at `temperature`."""

    slope: Positive = 1.0
    bias: float = 0.0
    temperature: Positive = 1.0

    def __call__(self, logits: Tensor) -> Tensor:
        return self.slope * logits + self.bias

    def applied_to(self, head: Head) -> Head:
        return Head(self.slope * head.weights, self.slope * head.bias + self.bias)


class Decision(NamedTuple):
    scores: Tensor  # [texts, labels], zeros for a blank text
    best: Tensor  # [texts]; among equals, the first
    passes: Tensor  # [texts, labels], whether a label reaches `min_score` and `threshold`


def is_blank(logits: Tensor) -> Tensor:
    return operations(logits).all(logits <= BLANK_LOGIT, axis=1)


def sigmoid(logits: Tensor) -> Tensor:
    ops = operations(logits)
    return 1 / (1 + ops.exp(-ops.maximum(logits, -80.0)))  # Lower ones would overflow.


def log_sum_exp(logits: Tensor, axis: int) -> Tensor:
    """It keeps the axis."""
    ops = operations(logits)
    top = ops.max(logits, axis=axis, keepdims=True)
    return top + ops.log(ops.sum(ops.exp(logits - top), axis=axis, keepdims=True))


def decide(
    logits: Tensor,
    *,
    temperature: float,
    multi_label: bool,
    threshold: float | None,
    min_score: float | None = None,
) -> Decision:
    """Scores sum to one, unless `multi_label` is set or there is only one label.

    Such an independent label is a yes-or-no question, so by default it needs a half. A column that
    holds `BLANK_LOGIT` is no label at all, so rows may differ in their labels.
    """
    ops = operations(logits)
    present = logits > BLANK_LOGIT
    independent = ops.where(present, sigmoid(logits), 0.0)
    scores, by_default = independent, independent >= 0.5
    if not multi_label:
        compete = ops.count_nonzero(present, axis=1)[:, None] > 1
        odds = ops.exp((logits - ops.max(logits, axis=1, keepdims=True)) / temperature)
        shares = odds / ops.sum(odds, axis=1, keepdims=True)
        scores = ops.where(compete, shares, independent)
        by_default = ops.logical_or(compete, by_default)
    passes = present
    if threshold is None and min_score is None:
        passes = ops.logical_and(passes, by_default)
    if threshold is not None:
        passes = ops.logical_and(passes, independent >= threshold)
    if min_score is not None:
        passes = ops.logical_and(passes, scores >= min_score)
    return Decision(scores, ops.argmax(logits, axis=1), passes)
