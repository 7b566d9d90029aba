"""Sort text into any labels you name, with no training data. Start at `natcat_tf.zoo.load`."""

import importlib

import wrapt

__version__ = "0.2.0"

# The builders register when TFDS is imported, before or after us, so classifying never pays for it.
wrapt.register_post_import_hook(
    lambda _: importlib.import_module("tfds_builders"), "tensorflow_datasets"
)
