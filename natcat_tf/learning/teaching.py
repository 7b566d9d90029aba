"""Adds a round of answers to what a head was taught.

Earlier answers whose texts are at hand are fitted again, which ends where all at once would. For
the others, each label's centre stands in.
"""

import copy
import itertools
from collections.abc import Iterable, Sequence

import numpy as np

from natcat_tf.learning import regression
from natcat_tf.learning.learner import Learner
from natcat_tf.learning.pile import Answers, Pile, answer_matrix
from natcat_tf.learning.space import blocks
from natcat_tf.models.decision import BLANK_LOGIT

# While it is fitted, a label's logit is raised by this much of the log of its count of answers.
# So the head need not learn which label had the most (logit adjustment; Menon et al., 2021).
HEAD_START, PSEUDO_ANSWERS = 0.6, 5
# A centre is surer of its label than real texts are. It stands in from this far along the way
# from the pile's mean, where it holds the borders better.
STAND_IN_REACH = 0.8
ANSWERS_A_CENTRE = 5  # A centre is saved, so it must not give a text away.


def teach(learner: Learner, pile: Pile, answers: Answers, counted: Answers) -> Learner:
    """Positions are those of `pile.distinct`.

    Args:
        answers: all that it is to know of the texts in `pile`, taught before or not.
        counted: the earlier answers to take back first, since its head holds them already.
    """
    lessons, labels = learner.lessons, learner.labels
    space = lessons.space
    assert space
    keys = pile.salted_keys(lessons.salt)
    here = set(keys[list(lessons.found_in(pile))].tolist())
    elsewhere = {key: columns for key, columns in lessons.answers.items() if key not in here}
    known = elsewhere | dict(zip(keys[list(answers)].tolist(), answers.values(), strict=True))
    absent = _counts(elsewhere.values(), labels)
    stand_ins = [column for column in lessons.centres if absent[column]]

    def examples(own: Answers, among: Answers, offered: Sequence[int]) -> regression.Examples:
        features = np.empty((len(own) + len(stand_ins), pile.features.shape[1]), np.float32)
        np.take(pile.features, np.fromiter(own, int), 0, features[: len(own)], mode="clip")
        for row, column in enumerate(stand_ins, len(own)):
            features[row] = space.mean + STAND_IN_REACH * (lessons.centres[column] - space.mean)
        targets = answer_matrix([*own.values(), *((column,) for column in stand_ins)], labels)
        counts = _counts(among.values(), labels)
        weights = np.append(np.ones(len(own)), absent[stand_ins]).astype(np.float32)
        offsets = np.where(np.isin(np.arange(labels), offered), 0, BLANK_LOGIT).astype(np.float32)
        if learner.competing:
            offsets += head_start(among, labels)
        # Answers that leave half the labels out were picked, and say nothing of their biases.
        answered = np.count_nonzero(counts[list(offered)])
        covered = 2 * answered > len(offered) and (counts < len(among)).any()
        return regression.Examples(features, targets, weights, offsets, bool(covered))

    head = regression.fit(
        learner.head,
        space,
        examples(answers, known, range(labels)),
        learner.settings.temperature if learner.competing else None,
        examples(counted, lessons.answers, lessons.offered) if lessons.answers else None,
    )
    centres = _centres(learner, pile, answers, absent)
    lessons = copy.replace(lessons, answers=known, offered=range(labels), centres=centres)
    return Learner(learner.settings, head, lessons)


def head_start(answers: Answers, labels: int) -> np.ndarray:
    """What each label's logit is raised by while it is fitted, at a temperature of one."""
    return HEAD_START * np.log(_counts(answers.values(), labels) + PSEUDO_ANSWERS, dtype=np.float32)


def _centres(
    learner: Learner, pile: Pile, answers: Answers, absent: np.ndarray
) -> dict[int, np.ndarray]:
    """The earlier centres, which stand for the `absent` answers, blended with these."""
    rows, targets = np.fromiter(answers, int), answer_matrix(list(answers.values()), learner.labels)
    sums = np.zeros((learner.labels, pile.features.shape[1]), np.float32)
    for block in blocks(len(rows), 1):
        sums += targets[block].T @ pile.features[rows[block]]
    counts = targets.sum(axis=0)
    for column, centre in learner.lessons.centres.items():
        sums[column] += absent[column] * centre
        counts[column] += absent[column]
    enough = np.flatnonzero(counts >= ANSWERS_A_CENTRE).tolist()
    return {column: sums[column] / counts[column] for column in enough}


def _counts(answers: Iterable[tuple[int, ...]], labels: int) -> np.ndarray:
    return np.bincount(np.fromiter(itertools.chain.from_iterable(answers), int), minlength=labels)
