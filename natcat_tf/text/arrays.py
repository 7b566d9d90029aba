"""Lets one function serve NumPy, which starts at once, and a graph that is being exported."""

from typing import Any

import numpy as np

type Tensor = Any


def operations(array: Tensor) -> Any:
    """NumPy or `keras.ops`, whichever `array` belongs to. Use only what both have."""
    if isinstance(array, np.ndarray):
        return np
    from keras import ops

    return ops


def segment_sum(rows: Tensor, owners: Tensor, count: Tensor) -> Tensor:
    """For each of `count` owners, the sum of its rows. `owners` is in ascending order."""
    if isinstance(rows, np.ndarray):
        return _reduce_segments(np.add, rows, owners, count, 0)
    return operations(rows).segment_sum(rows, owners, count)


def segment_max(rows: Tensor, owners: Tensor, count: Tensor) -> Tensor:
    """`segment_sum`, for the maximum. An owner with no rows gets the lowest number."""
    if isinstance(rows, np.ndarray):
        return _reduce_segments(np.maximum, rows, owners, count, np.finfo(rows.dtype).min)
    return operations(rows).segment_max(rows, owners, count)


def _reduce_segments(
    combine: np.ufunc, rows: np.ndarray, owners: np.ndarray, count: int, empty: Any
) -> np.ndarray:
    reduced = np.full((count, *rows.shape[1:]), empty, rows.dtype)
    present, starts = np.unique(owners, return_index=True)
    reduced[present] = combine.reduceat(rows, starts)
    return reduced
