"""Refines a classifier's linear head on a user's texts: arrays in, arrays out.

Without answers it removes each label's own bias and moves each label toward the texts that it
wins. With answers it then fits a correction that is held close to zero by a Gaussian prior.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, softmax

UNKNOWN = -1
MAX_UNLABELLED = 20_000  # More would change little, and take longer.
ROUNDS = 10
DAMPED_DIRECTIONS = 20  # The widest directions of variation, which would drown the others.
NEIGHBOURS = 5
NEIGHBOURHOOD = 1_000  # Agreement rises with density, so it is measured among this many texts.
# Neighbours' agreement beyond chance: below the first, clusters do not follow the labels.
DOUBTFUL, CLEAR = 0.3, 0.6
# Each pair holds the value for doubtful clusters, then for clear ones.
BASELINE_WEIGHT = (0.7, 1.0)
CLUSTER_WEIGHT = (0.2, 2.0)
SHARE_WEIGHT = (0.4, 0.6)
SCORER_WEIGHTS = (0.7, 0.0, 0.1)  # The same three, where features are logits.
# How firmly a scorer rejects a label says nothing of its bias where the label competes.
SCORER_FLOOR = -2.0
SHARPNESS = 1.4
PSEUDO_TEXTS = 5  # A label with few texts stays near the centre of all.
ENOUGH_TEXTS, ENOUGH_TEXTS_A_LABEL = 100, 6
PRIOR_VARIANCE = {"vectors": 1.0, "logits": 0.3, "bias": 0.5}

Head = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class _Space:
    """Centred and partly whitened features. `scaling` is a matrix, or a factor for each label."""

    mean: np.ndarray
    scaling: np.ndarray

    @classmethod
    def of(cls, features: np.ndarray, *, vectors: bool) -> _Space:
        mean = features.mean(axis=0)
        if not vectors:
            return cls(mean, np.ones_like(mean))
        centred = features - mean
        variances, directions = np.linalg.eigh(centred.T @ centred / len(features))
        floor = max(variances[-min(DAMPED_DIRECTIONS, len(mean))], 0.5 / len(mean))
        return cls(mean, directions / np.sqrt(variances + floor))

    def points(self, features: np.ndarray) -> np.ndarray:
        return _apply(features - self.mean, self.scaling)

    def head(self, weights: np.ndarray, bias: np.ndarray) -> Head:
        """The head on features that does what `weights` and `bias` do on points."""
        weights = _apply(self.scaling, weights)
        return weights, bias - _apply(self.mean, weights)


def adapt(
    features: np.ndarray,
    weights: np.ndarray,
    bias: np.ndarray,
    answers: np.ndarray,
    *,
    temperature: float,
    multi_label: bool,
) -> Head:
    """New weights and biases, of the same shapes.

    Args:
        features: [texts, features]: text vectors, or a scorer's logits.
        weights: [features, labels] for vectors, or [labels] for logits.
        answers: [texts, labels]: 1 where a label fits, 0 where not; a row of -1 if unknown.
    """
    known = (answers != UNKNOWN).all(axis=1)
    everything = _distinct_sample(features, MAX_UNLABELLED)
    space = _Space.of(everything, vectors=weights.ndim == 2)
    head = weights.astype(float), bias.astype(float)
    if len(bias) > 1 and not known.all():
        head = _from_texts(everything, head, space, temperature)
    if known.any():
        independent = multi_label or len(bias) == 1
        head = _from_answers(
            features[known], answers[known], head, space, None if independent else temperature
        )
    return head[0].astype(np.float32), head[1].astype(np.float32)


def _from_texts(features: np.ndarray, head: Head, space: _Space, temperature: float) -> Head:
    weights, bias = head
    before = (_apply(features, weights) + bias) / temperature
    (texts, labels), vectors = before.shape, weights.ndim == 2
    points = space.points(features)
    evidence = min(1.0, texts / max(ENOUGH_TEXTS, ENOUGH_TEXTS_A_LABEL * labels)) ** 2
    if vectors:
        trust = _agreement(features - space.mean, before.argmax(axis=1))
        baseline_weight, cluster_weight, share_weight = (
            evidence * np.interp(trust, (DOUBTFUL, CLEAR), ends)
            for ends in (BASELINE_WEIGHT, CLUSTER_WEIGHT, SHARE_WEIGHT)
        )
        relative = before
    else:
        baseline_weight, cluster_weight, share_weight = evidence * np.array(SCORER_WEIGHTS)
        relative = np.logaddexp(before, SCORER_FLOOR)

    relative = relative - relative.mean(axis=1, keepdims=True)
    logits, centres = before, np.zeros_like(weights)
    for _ in range(ROUNDS):
        shares = softmax(SHARPNESS * logits, axis=1)
        sizes = shares.sum(axis=0)
        shift = share_weight * np.log((sizes + 1) / (texts + labels))
        # A label's mean over the texts that it loses, unlike its mean over all, does not depend
        # on how common it is. With two labels it would only mirror the other's.
        if labels > 2:
            losing = ((1 - shares) * relative).sum(axis=0) / (texts - sizes + 1e-9)
            shift -= baseline_weight * losing
        logits = before + shift
        if vectors:
            centres, offsets, unseen = _cluster_scores(points, shares)
            shift += cluster_weight * offsets
            logits += cluster_weight * unseen

    change = space.head(cluster_weight * centres, shift)
    refined = weights + temperature * change[0], bias + temperature * change[1]
    return _rescaled_like(head, refined, features)


def _cluster_scores(points: np.ndarray, shares: np.ndarray) -> tuple[np.ndarray, ...]:
    """Each label's Gaussian log-likelihood, as weights and offsets, and for each text.

    A text is left out of the centres that it is scored against, or it would confirm itself.
    """
    sums, sizes = points.T @ shares, shares.sum(axis=0) + PSEUDO_TEXTS
    lengths = np.square(points).sum(axis=1)
    offsets = -(np.square(sums).sum(axis=0) - lengths @ np.square(shares)) / (2 * sizes**2)
    unseen = (points @ sums - shares * lengths[:, None]) / (sizes - shares) + offsets
    return sums / sizes, offsets, unseen


def _agreement(centred: np.ndarray, winners: np.ndarray) -> float:
    """Cohen's kappa between the label of a text and those of its nearest neighbours."""
    centred, winners = centred[:NEIGHBOURHOOD], winners[:NEIGHBOURHOOD]
    chance = np.square(np.bincount(winners) / len(winners)).sum()
    if len(winners) <= 2 * NEIGHBOURS or chance == 1:
        return 0.0
    closeness = centred @ centred.T / (np.linalg.norm(centred, axis=1) + 1e-12)
    np.fill_diagonal(closeness, -np.inf)
    nearest = np.argpartition(-closeness, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    return float(((winners[nearest] == winners[:, None]).mean() - chance) / (1 - chance))


def _rescaled_like(old: Head, new: Head, features: np.ndarray) -> Head:
    """Clusters sharpen logits without cause. This keeps thresholds meaning what they did."""
    before, after = (_apply(features, weights) + bias for weights, bias in (old, new))
    lead_before, lead_after = (np.mean(x.max(axis=1) - x.mean(axis=1)) for x in (before, after))
    scale = min(1.0, lead_before / lead_after) if lead_after > 0 else 1.0
    return scale * new[0], scale * new[1] + before.max(1).mean() - scale * after.max(1).mean()


def _from_answers(
    features: np.ndarray, answers: np.ndarray, head: Head, space: _Space, temperature: float | None
) -> Head:
    """Labels compete at `temperature`, or are independent if it is None."""
    weights, bias = head
    vectors, unit = weights.ndim == 2, temperature or 1.0
    start = (_apply(features, weights) + bias) / unit
    points = space.points(features) * np.sqrt(PRIOR_VARIANCE["vectors" if vectors else "logits"])
    # Answers that leave a label out were picked, and say nothing of how common labels are.
    covered = answers.any(axis=0).all() and not answers.all()
    bias_scale = np.sqrt(PRIOR_VARIANCE["bias"]) * covered

    def split(flat: np.ndarray) -> Head:
        return flat[: weights.size].reshape(weights.shape), bias_scale * flat[weights.size :]

    def loss_and_gradient(flat: np.ndarray) -> tuple[float, np.ndarray]:
        change, shift = split(flat)
        logits = start + _apply(points, change) + shift
        if temperature is None:
            loss, errors = np.logaddexp(0, logits) - answers * logits, expit(logits) - answers
        else:
            logs = log_softmax(logits, axis=1)
            loss, errors = -answers * logs, np.exp(logs) - answers
        slopes = points.T @ errors if vectors else (points * errors).sum(axis=0)
        gradient = np.concatenate([slopes.ravel(), bias_scale * errors.sum(axis=0)])
        return loss.sum() + flat @ flat / 2, gradient + flat

    zeros = np.zeros(weights.size + bias.size)
    fit = minimize(loss_and_gradient, zeros, jac=True, method="L-BFGS-B", options={"maxiter": 100})
    change, shift = split(fit.x)
    change, shift = space.head(
        change * np.sqrt(PRIOR_VARIANCE["vectors" if vectors else "logits"]), shift
    )
    return weights + unit * change, bias + unit * shift


def _distinct_sample(features: np.ndarray, limit: int) -> np.ndarray:
    """Shuffled rows, whatever order they came in. A repeated text is no further evidence."""
    direction = np.random.default_rng(0).normal(size=features.shape[1])
    _, rows = np.unique((features * direction).sum(axis=1), return_index=True)
    return features[np.random.default_rng(0).permutation(rows)[:limit]].astype(float)


def _apply(values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    return values @ weights if weights.ndim == 2 else values * weights
