"""Opening a model."""

from typing import Any, get_args

from natcat_tf.storage import catalogue
from natcat_tf.storage.manifest import Precision
from natcat_tf.storage.names import QUESTIONS
from natcat_tf.zoo.handles import Handle, resolve


def load(
    handle: Handle | list[Handle] = catalogue.DEFAULT_MODEL,
    *,
    refresh: bool = False,
    precision: Precision | None = None,
) -> Any:
    """A `Classifier`, or a `FixedClassifier` if the model was saved with labels.

    One that was saved with several questions gives a `Questionnaire`.

    Example:
        zoo.load("e5-natcat")  # The newest version; "e5-natcat/1" is always the same one.
        zoo.load("news")  # A saved folder, or a Hugging Face two-class BERT or RoBERTa.
        zoo.load("news.tar.gz")
        zoo.load("hf://owner/repo@revision")
        zoo.load("https://example.org/news.tar.gz")
        zoo.load(["e5-natcat", "bert-natcat"])  # An ensemble.

    Args:
        refresh: ask again what a URL or a Hub branch holds. By default what was fetched once is
            used from the cache, with no request.
        precision: `"int8"` is about three times as fast as `"float32"`, and its scores differ a
            little. By default the model's own.
    """
    if precision not in (None, *get_args(Precision)):
        raise ValueError(f"Expected the precision float32 or int8. Received: {precision!r}")
    # Imported only now, so that commands which load no model start sooner.
    from natcat_tf.classifiers.classifier import open_classifier
    from natcat_tf.classifiers.ensembles import ensemble_of
    from natcat_tf.classifiers.questionnaire import Questionnaire

    if isinstance(handle, list | tuple):
        return ensemble_of([load(each, refresh=refresh, precision=precision) for each in handle])
    stored = resolve(handle, refresh=refresh)
    stored = stored.with_precision(precision) if precision else stored
    return Questionnaire.restore(stored) if stored.has(QUESTIONS) else open_classifier(stored)


def from_keras(network: Any) -> Any:
    """The `FixedClassifier` that a network from `to_keras` is now, with its weights as fitted."""
    from natcat_tf.classifiers.classifier import open_classifier
    from natcat_tf.classifiers.keras_model import TextClassifier

    if not isinstance(network, TextClassifier):
        raise TypeError(
            "Expected the model that `to_keras` gave, or a loaded copy of it. "
            f"Received a {type(network).__name__}."
        )
    return open_classifier(network.tuning.to_stored())
