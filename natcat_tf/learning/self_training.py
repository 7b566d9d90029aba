"""Refines a head on texts that have no answers.

It removes each label's own bias, and moves each label toward the texts that it wins. But a label
that wins often may be biased, or may just be common. So labels give up their share of the pile
only where it clearly holds many classes, which lie in clusters that follow the labels.
"""

import numpy as np
from scipy.special import softmax

from natcat_tf.learning.space import Space, logits_of, moved
from natcat_tf.models.decision import Head

MAX_TEXTS = 20_000  # More would change little, and take longer.
MAX_SCORES = 10_000_000  # Texts times labels. About ten arrays of this size are alive at once.
ENOUGH_TEXTS, ENOUGH_TEXTS_A_LABEL = 100, 6
ROUNDS = 10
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
# The share of the pile that any label may lose: the first in doubt, the second if all is clear.
SHARE_AT_STAKE = (0.015, 0.3)
# A pile is clearly mixed where agreement is above its range and the lean is below its own.
MIXED_AGREEMENT, MIXED_LEAN = (0.45, 0.6), (0.3, 0.6)
RESTORING_ROUNDS = 100


def sample_size(labels: int) -> int:
    return min(MAX_TEXTS, MAX_SCORES // labels)


def enough_texts(labels: int) -> int:
    return max(ENOUGH_TEXTS, ENOUGH_TEXTS_A_LABEL * labels)


def self_train(features: np.ndarray, head: Head, space: Space, temperature: float) -> Head:
    """`features` are of distinct texts, in random order."""
    logits = logits_of(head, features)
    winners = logits.argmax(axis=1)
    agreement = _agreement(features[:NEIGHBOURHOOD] - space.mean, winners[:NEIGHBOURHOOD])
    mixed = np.interp(agreement, MIXED_AGREEMENT, (0, 1))
    mixed *= np.interp(_lean(logits), MIXED_LEAN, (1, 0))
    at_stake = int(len(features) * np.interp(mixed, (0, 1), SHARE_AT_STAKE))
    wins = np.bincount(winners, minlength=logits.shape[1])

    refined = _rescaled_like(
        head, _refined(features, head, space, temperature, agreement), features
    )
    lift = _lift(logits_of(refined, features), wins, at_stake)
    if lift is None:
        return head
    return Head(refined.weights, (refined.bias + lift).astype(np.float32))


def _refined(
    features: np.ndarray, head: Head, space: Space, temperature: float, agreement: float
) -> Head:
    before = logits_of(head, features) / temperature
    (texts, labels), vectors = before.shape, head.weights.ndim == 2
    points = space.points(features)
    evidence = min(1.0, texts / enough_texts(labels)) ** 2
    if vectors:
        baseline_weight, cluster_weight, share_weight = (
            evidence * float(np.interp(agreement, (DOUBTFUL, CLEAR), ends))
            for ends in (BASELINE_WEIGHT, CLUSTER_WEIGHT, SHARE_WEIGHT)
        )
        relative = before
    else:
        baseline_weight, cluster_weight, share_weight = (evidence * w for w in SCORER_WEIGHTS)
        relative = np.logaddexp(before, SCORER_FLOOR)

    relative = relative - relative.mean(axis=1, keepdims=True)
    logits, centres = before, np.zeros_like(head.weights)
    for _ in range(ROUNDS):
        shares = softmax(SHARPNESS * logits, axis=1)
        sizes = shares.sum(axis=0)
        shift = share_weight * np.log((sizes + 1) / (texts + labels))
        # A label's mean over the texts that it loses, unlike its mean over all, does not depend
        # on how common it is. With two labels it would only mirror the other's.
        if labels > 2:
            losing = 1 - shares
            shift -= baseline_weight * (losing * relative).sum(axis=0) / (losing.sum(axis=0) + 1e-6)
        logits = before + shift
        if vectors:
            centres, offsets, unseen = _cluster_scores(points, shares)
            shift += cluster_weight * offsets
            logits += cluster_weight * unseen

    return moved(head, space.head(Head(cluster_weight * centres, shift)), temperature)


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
    chance = np.square(np.bincount(winners) / len(winners)).sum()
    if len(winners) <= 2 * NEIGHBOURS or chance == 1:
        return 0.0
    closeness = centred @ centred.T / (np.linalg.norm(centred, axis=1) + 1e-12)
    np.fill_diagonal(closeness, -np.inf)
    nearest = np.argpartition(-closeness, NEIGHBOURS, axis=1)[:, :NEIGHBOURS]
    return float(((winners[nearest] == winners[:, None]).mean() - chance) / (1 - chance))


def _lean(logits: np.ndarray) -> float:
    """How much of their logits all texts share, against how much they differ.

    Where one class fills the pile, every text leans the same way.
    """
    relative = logits - logits.mean(axis=1, keepdims=True)
    return float(np.square(relative.mean(axis=0)).sum() / (relative.var(axis=0).sum() + 1e-12))


def _lift(logits: np.ndarray, wins: np.ndarray, at_stake: int) -> np.ndarray | None:
    """Biases with which no label loses more of its `wins` than are at stake, if any are found."""
    lift = np.zeros(len(wins), np.float32)
    for _ in range(RESTORING_ROUNDS):
        lifted = logits + lift
        lost = wins - np.bincount(lifted.argmax(axis=1), minlength=len(wins))
        if not (short := np.flatnonzero(lost > at_stake)).size:
            return lift
        best = lifted.max(axis=1)
        for label in short:  # With room to spare, or two labels would trade one text for ever.
            wanted = wins[label] - at_stake // 2
            lift[label] += np.sort(best - lifted[:, label])[wanted - 1] + 1e-3
    return None


def _rescaled_like(old: Head, new: Head, features: np.ndarray) -> Head:
    """Clusters sharpen logits without cause. This keeps thresholds meaning what they did."""
    before, after = logits_of(old, features), logits_of(new, features)
    lead_before, lead_after = (np.mean(x.max(axis=1) - x.mean(axis=1)) for x in (before, after))
    scale = min(1.0, lead_before / lead_after) if lead_after > 0 else 1.0
    offset = before.max(axis=1).mean() - scale * after.max(axis=1).mean()
    return Head(scale * new.weights, scale * new.bias + offset)
