"""Rows of token ids, padded at the end with `PAD`."""

from collections.abc import Sequence

from natcat_tf.system.lazy import ops
from natcat_tf.text.arrays import Tensor
from natcat_tf.text.tokenizer import PAD


def is_token(ids: Tensor) -> Tensor:
    return ops.not_equal(ids, PAD)


def count_tokens(ids: Tensor) -> Tensor:
    return ops.sum(ops.cast(is_token(ids), "int32"), axis=-1)


def squeeze_order(ids: Tensor) -> Tensor:
    """Indices that move each row's padding to its end and drop the columns that no row needs."""
    width = ops.shape(ids)[1]
    order = ops.argsort(ops.arange(width) + ops.where(is_token(ids), 0, width), axis=1)
    return order[:, : ops.maximum(ops.max(count_tokens(ids)), 1)]


def join(*parts: Tensor | Sequence[int]) -> Tensor:
    """Joins padded rows, and constant ids that every row gets, with no padding between."""
    rows = next(ops.shape(part)[0] for part in parts if ops.is_tensor(part))
    ids = ops.concatenate(
        [
            part if ops.is_tensor(part) else ops.tile(ops.array([part], "int32"), (rows, 1))
            for part in parts
        ],
        axis=1,
    )
    return ops.take_along_axis(ids, squeeze_order(ids), axis=1)
