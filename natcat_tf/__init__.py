"""Sort text into any labels you name, with no training data. Start at `natcat_tf.zoo.load`."""

import importlib
from types import ModuleType

import wrapt

__version__ = "0.2.0"

_IMPORTED_WHEN_USED = ("baselines", "ensemble", "evaluation", "prediction", "senses", "zoo")

# The builders register when TFDS is imported, before or after us, so classifying never pays for it.
wrapt.register_post_import_hook(
    lambda _: importlib.import_module("tfds_builders"), "tensorflow_datasets"
)
# So does the class that `keras.saving.load_model` needs.
wrapt.register_post_import_hook(
    lambda _: importlib.import_module(f"{__name__}.classifiers.keras_model"), "keras"
)


def __getattr__(name: str) -> ModuleType:
    if name in _IMPORTED_WHEN_USED:
        return importlib.import_module(f"{__name__}.{name}")
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
