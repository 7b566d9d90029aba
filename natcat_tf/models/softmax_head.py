"""The head of a model that was trained with a softmax alone."""

import copy
from dataclasses import dataclass

from natcat_tf.models.decision import BLANK_LOGIT, Head, log_sum_exp
from natcat_tf.text.arrays import Tensor, operations


@dataclass(frozen=True)
class SoftmaxHead(Head):
    """Logits whose sigmoid, which a threshold is compared with, is the softmax's probability.

    A softmax leaves its logits' level open. Where labels compete, they all move until that holds
    for the best one. With `multi_label`, each becomes its own log-odds.
    """

    multi_label: bool = False

    def with_options(self, *, multi_label: bool) -> SoftmaxHead:
        return copy.replace(self, multi_label=multi_label)

    def __call__(self, features: Tensor, blank: Tensor) -> Tensor:
        ops = operations(features)
        logits = ops.matmul(features, self.weights) + self.bias
        is_best = ops.equal(ops.arange(self.bias.shape[0]), ops.argmax(logits, axis=1)[:, None])
        logits -= log_sum_exp(ops.where(is_best, float("-inf"), logits), 1)
        if self.multi_label:
            # The best label has its log-odds now. The others' probabilities are a half at most.
            logs = ops.where(is_best, -1.0, logits - log_sum_exp(logits, 1))
            logits = ops.where(is_best, logits, logs - ops.log1p(-ops.exp(logs)))
        return ops.where(blank[:, None], BLANK_LOGIT, logits)
