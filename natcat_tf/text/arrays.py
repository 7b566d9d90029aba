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
