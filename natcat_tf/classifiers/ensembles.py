"""Makes one classifier of several."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from natcat_tf.classifiers.classifier import Classifier
from natcat_tf.classifiers.fixed_classifier import FixedClassifier
from natcat_tf.classifiers.label_tree import LabelTree
from natcat_tf.models.decision import Calibration
from natcat_tf.models.ensemble import EnsembleConfig, OutsideEngine
from natcat_tf.runtime.opening import engine_of
from natcat_tf.storage.manifest import MAX_MEMBERS, Manifest
from natcat_tf.storage.stored_model import OutsideScorer, StoredModel


def open_ensemble(models: Iterable[Any]) -> Classifier:
    """A classifier that gives a label the mean of the probabilities that `models` give it.

    Args:
        models: classifiers, or anything else with `score(texts, labels)`.

    Example:
        both = Ensemble([zoo.load("e5-natcat"), zoo.load("bert-natcat")])
        both.classify("Oil tops $50 a barrel", ["sports", "business"]).label
    """
    models = tuple(models)
    scores = all(callable(getattr(model, "score", None)) for model in models)
    if not scores or not 0 < len(models) <= MAX_MEMBERS:
        raise TypeError(
            f"Expected 1 to {MAX_MEMBERS} models with the method `score`. Received: {models!r:.200}"
        )
    members, engines = zip(
        *(
            (model.to_stored(), model.engine)
            if isinstance(model, Classifier | FixedClassifier)
            else (OutsideScorer(model), OutsideEngine(model))
            for model in models
        ),
        strict=True,
    )
    temperature = float(np.mean([getattr(model, "temperature", 1.0) for model in models]))
    scorings: list[Any] = [
        isinstance(each, StoredModel) and (each.manifest.fixed or each.manifest).passages
        for each in members
    ]
    manifest = Manifest(
        name="ensemble",
        network=EnsembleConfig(),
        backbone=None,
        members=len(members),
        calibration=Calibration(temperature=temperature),
        passages=max(scorings, key=lambda each: each.softness) if all(scorings) else None,
    )
    stored = StoredModel(Path(manifest.name), manifest, {}, members)
    return Classifier(stored, engine_of(stored, engines))


def ensemble_of(models: Sequence[Any]) -> Classifier | FixedClassifier:
    """With the labels and options of the first model that has its own, if any has."""
    ensemble = open_ensemble(models)
    own = next((model.settings for model in models if isinstance(model, FixedClassifier)), None)
    if own is None:
        return ensemble
    return ensemble.with_labels(
        LabelTree(own.labels, own.ancestors),
        multi_label=own.multi_label,
        min_score=own.min_score,
        threshold=own.threshold,
    )
