"""Texts of any length to one row each: cut into windows, batched by length, averaged.

It is all graph operations, for an exported model and for a GPU.
"""

from collections.abc import Callable

import tensorflow as tf

from natcat_tf.models.binary_scorer import BinaryScorer
from natcat_tf.models.dual_encoder import DualEncoder
from natcat_tf.text.tokenizer import PAD
from natcat_tf.text.windows import MAX_TEXT_TOKENS
from natcat_tf.text.windows import batch_size
from natcat_tf.text.windows import split_evenly

BATCH_TOKENS = 1536
# Starting another batch costs about as much as computing this much padding.
BATCH_PADDING = 96


def text_vectors(network: DualEncoder, texts: tf.RaggedTensor) -> tf.Tensor:
    """Unit vectors [texts, hidden]; zeros for a text with no tokens."""
    return _unit_vectors(network, network.embed_texts, texts)


def label_vectors(network: DualEncoder, labels: tf.RaggedTensor) -> tf.Tensor:
    return _unit_vectors(network, network.embed_labels, labels)


def scorer_logits(network: BinaryScorer, texts: tf.RaggedTensor, label_ids: tf.Tensor) -> tf.Tensor:
    """Logits [texts, labels] for padded `label_ids` [texts or 1, labels, tokens]."""
    rows, labels = tf.shape(label_ids)[0], tf.shape(label_ids)[1]
    at_once = tf.minimum(labels, network.labels_per_chunk)
    label_tokens = tf.reduce_sum(tf.cast(label_ids[:1, :at_once] != PAD, tf.int32))
    copies = at_once if network.layout == "pair" else 1
    return mean_over_windows(
        lambda ids, owners: network.score_in_chunks(ids, tf.gather(label_ids, owners % rows)),
        texts,
        outputs=labels,
        cost=lambda tokens: tokens * copies + label_tokens,
    )


def _unit_vectors(
    network: DualEncoder, embed: Callable[[tf.Tensor], tf.Tensor], rows: tf.RaggedTensor
) -> tf.Tensor:
    means = mean_over_windows(
        lambda ids, _: embed(ids),
        rows,
        outputs=network.encoder.hidden_dim,
        cost=lambda tokens: tokens + 4,
    )
    return tf.math.l2_normalize(means, axis=1)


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
