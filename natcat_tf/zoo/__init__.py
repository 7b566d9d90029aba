"""From a name to a ready classifier."""

from natcat_tf.storage.catalogue import list_models
from natcat_tf.zoo.loading import load

__all__ = ["list_models", "load"]
