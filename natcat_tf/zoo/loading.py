"""Opening a model."""

import os
from pathlib import Path
from typing import Any

from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.zoo import registry


def load(handle: str | os.PathLike[str] = registry.DEFAULT_MODEL) -> Any:
    """A `Classifier`, or a `FixedClassifier` if the model was saved with labels."""
    path = Path(handle)
    stored = StoredModel.open(path if path.is_dir() else registry.find(str(handle)))

    # Imported only now, so that a mistyped name is refused before TensorFlow starts.
    from natcat_tf.classifier import Classifier
    from natcat_tf.engine import Engine
    from natcat_tf.fixed_classifier import FixedClassifier

    engine = Engine(stored.network())
    if stored.manifest.fixed:
        return FixedClassifier.restore(stored, engine, stored.manifest.fixed)
    return Classifier(stored, engine, load_retriever=lambda name: load(registry.find(name)))
