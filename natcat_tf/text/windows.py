"""How texts are cut into windows, and which windows share a batch."""

from natcat_tf.text.arrays import Tensor, operations

WINDOW_TOKENS = 250
MAX_TEXT_TOKENS = 32 * WINDOW_TOKENS
MAX_LABEL_TOKENS = 200  # With a window and special tokens, this fits BERT's 512 positions.


def split_evenly(lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Each window's length and text. They are even, so no short tail counts as a whole window."""
    ops = operations(lengths)
    counts = (lengths + WINDOW_TOKENS - 1) // WINDOW_TOKENS
    owners = ops.repeat(ops.arange(ops.shape(lengths)[0]), counts)
    places = ops.arange(ops.sum(counts)) - ops.take(ops.cumsum(counts) - counts, owners)
    return (ops.take(lengths, owners) + places) // ops.take(counts, owners), owners


def batch_size(lengths: Tensor, most: Tensor, padding: int) -> Tensor:
    """How many of `lengths`, longest first, can be read together with so much `padding` in all."""
    ops = operations(lengths)
    wasted = ops.cumsum(lengths[0] - lengths[: ops.maximum(most, 1)])
    return ops.sum(ops.where(wasted <= padding, 1, 0))
