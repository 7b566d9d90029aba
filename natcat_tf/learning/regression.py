"""Logistic regression that starts from a head, and can go on where an earlier fit ended."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit

from natcat_tf.learning.space import Space, blocks, logits_of, moved
from natcat_tf.models.decision import Head
from natcat_tf.system.progress import progress_bar

# The prior's variances. That for vectors grows with the root of the number of labels.
VECTOR_VARIANCE, LOGIT_VARIANCE, BIAS_VARIANCE = 0.12, 0.3, 2.0
MAX_STEPS = 100
TOLERANCE = 1e-3
REMEMBERED_NUMBERS = 20_000_000  # Weights times the steps that L-BFGS keeps.


class Examples(NamedTuple):
    """Texts and their answers.

    Attributes:
        targets: [texts, labels], how far each label fits.
        weights: [texts].
        offsets: [labels], added to the logits for these texts only.
        set_bias: whether the answers say how common each label is.
    """

    features: np.ndarray
    targets: csr_array
    weights: np.ndarray
    offsets: np.ndarray
    set_bias: bool


def fit(
    head: Head,
    space: Space,
    examples: Examples,
    temperature: float | None,
    instead_of: Examples | None = None,
) -> Head:
    """`head`, with a correction that a Gaussian prior holds close to zero.

    Args:
        temperature: at which the labels compete; None if each is independent.
        instead_of: what `head` was fitted to. At that optimum their gradient equalled the prior's
            pull, so subtracting it recovers the first prior, and nothing is counted twice.
    """
    unit = temperature or 1.0
    start = Head(head.weights / unit, head.bias / unit)
    variance = VECTOR_VARIANCE * len(head.bias) ** 0.5
    weight_scale = (variance if head.weights.ndim == 2 else LOGIT_VARIANCE) ** 0.5
    bias_scale = BIAS_VARIANCE**0.5

    def change(flat: np.ndarray) -> Head:
        weights, bias = np.split(flat.astype(np.float32), [head.weights.size])
        weights = weight_scale * weights.reshape(head.weights.shape)
        return space.head(Head(weights, bias_scale * examples.set_bias * bias))

    def loss_and_gradient(current: Head, of: Examples) -> tuple[float, np.ndarray]:
        loss, slopes = _cross_entropy(current, of, space.mean, competing=temperature is not None)
        weights = weight_scale * space.whiten(slopes.weights.T).T
        bias = bias_scale * (of.set_bias and examples.set_bias) * slopes.bias
        return loss, np.concatenate([weights.ravel(), bias], dtype=float)

    size = head.weights.size + head.bias.size
    first_prior = np.zeros(size) if instead_of is None else loss_and_gradient(start, instead_of)[1]

    def objective(flat: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = loss_and_gradient(moved(start, change(flat), 1), examples)
        distance = flat - first_prior
        return loss + distance @ distance / 2, gradient + distance

    options = {
        "maxiter": MAX_STEPS,
        "gtol": TOLERANCE,
        "ftol": 1e-7,
        "maxcor": int(np.clip(REMEMBERED_NUMBERS // (2 * size), 2, 6)),
    }
    with progress_bar("steps", MAX_STEPS) as bar:
        found = minimize(
            objective,
            np.zeros(size),
            jac=True,
            method="L-BFGS-B",
            options=options,
            callback=lambda _: bar.update(),
        )
    return moved(head, change(found.x), unit)


def _cross_entropy(
    head: Head, examples: Examples, centre: np.ndarray, *, competing: bool
) -> tuple[float, Head]:
    """The loss, and its slopes for a head on centred features."""
    loss, slopes, bias_slopes = 0.0, np.zeros_like(head.weights), np.zeros_like(head.bias)
    for rows in blocks(len(examples.weights), len(head.bias)):
        features, targets = examples.features[rows], examples.targets[rows].toarray()
        logits = logits_of(head, features) + examples.offsets
        if competing:
            logits -= logits.max(axis=1, keepdims=True)
            odds = np.exp(np.maximum(logits, -50))  # Denormal numbers are slow.
            total = odds.sum(axis=1, keepdims=True)
            losses = targets * (np.log(total) - logits)
            errors = odds * (targets.sum(axis=1, keepdims=True) / total) - targets
        else:
            losses, errors = np.logaddexp(0, logits) - targets * logits, expit(logits) - targets
        loss += losses.sum(axis=1, dtype=float) @ examples.weights[rows]
        errors *= examples.weights[rows, None]
        slopes += features.T @ errors if slopes.ndim == 2 else (features * errors).sum(axis=0)
        bias_slopes += errors.sum(axis=0)
    slopes -= np.outer(centre, bias_slopes) if slopes.ndim == 2 else centre * bias_slopes
    return loss, Head(slopes, bias_slopes)
