"""Texts of any length to one row each: cut into windows, batched by length, averaged.

It is all graph operations, so Python and an exported model batch in the same way.
"""

from collections.abc import Callable

import tensorflow as tf

from natcat_tf.models.binary_scorer import BinaryScorer
from natcat_tf.models.dual_encoder import DualEncoder
from natcat_tf.models.padding import PAD

WINDOW_TOKENS = 250
MAX_TEXT_TOKENS = 32 * WINDOW_TOKENS
MAX_LABEL_TOKENS = 200  # With a window and special tokens, this fits BERT's 512 positions.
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
    windows, owners = _split_evenly(texts)
    order = tf.argsort(windows.row_lengths(), direction="DESCENDING")
    lengths = tf.gather(windows.row_lengths(), order)

    def read_batch(start: tf.Tensor, sums: tf.Tensor) -> tuple[tf.Tensor, tf.Tensor]:
        width = lengths[start]
        fitting = lengths[start : start + tf.maximum(1, BATCH_TOKENS // cost(width))]
        size = tf.reduce_sum(tf.cast(tf.cumsum(width - fitting) <= BATCH_PADDING, tf.int32))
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


def _split_evenly(texts: tf.RaggedTensor) -> tuple[tf.RaggedTensor, tf.Tensor]:
    """Windows of equal length, so that no short tail counts as much as a whole window."""
    lengths = texts.row_lengths()
    counts = (lengths + WINDOW_TOKENS - 1) // WINDOW_TOKENS
    places = tf.ragged.range(counts, row_splits_dtype=tf.int32)
    owners = places.value_rowids()
    sizes = (tf.gather(lengths, owners) + places.values) // tf.gather(counts, owners)
    return tf.RaggedTensor.from_row_lengths(texts.values, sizes, validate=False), owners
