"""What training minimises."""

from keras import ops

from natcat_tf.text.arrays import Tensor
from natcat_tf.training.batch import IGNORED
from natcat_tf.training.recipe import Training


def text_losses(logits: Tensor, targets: Tensor, settings: Training) -> Tensor:
    """For each text, mean binary cross-entropy plus softmax cross-entropy, as `settings` weigh.

    The first makes a logit mean something by itself; the second ranks a text's labels.
    """
    known = ops.not_equal(targets, IGNORED)
    targets = ops.where(known, targets, 0.0)
    binary = ops.where(known, ops.softplus(logits) - targets * logits, 0.0)
    count = ops.sum(ops.cast(known, "float32"), axis=1)
    shares = targets / ops.maximum(ops.sum(targets, axis=1, keepdims=True), 1.0)
    ranking = -ops.sum(shares * ops.log_softmax(ops.where(known, logits, -1e4), axis=1), axis=1)
    return settings.binary_loss * ops.sum(binary, axis=1) / count + settings.softmax_loss * ranking
