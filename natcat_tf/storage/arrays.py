"""Named arrays as the bytes of a safetensors file."""

from collections.abc import Mapping
from typing import Literal

import numpy as np
import safetensors.numpy

from natcat_tf.models.decision import Head

Rounding = Literal["float32", "float16", "int8"]

STEPS = ".steps"  # Ends the name of what an int8 array is multiplied by.


def rounded(arrays: Mapping[str, np.ndarray], rounding: Rounding) -> dict[str, np.ndarray]:
    """With the matrices of a backbone and its adapters in fewer bits, for `decode_arrays`."""
    kept = dict(arrays)
    for name, array in arrays.items():
        if rounding == "float32" or array.ndim < 2 or name.startswith("head."):
            continue
        if rounding == "float16":
            kept[name] = array.astype("float16")
            continue
        largest = np.abs(array).max(axis=0, keepdims=True).astype("float32")
        kept[name + STEPS] = steps = np.maximum(largest, 1e-12) / 127
        kept[name] = np.round(array / steps).astype("int8")
    return kept


def encode_arrays(arrays: Mapping[str, np.ndarray]) -> bytes:
    # safetensors writes an array's memory as it lies, so a transposed view would be scrambled.
    return safetensors.numpy.save({name: np.asarray(a, order="C") for name, a in arrays.items()})


def encode_head(head: Head) -> bytes:
    return encode_arrays({"weights": head.weights, "bias": head.bias})


def decode_arrays(content: bytes, source: object) -> dict[str, np.ndarray]:
    try:
        arrays = safetensors.numpy.load(content)
    except safetensors.SafetensorError as error:
        raise ValueError(f"{source} is damaged: {error}") from error
    for key, array in arrays.items():
        if not np.isfinite(array).all():
            raise ValueError(f"{source} is damaged: {key!r} has NaN or infinity.")
    for name in [name.removesuffix(STEPS) for name in arrays if name.endswith(STEPS)]:
        try:
            arrays[name] = arrays[name] * arrays.pop(name + STEPS)
        except (KeyError, ValueError) as error:
            raise ValueError(f"{source} is damaged: {name!r} and its steps do not fit.") from error
    return arrays
