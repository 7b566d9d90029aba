"""What training minimises."""

from keras import ops

from natcat_tf.text.arrays import Tensor
from natcat_tf.training.batch import IGNORED, UNTAUGHT
from natcat_tf.training.recipe import Training

RANKING_WEIGHT = 4.0  # Beside the logits' squared error.
LEVEL_WEIGHT = 0.3  # Of an error that all of a text's labels share, which changes no ranking.


def text_losses(logits: Tensor, targets: Tensor, settings: Training) -> Tensor:
    """For each text, mean binary cross-entropy plus softmax cross-entropy, as `settings` weigh.

    The first makes a logit mean something by itself; the second ranks a text's labels.
    """
    known = ops.not_equal(targets, IGNORED)
    targets = ops.where(known, targets, 0.0)
    binary = ops.where(known, ops.softplus(logits) - targets * logits, 0.0)
    shares = targets / ops.maximum(ops.sum(targets, axis=1, keepdims=True), 1.0)
    ranking = -ops.sum(shares * _log_shares(logits, known), axis=1)
    return settings.binary_loss * _mean(binary, known) + settings.softmax_loss * ranking


def imitation_losses(logits: Tensor, taught: Tensor) -> Tensor:
    """For each text, how far its logits and their ranking are from a teacher's."""
    known = ops.greater(taught, UNTAUGHT)
    errors = ops.where(known, logits - taught, 0.0)
    squared = _mean(errors**2, known) - (1 - LEVEL_WEIGHT) * _mean(errors, known) ** 2
    wanted = _log_shares(taught, known)
    surprise = ops.where(known, ops.exp(wanted) * (wanted - _log_shares(logits, known)), 0.0)
    return squared + RANKING_WEIGHT * ops.sum(surprise, axis=1)


def _mean(values: Tensor, known: Tensor) -> Tensor:
    return ops.sum(values, axis=1) / ops.maximum(ops.sum(ops.cast(known, "float32"), axis=1), 1.0)


def _log_shares(logits: Tensor, known: Tensor) -> Tensor:
    return ops.log_softmax(ops.where(known, logits, -1e4), axis=1)
