"""Named arrays as the bytes of a safetensors file."""

from collections.abc import Mapping

import numpy as np
import safetensors.numpy

from natcat_tf.models.decision import Head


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
    return arrays
