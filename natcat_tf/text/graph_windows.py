"""Texts of any length to one row each: cut into windows, batched by length, averaged.

It is all graph operations, for an export and for Keras.
"""

from collections.abc import Callable

import tensorflow as tf

from natcat_tf.text.tokenizer import PAD
from natcat_tf.text.windows import MAX_TEXT_TOKENS, batch_size, split_evenly

BATCH_TOKENS = 1536
# Starting another batch costs about as much as computing this much padding.
BATCH_PADDING = 96


def mean_over_windows(
    read: Callable[[tf.Tensor, tf.Tensor], tf.Tensor],
    texts: tf.RaggedTensor,
    *,
    outputs: int | tf.Tensor,
    cost: Callable[[tf.Tensor], tf.Tensor],
) -> tf.Tensor:
    """Averages `read(padded windows, the row of each one's text)` over each text's windows.

    `cost` gives the tokens that are computed for a window of some length.
    """
    texts = texts.with_row_splits_dtype(tf.int32)[:, :MAX_TEXT_TOKENS]
    sizes, owners = split_evenly(texts.row_lengths())
    windows = tf.RaggedTensor.from_row_lengths(texts.values, sizes, validate=False)
    order = tf.argsort(windows.row_lengths(), direction="DESCENDING")
    lengths = tf.gather(windows.row_lengths(), order)

    def read_batch(start: tf.Tensor, sums: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        size = batch_size(lengths[start:], BATCH_TOKENS // cost(lengths[start]), BATCH_PADDING)
        batch = order[start : start + size]
        rows = tf.gather(owners, batch)
        values = read(tf.gather(windows, batch).to_tensor(PAD), rows)
        return start + size, tf.tensor_scatter_nd_add(sums, rows[:, None], values)

    _, sums = tf.while_loop(
        lambda start, _: start < tf.size(order),
        read_batch,
        (0, tf.zeros((texts.nrows(), outputs))),
        parallel_iterations=1,
    )
    counts = tf.math.bincount(owners, minlength=texts.nrows(), dtype=tf.float32)
    return tf.math.divide_no_nan(sums, counts[:, None])
