"""From a name to a ready classifier."""

from natcat_tf.zoo.loading import load
from natcat_tf.storage.catalogue import list_models

__all__ = ["list_models", "load"]
