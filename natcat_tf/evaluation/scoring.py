"""Runs a scorer in chunks, and keeps each chunk's scores so that a stopped run resumes."""

import contextlib
import hashlib
import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from tqdm import tqdm

from natcat_tf.cache import cache_dir
from natcat_tf.evaluation.task import Labels

# It divides the standard sample, so a full run reuses the chunks of a standard one.
CHUNK = 250


class Scorer(Protocol):
    """Anything that gives logits, `[texts, labels]`.

    It may also have a `temperature` (1 by default), and a `fingerprint`: a string that changes
    whenever its scores would. Without a fingerprint nothing is cached.
    """

    def score(self, texts: Any, labels: Any, /) -> Any: ...


class FixedLabels:
    """A classifier with fixed labels, as a `Scorer` for those labels in any order."""

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier
        self.temperature = getattr(classifier, "temperature", 1.0)
        fingerprint = getattr(classifier, "fingerprint", None)
        self.fingerprint = f"fixed {fingerprint}" if fingerprint else None

    def score(self, texts: Sequence[str], labels: Labels) -> np.ndarray:
        own = list(self.classifier.labels)
        if set(own) != set(labels):
            raise ValueError(f"Expected the classifier's labels, {own}. Received: {list(labels)}")
        return np.asarray(self.classifier.score(texts))[:, [own.index(name) for name in labels]]


def score_texts(
    scorer: Scorer, texts: Sequence[str], labels: Labels, *, cache: bool, title: str
) -> np.ndarray:
    """Finite logits, `[texts, labels]`."""
    texts = list(texts)
    fingerprint = getattr(scorer, "fingerprint", None) if cache else None
    chunks = []
    with tqdm(total=len(texts), desc=title, unit="text", delay=1, leave=False) as progress:
        for start in range(0, len(texts), CHUNK):
            chunk = texts[start : start + CHUNK]
            if fingerprint:
                chunks.append(
                    _cached(_cache_path(fingerprint, chunk, labels), scorer, chunk, labels)
                )
            else:
                chunks.append(_checked(scorer.score(chunk, labels), chunk, labels))
            progress.update(len(chunk))
    return np.concatenate(chunks)


def _cache_path(fingerprint: str, texts: list[str], labels: Labels) -> Path:
    worded = list(labels.items() if isinstance(labels, Mapping) else labels)
    key = hashlib.sha256(json.dumps([fingerprint, texts, worded]).encode()).hexdigest()
    return cache_dir("scores") / f"{key}.npy"


def _cached(path: Path, scorer: Scorer, texts: list[str], labels: Labels) -> np.ndarray:
    with contextlib.suppress(FileNotFoundError, ValueError, EOFError):  # Absent or damaged.
        return _checked(np.load(path), texts, labels)
    logits = _checked(scorer.score(texts, labels), texts, labels)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as partial:
        np.save(partial, logits)
    Path(partial.name).replace(path)
    return logits


def _checked(scores: Any, texts: list[str], labels: Labels) -> np.ndarray:
    # Not float32, which would turn a scorer's close doubles into ties.
    logits = np.array(scores, dtype=np.float64)
    shape = (len(texts), len(labels))
    if logits.shape != shape:
        raise ValueError(f"Expected scores of shape {shape}. Received: {logits.shape}")
    if not np.isfinite(logits).all():
        raise ValueError(f"Expected finite scores. Received: {logits[~np.isfinite(logits)][0]}")
    return logits
