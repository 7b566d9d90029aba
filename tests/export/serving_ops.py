"""Prints each operation of this TensorFlow with its attributes.

Run in .venv/serving, it makes serving_ops.txt: what the newest TF Serving knows.
"""

import tensorflow as tf
import tensorflow_text  # noqa: F401  (registers its operations)
from tensorflow.python.framework import op_def_registry

TEXT_OPS = ["FastWordpieceTokenizeWithOffsets", "SentencepieceOp", "SentencepieceTokenizeOp"]

for name in sorted([*dir(tf.raw_ops), *TEXT_OPS]):
    if definition := op_def_registry.get(name):
        print(name, *(attribute.name for attribute in definition.attr))
