"""Opening a model."""

from typing import Any

from natcat_tf.storage.stored_model import HEAD, StoredModel
from natcat_tf.zoo import registry
from natcat_tf.zoo.handles import Handle, resolve


def load(handle: Handle = registry.DEFAULT_MODEL, *, refresh: bool = False) -> Any:
    """A `Classifier`, or a `FixedClassifier` if the model was saved with labels.

    Example:
        zoo.load("e5-natcat")  # The newest version; "e5-natcat/1" is always the same one.
        zoo.load("news")  # A saved folder, or a Hugging Face two-class BERT or RoBERTa.
        zoo.load("news.tar.gz")
        zoo.load("hf://owner/repo@revision")
        zoo.load("https://example.org/news.tar.gz")

    Args:
        refresh: ask again what a URL or a Hub branch holds. By default what was fetched once is
            used from the cache, with no request.
    """
    return load_stored(resolve(handle, refresh=refresh))


def load_stored(stored: StoredModel) -> Any:
    network = stored.network()

    # Imported only now, so that a mistyped name is refused before TensorFlow starts.
    from natcat_tf.classifier import Classifier
    from natcat_tf.engine import Engine
    from natcat_tf.fixed_classifier import FixedClassifier

    engine = Engine(network)
    if fixed := stored.manifest.fixed:
        features = (network.encoder.hidden_dim,) if engine.embeds else ()
        _check_head(stored, features, len(fixed.labels))
        return FixedClassifier.restore(stored, engine, fixed)
    # A manifest may name its retriever only within the zoo, never by a path or a URL.
    return Classifier(stored, engine, load_retriever=lambda name: load(registry.find(name)))


def _check_head(stored: StoredModel, features: tuple[int, ...], labels: int) -> None:
    expected = {"bias": (labels,), "weights": (*features, labels)}
    found = {name: array.shape for name, array in stored.arrays(HEAD).items()}
    if found != expected:
        raise ValueError(
            f"{stored.folder / HEAD} is damaged. Expected arrays {expected}. Received: {found}"
        )
