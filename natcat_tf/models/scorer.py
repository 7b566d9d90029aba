"""The one method through which models are measured and combined."""

from collections.abc import Collection, Sequence
from typing import Any, Protocol

import numpy as np


class Scorer(Protocol):
    """Anything that gives logits, `[texts, labels]`.

    It may also have a `temperature` (1 by default), and a `fingerprint`: a string that changes
    whenever its scores would. Without a fingerprint nothing is cached. `was_taught(texts)`
    marks the texts to leave out.
    """

    def score(self, texts: Any, labels: Any, /) -> Any: ...


class FixedLabels:
    """A classifier with fixed labels, as a `Scorer` for those labels in any order."""

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier
        self.temperature = getattr(classifier, "temperature", 1.0)
        fingerprint = getattr(classifier, "fingerprint", None)
        self.fingerprint = f"fixed {fingerprint}" if fingerprint else None
        self.was_taught = getattr(classifier, "was_taught", None)

    def score(self, texts: Sequence[str], labels: Collection[str]) -> np.ndarray:
        own = list(self.classifier.labels)
        check_same_labels(own, labels)
        return np.asarray(self.classifier.score(texts))[:, [own.index(name) for name in labels]]


def check_same_labels(own: list[str], labels: Collection[str]) -> None:
    if set(own) != set(labels):
        raise ValueError(f"Expected the classifier's labels, {own}. Received: {list(labels)}")


def as_scorer(model: Any) -> Scorer:
    if not hasattr(model, "score"):
        raise TypeError(f"Expected one classifier, with the method `score`. Received: {model!r}")
    return FixedLabels(model) if hasattr(model, "labels") else model


def checked_logits(scores: Any, texts: Sequence[str], labels: Collection[str]) -> np.ndarray:
    # Not float32, which would turn a scorer's close doubles into ties.
    logits = np.array(scores, dtype=np.float64)
    shape = (len(texts), len(labels))
    if logits.shape != shape:
        raise ValueError(f"Expected scores of shape {shape}. Received: {logits.shape}")
    if not np.isfinite(logits).all():
        raise ValueError(f"Expected finite scores. Received: {logits[~np.isfinite(logits)][0]}")
    return logits
