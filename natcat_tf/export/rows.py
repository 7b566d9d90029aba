"""What both kinds of export give for a row."""

import tensorflow as tf

from natcat_tf.models.decision import Decision

type Outputs = dict[str, tf.Tensor]


def best_label(decision: Decision, best_names: tf.Tensor) -> Outputs:
    passes = tf.gather(decision.passes, decision.best, batch_dims=1)
    return {
        "label": tf.where(passes, best_names, ""),
        "score": tf.gather(decision.scores, decision.best, batch_dims=1),
    }
