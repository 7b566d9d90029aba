"""Judges each answered text by a head that was not given its answer."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from natcat_tf.learning.adaptation import Adaptation
from natcat_tf.learning.learner import Learner
from natcat_tf.learning.pile import Answers, Pile, answer_matrix
from natcat_tf.system.progress import progress_bar

FOLDS = 5
ENOUGH_JUDGED = 2_000  # Further folds would hardly narrow the interval.
Z_95 = float(ndtri(0.975))


class Gain(NamedTuple):
    """The share of texts that got exactly their labels, and the 95% interval of its change."""

    before: float
    after: float
    interval: tuple[float, float]
    texts: int


def out_of_fold(
    adaptation: Adaptation, rows: list[int], never: Collection[int] = ()
) -> Iterator[tuple[list[int], Learner]]:
    """Each fold of `rows`, with the learner that knows all other answers but those in `never`."""
    folds = [fold for first in range(FOLDS) if (fold := rows[first::FOLDS])]
    with progress_bar("folds", len(folds)) as bar:
        for fold in folds:
            yield fold, adaptation.result(without={*fold, *never})
            bar.update()


def cross_validate(adaptation: Adaptation) -> Gain | None:
    """On the answers that had not been taught before; None if there are none."""
    pile, answers = adaptation.pile, adaptation.answers
    taught = adaptation.before.lessons.has_taught(pile)
    before: list[bool] = []
    after: list[bool] = []
    for fold, learner in out_of_fold(adaptation, [row for row in answers if not taught[row]]):
        before += _is_right(adaptation.before, pile, answers, fold)
        after += _is_right(learner, pile, answers, fold)
        if len(after) >= ENOUGH_JUDGED:
            break
    return paired_gain(np.array(before), np.array(after)) if after else None


def paired_gain(before: np.ndarray, after: np.ndarray) -> Gain:
    """The interval is Agresti and Min's (2005), which holds for few texts too."""
    texts = len(after) + 2
    won, lost = ((after & ~before).sum() + 0.5) / texts, ((before & ~after).sum() + 0.5) / texts
    half = Z_95 * np.sqrt((won + lost - (won - lost) ** 2) / texts)
    low, high = np.clip([won - lost - half, won - lost + half], -1, 1).tolist()
    return Gain(float(before.mean()), float(after.mean()), (low, high), len(after))


def _is_right(learner: Learner, pile: Pile, answers: Answers, rows: list[int]) -> list[bool]:
    right = []
    for part, decision in learner.decisions(pile, np.array(rows)):
        given = answer_matrix([answers[row] for row in part.tolist()], learner.labels).toarray()
        right += (learner.chosen(decision) == given).all(axis=1).tolist()
    return right
