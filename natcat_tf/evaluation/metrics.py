"""Metrics: arrays in, arrays out. A tie never goes to the gold label."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import softmax
from scipy.stats import rankdata
from sklearn.metrics import f1_score, roc_auc_score

CALIBRATION_BINS = 15
RESAMPLES = 2000


def top_labels(logits: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """The column of each row's best label. Of tied labels, a wrong one is taken."""
    best = logits == logits.max(axis=1, keepdims=True)
    return np.argmax(2 * best - gold, axis=1)


def hits(logits: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """Whether each row's best label is right. The mean is the accuracy."""
    return gold[np.arange(len(gold)), top_labels(logits, gold)]


def ranking_precisions(logits: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """Each row's label ranking average precision.

    The mean is scikit-learn's LRAP, which does not give the rows that a bootstrap needs.
    """
    rank = rankdata(-logits, method="max", axis=1)
    rank_among_gold = rankdata(np.where(gold, -logits, np.inf), method="max", axis=1)
    return (gold * rank_among_gold / rank).sum(axis=1) / gold.sum(axis=1)


def top_counts(logits: np.ndarray, gold: np.ndarray) -> np.ndarray:
    return _f1_counts(np.arange(gold.shape[1]) == top_labels(logits, gold)[:, None], gold)


def passing_counts(logits: np.ndarray, gold: np.ndarray) -> np.ndarray:
    return _f1_counts(logits > 0, gold)


def _f1_counts(predicted: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """[texts, 2, labels]: each text's part of F1's numerator and denominator.

    Labels that no text has are left out, since their F1 would be 0 whatever the model did.
    """
    parts = np.stack([2 * (predicted & gold), predicted.astype(int) + gold], axis=1)
    return parts[..., gold.any(axis=0)]


def macro_f1(counts: np.ndarray) -> np.ndarray:
    """From `[..., 2, labels]`. scikit-learn's would take minutes over a bootstrap's resamples."""
    right, both = np.moveaxis(counts, -2, 0)
    return (right / np.where(both, both, 1)).sum(axis=-1) / np.maximum((both > 0).sum(axis=-1), 1)


class Measure(NamedTuple):
    """A metric as a function of the mean over texts, so that one bootstrap serves all."""

    by_text: Callable[[np.ndarray, np.ndarray], np.ndarray]
    from_means: Callable[[np.ndarray], np.ndarray] = np.asarray


MEASURES = {
    "accuracy": Measure(hits),
    "lrap": Measure(ranking_precisions),
    "macro_f1": Measure(top_counts, macro_f1),
    "multi_label_f1": Measure(passing_counts, macro_f1),
}


def weighted_f1(
    logits: np.ndarray,
    gold: np.ndarray,
    *,
    multi_label: bool,
    none_column: int | None = None,
    columns: np.ndarray | None = None,
) -> float:
    """Each label's one-against-rest F1, weighted by its gold count (Yin et al., 2019).

    The label in `none_column` is not scored: it is predicted when no other logit is above 0.
    All labels compete, but only those in `columns` count, if it is given.
    """
    if none_column is not None:
        logits = logits.copy()
        logits[:, none_column] = -np.inf
    predicted = logits > 0
    nothing_passes = ~predicted.any(axis=1)
    if not multi_label:
        predicted = np.arange(gold.shape[1]) == top_labels(logits, gold)[:, None]
    if none_column is not None:
        predicted[nothing_passes] = False
        predicted[:, none_column] = nothing_passes
    return float(f1_score(gold, predicted, labels=columns, average="weighted", zero_division=0))


def confusion_counts(logits: np.ndarray, gold: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The (gold, top) pairs of columns that occur, and how often, commonest first.

    A text with several gold labels counts once for each, and as right if any of them is on top.
    """
    top = top_labels(logits, gold)
    rows, right = np.nonzero(gold)
    chosen = np.where(gold[rows, top[rows]], right, top[rows])
    pairs, counts = np.unique(np.stack([right, chosen], axis=1), axis=0, return_counts=True)
    order = np.argsort(-counts, kind="stable")
    return pairs[order], counts[order]


def probabilities(logits: np.ndarray, temperature: float) -> np.ndarray:
    """Single-label probabilities."""
    return softmax(logits / temperature, axis=1)


def calibration_error(logits: np.ndarray, gold: np.ndarray, temperature: float) -> float:
    """The expected gap between the top probability and accuracy, in bins of equal width."""
    confidence = probabilities(logits, temperature).max(axis=1)
    bins = np.minimum((confidence * CALIBRATION_BINS).astype(int), CALIBRATION_BINS - 1)
    gaps = np.bincount(bins, weights=confidence - hits(logits, gold))
    return float(np.abs(gaps).sum() / len(gold))


def scope_auroc(in_scope: np.ndarray, out_of_scope: np.ndarray) -> float:
    """How well the top logit tells texts that have a label from texts that have none."""
    top = np.concatenate([in_scope.max(axis=1), out_of_scope.max(axis=1)])
    return float(roc_auc_score(np.arange(len(top)) < len(in_scope), top))


def bootstrap_means(values: np.ndarray, seed: int) -> np.ndarray:
    """The means of resamples of `values`.

    A resample is drawn as a count for each distinct value, so its cost does not grow with rows.
    """
    distinct, counts = np.unique(values, axis=0, return_counts=True)
    drawn = np.random.default_rng(seed).multinomial(len(values), counts / len(values), RESAMPLES)
    return np.tensordot(drawn, distinct, axes=1) / len(values)


def interval(draws: np.ndarray) -> tuple[float, float]:
    """The central 95% of bootstrap draws."""
    low, high = np.percentile(draws, [2.5, 97.5])
    return float(low), float(high)
