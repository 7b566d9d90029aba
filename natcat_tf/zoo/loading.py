"""Opening a model."""

import functools
from typing import Any, Literal, get_args

from natcat_tf.models.language_model import LanguageModelConfig
from natcat_tf.models.sense_fusion import SenseFusionConfig
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.zoo import ensembles
from natcat_tf.storage import catalogue
from natcat_tf.zoo.handles import Handle
from natcat_tf.zoo.handles import resolve

Precision = Literal["float32", "int8"]


def load(
    handle: Handle = catalogue.DEFAULT_MODEL,
    *,
    refresh: bool = False,
    precision: Precision | None = None,
) -> Any:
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
        precision: `"int8"` is about three times as fast as `"float32"`, and its scores differ a
            little. By default the model's own.
    """
    if precision not in (None, *get_args(Precision)):
        raise ValueError(f"Expected the precision float32 or int8. Received: {precision!r}")
    if ensembles.is_ensemble(handle):
        load_member = functools.partial(load, refresh=refresh, precision=precision)
        return ensembles.load_ensemble(handle, load_member)
    stored = resolve(handle, refresh=refresh)
    return load_stored(stored.with_precision(precision) if precision else stored)


def load_stored(stored: StoredModel) -> Any:
    if isinstance(stored.manifest.network, LanguageModelConfig):
        raise ValueError(
            "Expected a classifier. Received a GPT-2 baseline, which `natcat evaluate` and "
            "`baselines.load` open."
        )
    if isinstance(stored.manifest.network, SenseFusionConfig):
        from natcat_tf.sense_classifier import SenseClassifier

        return SenseClassifier.open(stored)

    # Imported only now, so that commands which load no model start sooner.
    from natcat_tf.classifiers.classifier import Classifier
    from natcat_tf.engine import Engine
    from natcat_tf.classifiers.fixed_classifier import FixedClassifier
    from natcat_tf.runtime.opening import open_runtime

    engine = Engine(open_runtime(stored))
    if fixed := stored.manifest.fixed:
        return FixedClassifier.restore(stored, engine, fixed)
    # A manifest may name its retriever only within the zoo, never by a path or a URL.
    precision = stored.manifest.precision
    return Classifier(stored, engine, lambda name: load(catalogue.find(name), precision=precision))
