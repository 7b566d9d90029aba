"""Runs the sense-fusion model on many texts, in the same way for Python and an exported graph."""

from collections.abc import Callable

import tensorflow as tf

from natcat_tf.text.tokenizer import PAD
from natcat_tf.models.sense_fusion import SenseFusion
from natcat_tf.text.windows import WINDOW_TOKENS
from natcat_tf.text.graph_windows import mean_over_windows


def text_vectors(
    network: SenseFusion, texts: tf.RaggedTensor, senses: tf.Tensor, glosses: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """Each text's vector and attention. `senses` holds padded row numbers of `glosses`."""
    hidden = network.encoder.hidden_dim

    def read(ids: tf.Tensor, rows: tf.Tensor) -> tf.Tensor:
        own = tf.gather(senses, rows)
        vectors = tf.cast(tf.gather(glosses, tf.maximum(own, 0)), tf.float32)
        return tf.concat(network(ids, vectors, own != PAD), axis=1)

    both = _by_length(read, texts[:, : network.text_tokens], hidden + tf.shape(senses)[1])
    return both[:, :hidden], both[:, hidden:]


def gloss_vectors(network: SenseFusion, glosses: tf.RaggedTensor) -> tf.Tensor:
    return _by_length(
        lambda ids, _: network.read(ids)[0], glosses[:, :WINDOW_TOKENS], network.encoder.hidden_dim
    )


def _by_length(
    read: Callable[[tf.Tensor, tf.Tensor], tf.Tensor], texts: tf.RaggedTensor, outputs: tf.Tensor
) -> tf.Tensor:
    """The model was trained on whole texts, so a text's first window only chooses its batch."""
    return mean_over_windows(
        lambda _, rows: read(tf.gather(texts, rows).to_tensor(PAD), rows),
        texts[:, :WINDOW_TOKENS],
        outputs=outputs,
        cost=lambda tokens: tokens + 2,
    )
