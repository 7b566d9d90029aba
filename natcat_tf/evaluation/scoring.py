"""Runs a scorer in chunks, and keeps each chunk's scores so that a stopped run resumes."""

import contextlib
import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, cast

import numpy as np
from tqdm import tqdm

from natcat_tf.evaluation.task import Labels
from natcat_tf.models.scorer import Scorer, as_scorer, checked_logits
from natcat_tf.system.cache import cache_dir
from natcat_tf.system.replacing import replace_file

# It divides the standard sample, so a full run reuses the chunks of a standard one.
CHUNK = 250


def score_texts(
    scorer: Scorer, texts: Sequence[str], labels: Labels, *, cache: bool, title: str
) -> np.ndarray:
    """Finite logits, `[texts, labels]`."""
    if combine := getattr(scorer, "combine", None):  # Its members' cached scores serve it too.
        members = map(as_scorer, cast(Any, scorer).members)
        return combine(
            [score_texts(each, texts, labels, cache=cache, title=title) for each in members]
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
    with replace_file(path) as partial, partial.open("wb") as file:
        np.save(file, logits)
    return logits
