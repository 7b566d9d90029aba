"""Picks the texts whose answers would teach most.

One by one, it takes the text that is most like the unsure texts which no answer is near yet. It
prefers one that is itself unsure, and one that may belong to a label with few answers.
"""

import numpy as np

from natcat_tf.learning.learner import Learner
from natcat_tf.learning.pile import Pile, answer_matrix
from natcat_tf.learning.space import Space
from natcat_tf.models.decision import Decision
from natcat_tf.system.progress import progress_bar

# The candidates are a random sample, which shows what is typical, and the most promising others.
SAMPLED, PROMISING = 800, 400
PICKS_A_POOL = 200
MAX_NEARBY_ANSWERS = 2_000


def most_useful(learner: Learner, pile: Pile, count: int) -> list[int]:
    """Positions, the most useful first. No two are copies, and none has been taught."""
    lessons = learner.lessons
    taught = lessons.has_taught(pile)[pile.distinct]
    known, rows = pile.distinct[taught].tolist(), pile.distinct[~taught]
    if not rows.size:
        return []
    answered = answer_matrix(list(lessons.answers.values()), learner.labels).sum(axis=0)
    promise = np.concatenate(
        [
            _unsure(learner, decision) * _rarity(decision.scores, answered)
            for _, decision in learner.decisions(pile, rows)
        ]
    )
    vectors = learner.head.weights.ndim == 2
    space = lessons.space or Space.of(pile.features[rows[: SAMPLED + PROMISING]], vectors=vectors)

    def directions(positions: np.ndarray | list[int]) -> np.ndarray:
        points = space.points(pile.features[positions])
        return points / (np.linalg.norm(points, axis=1, keepdims=True) + 1e-12)

    picked: list[int] = []
    with progress_bar("rows", count) as bar:
        while rows.size and len(picked) < count:
            others = SAMPLED + np.argsort(-promise[SAMPLED:], kind="stable")[:PROMISING]
            places = np.append(np.arange(min(SAMPLED, len(rows))), others)
            decisions = [decision for _, decision in learner.decisions(pile, rows[places])]
            taken = places[
                _cover(
                    directions(rows[places]),
                    directions((known + picked)[-MAX_NEARBY_ANSWERS:]),
                    np.concatenate([_unsure(learner, decision) for decision in decisions]),
                    np.concatenate([decision.scores for decision in decisions]),
                    answered,
                    min(PICKS_A_POOL, count - len(picked), len(places)),
                )
            ]
            picked += rows[taken].tolist()
            rows, promise = np.delete(rows, taken), np.delete(promise, taken)
            bar.update(len(taken))
    return picked


def random_sample(learner: Learner, pile: Pile, count: int) -> list[int]:
    """Of the rows that have not been taught. A smaller sample is the start of a larger one."""
    rows = np.random.default_rng(0).permutation(len(pile))
    return rows[~(pile.blank | learner.lessons.has_taught(pile))[rows]][:count].tolist()


def _cover(
    points: np.ndarray,
    known: np.ndarray,
    unsure: np.ndarray,
    scores: np.ndarray,
    answered: np.ndarray,
    count: int,
) -> list[int]:
    """Places in `points`. It adds the answers that they are expected to get to `answered`."""
    likeness = np.square(np.maximum(points @ points.T, 0))
    covered = np.square((known @ points.T).max(axis=0, initial=0))
    taken: list[int] = []
    for _ in range(count):
        gains = np.maximum(likeness - covered, 0) @ unsure * unsure * _rarity(scores, answered)
        gains[taken] = -1
        taken.append(best := int(gains.argmax()))
        covered = np.maximum(covered, likeness[best])
        answered += scores[best]
    return taken


def _unsure(learner: Learner, decision: Decision) -> np.ndarray:
    """From 0 to 1: how close the two best labels are, or any independent label to a half."""
    if learner.competing:
        second, first = np.partition(decision.scores, -2, axis=1)[:, -2:].T
        return 1 - (first - second)
    return 1 - np.abs(2 * decision.scores - 1).min(axis=1)


def _rarity(scores: np.ndarray, answered: np.ndarray) -> np.ndarray:
    return scores @ (1 / (answered + 1)) / (scores.sum(axis=1) + 1e-12)
