"""From a name to a ready classifier."""

from natcat_tf.storage.catalogue import list_models
from natcat_tf.zoo.loading import from_keras, load

__all__ = ["from_keras", "list_models", "load"]
