"""Finds the lowest `min_score` at which a random sample shows a promised accuracy.

Bars are tried from the highest down, each by an exact binomial test. They share out the risk of a
false promise, and one that passes hands its part on to the next. So the risk of any false pass
stays within the whole (Wiens's fallback procedure, used as in Learn then Test).
"""

import math

import numpy as np
from scipy.special import bdtr

from natcat_tf.learning.learner import Learner
from natcat_tf.learning.pile import Answers, Pile, answer_matrix
from natcat_tf.storage.manifest import Guarantee

CONFIDENCE = 0.9
MAX_BARS = 20
LAST_BARS_PART = 0.1  # Of the first's. Later bars mostly live on what they are handed.
MAX_GROWTH = 50  # No estimate goes beyond this many times the answers given.


def calibrate(
    learner: Learner, pile: Pile, answers: Answers, accuracy: float
) -> tuple[float, Guarantee]:
    """The `min_score`, and what it promises. Raises ValueError if the answers cannot show it."""
    rows = np.fromiter(pile.readable(answers), int)
    taught = learner.lessons.has_taught(pile)[rows]
    best, wrong = _best_and_best_wrong(learner, pile, answers, rows[~taught])
    if (bar := lowest_bar(best, wrong, accuracy)) is None:
        left_out = f", besides {taught.sum():,} that it was taught" if taught.any() else ""
        raise ValueError(
            f"Expected enough answers to promise {100 * accuracy:g}% accuracy. Received "
            f"{len(best):,}{left_out}. {_advice(best, wrong, accuracy)}"
        )
    return bar, Guarantee(
        accuracy=accuracy,
        confidence=CONFIDENCE,
        kept=float(np.mean(best >= bar)),
        answers=len(best),
        taught=int(taught.sum()),
    )


def lowest_bar(best: np.ndarray, wrong: np.ndarray, accuracy: float) -> float | None:
    """A text keeps a label at bars up to its `best` score, and a wrong one up to `wrong`."""
    best, wrong = np.sort(best[best >= 0]), np.sort(wrong)
    bars, risk, lowest = _bars(best, accuracy), 0.0, None
    parts = np.linspace(1, LAST_BARS_PART, len(bars))
    for bar, part in zip(bars.tolist(), parts / parts.sum(), strict=True):
        risk += (1 - CONFIDENCE) * part
        if bdtr(_reaching(wrong, bar), _reaching(best, bar), 1 - accuracy) <= risk:
            lowest = bar
        else:
            risk = 0.0
    return lowest


def _bars(best: np.ndarray, accuracy: float) -> np.ndarray:
    """Evenly spaced by rank, highest first. They depend on no answer. `best` is sorted."""
    fewest = _flawless_answers(accuracy, (1 - CONFIDENCE) / 4)
    count = np.clip(1 + 4 * (len(best) - fewest) // fewest, 1, MAX_BARS)
    ranks = np.linspace(len(best), fewest, count).astype(int)
    return np.unique(best[-ranks])[::-1] if best.size else best


def _reaching(scores: np.ndarray, bar: float) -> int:
    return len(scores) - int(np.searchsorted(scores, bar))


def _flawless_answers(accuracy: float, risk: float) -> int:
    """How many in a row must be right to show `accuracy`."""
    return math.ceil(math.log(risk) / math.log(accuracy))


def _best_and_best_wrong(
    learner: Learner, pile: Pile, answers: Answers, rows: np.ndarray
) -> np.ndarray:
    """The highest score of each row's labels, and of its wrong ones; -1 where it has none."""
    found = [np.zeros((2, 0))]
    hierarchy = learner.settings.hierarchy() if learner.competing else None
    for part, decision in learner.decisions(pile, rows, min_score=0.0):
        given = answer_matrix([answers[row] for row in part.tolist()], learner.labels).toarray()
        scores = np.where(learner.chosen(decision), decision.scores, -1)
        if hierarchy:  # Above the best label's score, any group that is sure may be the answer.
            totals, best = hierarchy.totals(decision.scores), scores.max(axis=1, keepdims=True)
            scores = np.hstack([scores, np.where((best >= 0) & (totals > best), totals, -1)])
            given = np.hstack([given, hierarchy.maxima(given)])
        found.append(np.stack([scores.max(axis=1), np.where(given, -1, scores).max(axis=1)]))
    return np.concatenate(found, axis=1)


def _advice(best: np.ndarray, wrong: np.ndarray, accuracy: float) -> str:
    """How large a sample like this one would have to be."""
    fewest = _flawless_answers(accuracy, 1 - CONFIDENCE)
    order, size = np.lexsort((wrong, best)), max(len(best), fewest - 1)
    while best.size and size < MAX_GROWTH * max(len(best), fewest):
        size = math.ceil(1.1 * size)
        like = order[np.arange(size) * len(best) // size]
        if lowest_bar(best[like], wrong[like], accuracy) is not None:
            return f"If others go as these do, about {size - len(best):,} more random ones will do."
    if len(best) < fewest:
        return f"It needs at least {fewest - len(best):,} more, drawn at random."
    return (
        "Even its surest answers are wrong too often, so a larger sample will hardly help. Teach "
        "it more with review and adapt, or ask for less."
    )
