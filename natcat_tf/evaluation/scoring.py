"""Runs a scorer in chunks, and keeps each chunk's scores so that a stopped run resumes."""

import contextlib
import hashlib
import json
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from natcat_tf.system.cache import cache_dir
from natcat_tf.evaluation.task import Labels
from natcat_tf.models.scorer import Combination
from natcat_tf.models.scorer import Scorer
from natcat_tf.models.scorer import checked_logits

# It divides the standard sample, so a full run reuses the chunks of a standard one.
CHUNK = 250


def score_texts(
    scorer: Scorer, texts: Sequence[str], labels: Labels, *, cache: bool, title: str
) -> np.ndarray:
    """Finite logits, `[texts, labels]`."""
    if isinstance(scorer, Combination):
        return scorer.combine(
            [score_texts(each, texts, labels, cache=cache, title=title) for each in scorer.members]
        )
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
                chunks.append(checked_logits(scorer.score(chunk, labels), chunk, labels))
            progress.update(len(chunk))
    return np.concatenate(chunks)


def _cache_path(fingerprint: str, texts: list[str], labels: Labels) -> Path:
    worded = list(labels.items() if isinstance(labels, Mapping) else labels)
    key = hashlib.sha256(json.dumps([fingerprint, texts, worded]).encode()).hexdigest()
    return cache_dir("scores") / f"{key}.npy"


def _cached(path: Path, scorer: Scorer, texts: list[str], labels: Labels) -> np.ndarray:
    with contextlib.suppress(FileNotFoundError, ValueError, EOFError):  # Absent or damaged.
        return checked_logits(np.load(path), texts, labels)
    logits = checked_logits(scorer.score(texts, labels), texts, labels)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as partial:
        np.save(partial, logits)
    Path(partial.name).replace(path)
    return logits
