"""Turns a Keras network into a LiteRT file.

Given the weights of a base-size model, TensorFlow's converter takes 35 s and 10 GB. So it gets a
graph whose large matrices are inputs, and they are written into the file afterwards.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import keras
import numpy as np
import tensorflow as tf
from ai_edge_litert import schema_py_generated as schema
from ai_edge_litert.tools import flatbuffer_utils

from natcat_tf.models.network import Network

ALIGNMENT = 64


class Matrix(NamedTuple):
    weight: keras.Variable
    shape: tuple[int, int]  # As the network reads it.
    is_kernel: bool  # LiteRT wants those as [outputs, inputs].
    is_int8: bool


def convert(network: Network, precision: str, path: Path) -> None:
    """The file runs `network.infer`, on inputs of any size."""
    table = network.encoder.backbone.token_embedding.embeddings
    layers = network.encoder.dense_layers()
    rounded = layers.keys() - network.float32_layers if precision == "int8" else ()
    matrices = [Matrix(table, tuple(table.shape), False, False)] + [
        Matrix(dense.kernel, (dense.input_dim, dense.units), True, name in rounded)
        for name, dense in layers.items()
    ]
    ids = [tf.TensorSpec(shape, dtype) for shape, dtype in network.signature()]
    model = _without_matrices(network.infer, ids, matrices)

    (graph,) = model.subgraphs
    graph.inputs, slots = graph.inputs[: len(ids)], graph.inputs[len(ids) :]
    # The arrays follow the flatbuffer, which is written last, once it knows where they lie.
    with path.open("wb") as file:
        size = len(flatbuffer_utils.convert_object_to_bytearray(model))
        scales = sum(256 + 12 * matrix.shape[1] for matrix in matrices)
        file.seek(size + scales + 32 * len(model.buffers))  # The most that it can grow to.

        def append(content: np.ndarray) -> schema.BufferT:
            offset = file.seek(-file.tell() % ALIGNMENT, os.SEEK_CUR)
            return schema.BufferT(offset=offset, size=file.write(content.data))

        model.buffers = [
            b if b.data is None or not len(b.data) else append(np.asarray(b.data))
            for b in model.buffers
        ]
        for matrix, slot in zip(matrices, slots, strict=True):
            content = matrix.weight.numpy().reshape(matrix.shape)
            content = np.ascontiguousarray(content.T) if matrix.is_kernel else content
            if matrix.is_int8:
                content = _quantize(content, graph, slot)
            graph.tensors[slot].buffer = len(model.buffers)
            model.buffers.append(append(content))
        file.write(bytes(ALIGNMENT))  # Vector instructions read a little past an array.
        file.seek(0)
        file.write(flatbuffer_utils.convert_object_to_bytearray(model))


def _without_matrices(
    function: Callable[..., tf.Tensor], ids: list[tf.TensorSpec], matrices: list[Matrix]
) -> schema.ModelT:
    def run(*inputs: tf.Tensor) -> tf.Tensor:
        given = [
            (m.weight, tf.reshape(tf.transpose(value) if m.is_kernel else value, m.weight.shape))
            for m, value in zip(matrices, inputs[len(ids) :], strict=True)
        ]
        with keras.StatelessScope(given):
            return function(*inputs[: len(ids)])

    specs = [tf.TensorSpec(m.shape[::-1] if m.is_kernel else m.shape) for m in matrices]
    traced = tf.function(run, [*ids, *specs], autograph=False).get_concrete_function()
    converter = tf.lite.TFLiteConverter.from_concrete_functions([traced], tf.Module())
    converter.experimental_lower_to_saved_model = False
    return flatbuffer_utils.read_model_from_bytearray(converter.convert())


def _quantize(kernel: np.ndarray, graph: schema.SubGraphT, slot: int) -> np.ndarray:
    """A scale for each output. LiteRT then scales each token's inputs by themselves."""
    scales = np.maximum(np.abs(kernel).max(axis=1), 1e-12) / 127
    tensor = graph.tensors[slot]
    tensor.type, tensor.quantization = schema.TensorType.INT8, schema.QuantizationParametersT()
    tensor.quantization.scale = scales
    tensor.quantization.zeroPoint = np.zeros(len(scales), np.int64)
    for operator in graph.operators:
        options = operator.builtinOptions
        if isinstance(options, schema.FullyConnectedOptionsT) and slot in operator.inputs:
            options.asymmetricQuantizeInputs = True
    return np.round(kernel / scales[:, None]).astype(np.int8)
