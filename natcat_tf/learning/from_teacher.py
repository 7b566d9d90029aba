"""Fits a head to what a more accurate model says of a few hundred texts.

The teacher first gets a random sample, which shows how common each label is, and then the texts of
which the refitted head is least sure. Its scores are the targets, so a guess counts for little.
They are not kept as answers: a person may still review those texts, or calibrate on them.
"""

import copy
from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array

from natcat_tf.learning import regression, review
from natcat_tf.learning.adaptation import Adaptation
from natcat_tf.learning.learner import Learner
from natcat_tf.learning.pile import Pile, answer_matrix

# From positions in a pile to scores [positions, labels]. A row of zeros is no answer.
type Ask = Callable[[np.ndarray], np.ndarray]

MIN_TEXTS, TEXTS_A_LABEL, MAX_TEXTS = 300, 5, 1_000
ANSWER_WEIGHT = 3.0  # Of an answer that a person has taught, so that the teacher cannot undo it.


def texts_to_ask(learner: Learner, pile: Pile) -> int:
    wanted = int(np.clip(TEXTS_A_LABEL * learner.labels, MIN_TEXTS, MAX_TEXTS))
    return min(wanted, len(_untaught(learner, pile)))


def learn_from_teacher(learner: Learner, pile: Pile, ask: Ask) -> Learner:
    start, count = Adaptation(learner, pile, {}).start, texts_to_ask(learner, pile)
    if not count:
        return learner
    untaught = _untaught(learner, pile)
    rows = untaught if count == len(untaught) else untaught[: count // 2]
    taught = _fitted(start, pile, rows, scores := ask(rows))
    if len(rows) < count:
        covered = _as_if_answered(taught, pile, rows, scores)
        more = np.array(review.most_useful(covered, pile, count - len(rows)))
        taught = _fitted(start, pile, np.append(rows, more), np.concatenate([scores, ask(more)]))
    return taught


def _untaught(learner: Learner, pile: Pile) -> np.ndarray:
    """In random order."""
    return pile.distinct[~learner.lessons.has_taught(pile)[pile.distinct]]


def _fitted(start: Learner, pile: Pile, rows: np.ndarray, scores: np.ndarray) -> Learner:
    lessons, known = start.lessons, start.lessons.found_in(pile)
    assert lessons.space
    targets = np.concatenate([scores, answer_matrix([*known.values()], start.labels).toarray()])
    weights = np.append(scores.any(axis=1), np.full(len(known), ANSWER_WEIGHT))
    examples = regression.Examples(
        pile.features[[*rows, *known]],
        csr_array(targets.astype(np.float32)),
        weights.astype(np.float32),
        # No head start for rare labels, as in `teaching`: the teacher's slips swell them already.
        np.zeros(start.labels, np.float32),
        set_bias=True,
    )
    temperature = start.settings.temperature if start.competing else None
    head = regression.fit(start.head, lessons.space, examples, temperature)
    return Learner(start.settings, head, copy.replace(lessons, had_teacher=True))


def _as_if_answered(learner: Learner, pile: Pile, rows: np.ndarray, scores: np.ndarray) -> Learner:
    """So that a review passes over these texts, and those near them."""
    lessons = learner.lessons
    keys, best = pile.salted_keys(lessons.salt)[rows].tolist(), scores.argmax(axis=1).tolist()
    answers = lessons.answers | {key: (column,) for key, column in zip(keys, best, strict=True)}
    return copy.replace(learner, lessons=copy.replace(lessons, answers=answers))
