"""Draws the labels that texts of a corpus of categories are scored against."""

import random

import numpy as np

from natcat_tf.training.batch import IGNORED
from natcat_tf.training.corpus import Corpus
from natcat_tf.training.recipe import Training

JOINTS = (" ", " ", " and ", " & ", " or ", ", ")


def shared_labels(
    corpus: Corpus, rows: list[int], settings: Training, rng: random.Random
) -> tuple[list[str], np.ndarray]:
    """Labels, and targets [rows, labels]. Each text's label is a negative for the others."""
    withheld = _withheld(rows, settings, rng)
    shown = [corpus.positives[row] for row, out in zip(rows, withheld, strict=True) if not out]
    extra = rng.choices(corpus.negatives, k=settings.negatives)
    labels = list(dict.fromkeys([*shown, *extra]))
    labels, targets = _join_some(corpus, labels, _targets(corpus, rows, labels), settings, rng)
    if settings.catch_all:
        fitting = (targets == 1) | (targets == IGNORED)
        unmatched = np.array(withheld) & ~fitting.any(axis=1)
        labels.append(rng.choice(corpus.catch_alls))
        targets = np.column_stack([targets, unmatched])
    return labels, targets.astype(np.float32)


def own_labels(
    corpus: Corpus, rows: list[int], settings: Training, rng: random.Random
) -> tuple[list[str], np.ndarray]:
    """As many labels for each text, one text's after another's, and their targets."""
    withheld, width = _withheld(rows, settings, rng), 1 + settings.negatives
    names: list[str] = []
    targets = np.full((len(rows), width), IGNORED, np.float32)
    for place, (row, out) in enumerate(zip(rows, withheld, strict=True)):
        labels = [] if out else [corpus.positives[row]]
        wrong = draw_negatives(corpus, row, settings.negatives, rng)
        labels += wrong[: 2 * width] or [corpus.positives[row]]
        worded = [_perhaps_listed(corpus, label, settings, rng) for label in labels]
        labels, fits = _join_some(corpus, worded, _targets(corpus, [row], labels), settings, rng)
        labels = labels[:width]
        targets[place, : len(labels)] = fits[0, :width]
        labels += [""] * (width - len(labels))
        if settings.catch_all:
            labels[-1], targets[place, -1] = rng.choice(corpus.catch_alls), out
        names += labels
    return names, targets


def draw_negatives(corpus: Corpus, row: int, count: int, rng: random.Random) -> list[str]:
    drawn = list(corpus.documents[row].negatives) if corpus.data.negatives == "given" else []
    if corpus.near_misses:
        near = corpus.near_misses[row]
        drawn += rng.sample(near, min(len(near), count // 3))
    drawn += rng.choices(corpus.negatives, k=8 * count)
    known = _known(corpus, row)
    return [name for name in dict.fromkeys(drawn) if name not in known]


def _withheld(rows: list[int], settings: Training, rng: random.Random) -> list[bool]:
    """A text whose own label is withheld shows what "other" and "none" mean."""
    return [rng.random() < settings.catch_all for _ in rows]


def _perhaps_listed(corpus: Corpus, label: str, settings: Training, rng: random.Random) -> str:
    """Makes descriptions such as "invoices, refunds, charges".

    A scorer that never sees them takes words that match each other for a match with the text.
    """
    if not (settings.listed and corpus.related and rng.random() < settings.listed):
        return label
    related = corpus.related(label)
    parts = [label, *rng.sample(related, min(len(related), rng.randint(2, 4)))]
    rng.shuffle(parts)
    return rng.choice((" ", ", ")).join(parts)


def _join_some(
    corpus: Corpus, labels: list[str], targets: np.ndarray, settings: Training, rng: random.Random
) -> tuple[list[str], np.ndarray]:
    """Makes labels such as "food and drink", which fit where either part does."""
    if corpus.data.labels in ("keywords", "tones"):
        return labels, targets
    names, columns, left = [], [], list(range(len(labels)))
    while left:
        parts = [left.pop(0)]
        if left and rng.random() < settings.joined:
            parts.insert(rng.randrange(2), left.pop())
        best, worst = targets[:, parts].max(axis=1), targets[:, parts].min(axis=1)
        names.append(rng.choice(JOINTS).join(labels[part] for part in parts))
        columns.append(np.where((worst == IGNORED) & (best < 0.5), IGNORED, best))
    return names, np.column_stack(columns)


def _known(corpus: Corpus, row: int) -> set[str]:
    return {corpus.positives[row], *corpus.documents[row].categories}


def _targets(corpus: Corpus, rows: list[int], labels: list[str]) -> np.ndarray:
    """A text's other categories are neither right nor wrong."""
    targets = np.array([[name == corpus.positives[row] for name in labels] for row in rows], float)
    known = [_known(corpus, row) for row in rows]
    others = np.array([[name in fitting for name in labels] for fitting in known]) & (targets == 0)
    if corpus.soft_targets:
        targets += corpus.soft_weight * (corpus.soft_targets(rows, labels) - targets)
    return np.where(others, IGNORED, targets)
