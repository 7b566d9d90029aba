"""From a network's outputs to an answer. Python and exported graphs both run these."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from keras import ops

from natcat_tf.models.block import Tensor

BLANK_LOGIT = -1e4  # A blank text fits nothing, and the arithmetic on it stays finite.


@dataclass(frozen=True)
class Head:
    """A linear map from features to logits.

    Features are text vectors for a dual encoder and raw logits for a binary scorer. `weights` is
    [features, labels], or [labels] where each label has one feature.
    """

    weights: np.ndarray
    bias: np.ndarray

    def __call__(self, features: Tensor, blank: Tensor) -> Tensor:
        combine = ops.matmul if len(self.weights.shape) == 2 else ops.multiply
        logits = combine(features, self.weights) + self.bias
        return ops.where(blank[:, None], BLANK_LOGIT, logits)


class Decision(NamedTuple):
    scores: Tensor  # [texts, labels], zeros for a blank text
    best: Tensor  # [texts]; among equals, the first
    passes: Tensor  # [texts, labels], whether the independent probability reaches the threshold


def decide(
    logits: Tensor, *, temperature: float, multi_label: bool, threshold: float | None
) -> Decision:
    """Scores sum to one, unless `multi_label` is set or there is only one label.

    A column that holds `BLANK_LOGIT` is no label at all, so rows may differ in their labels.
    """
    present = ops.greater(logits, BLANK_LOGIT)
    independent = ops.sigmoid(logits)
    scores = independent
    if not multi_label:
        compete = ops.sum(ops.cast(present, "int32"), axis=1, keepdims=True) > 1
        shares = ops.exp(ops.log_softmax(logits / temperature, axis=1))
        scores = ops.where(compete, shares, independent)
    if threshold is None:
        threshold = 0.5 if multi_label else 0.0
    passes = ops.logical_and(present, independent >= threshold)
    return Decision(scores, ops.argmax(logits, axis=1), passes)
