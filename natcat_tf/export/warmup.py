"""The requests that TF Serving runs before it lets a version take traffic."""

from collections.abc import Mapping
from pathlib import Path

import tensorflow as tf
from google.protobuf.wrappers_pb2 import BytesValue

from natcat_tf.export.server_files import EXAMPLE_TEXT, EXTRA

WARMUP = f"{EXTRA}/tf_serving_warmup_requests"


def write_warmup(version: Path, example_inputs: Mapping[str, str]) -> None:
    with tf.io.TFRecordWriter(str((version / WARMUP).resolve())) as writer:
        for texts in [EXAMPLE_TEXT], [EXAMPLE_TEXT, "", f"{EXAMPLE_TEXT}. " * 10]:
            others = {name: [value] * len(texts) for name, value in example_inputs.items()}
            writer.write(_prediction_log({"text": texts, **others}))


def _prediction_log(inputs: Mapping[str, list[str]]) -> bytes:
    """A `tensorflow.serving.PredictionLog`, spelled out so that exporting needs no gRPC client."""
    request = _field(1, _field(3, b"serving_default"))  # model_spec.signature_name
    for name, values in inputs.items():
        tensor = tf.make_tensor_proto(values).SerializeToString()
        request += _field(2, _field(1, name.encode()) + _field(2, tensor))  # inputs[name]
    return _field(6, _field(1, request))  # predict_log.request


def _field(number: int, content: bytes) -> bytes:
    length_and_content = BytesValue(value=content).SerializeToString()[1:]
    return bytes([number << 3 | 2]) + length_and_content
