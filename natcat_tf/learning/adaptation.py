"""Refines a classifier on a pile: first on the texts alone, then on their answers."""

import copy
from collections.abc import Collection

from natcat_tf.learning import self_training, space, teaching
from natcat_tf.learning.learner import Learner
from natcat_tf.learning.pile import Answers, Pile
from natcat_tf.learning.space import Space

GROWTH = 2  # A pile this many times the size of the last is worth measuring afresh.


class Adaptation:
    """What the texts alone say is found once, so that several sets of answers can be tried."""

    def __init__(self, learner: Learner, pile: Pile, answers: Answers) -> None:
        if not (texts := len(pile.distinct)):
            raise ValueError("Expected texts to adapt to. Received none that is not blank.")
        self.pile, self.answers = pile, pile.one_for_each_text(answers)
        self.before, lessons = learner, learner.lessons
        self.afresh = texts >= GROWTH * lessons.texts or bool(
            learner.zero_shot
            and not self.answers
            and texts >= min(lessons.texts, self_training.enough_texts(learner.labels))
        )
        if self.afresh or lessons.space is None:
            sample = pile.features[pile.distinct[: space.MAX_TEXTS]]
            measured = Space.of(sample, vectors=learner.head.weights.ndim == 2)
            lessons = copy.replace(lessons, texts=texts, space=measured)
        self.start = copy.replace(learner, lessons=lessons)
        if self.afresh and learner.labels > 1 and len(self.answers) < texts:
            self.start = _self_trained(self.start, pile)

    def result(self, without: Collection[int] = ()) -> Learner:
        """`without` are positions whose answers it is not to know, even if they were taught."""
        start, taught = self.start, self.start.lessons.found_in(self.pile)
        answers = taught | self.answers
        for row in without:
            del answers[row]
        if answers == taught and not (answers and self.afresh):
            return start if start.zero_shot and self.afresh else self.before
        # Answers that were fitted in another space may not have been learnt well. They count anew.
        counted = {row: taught[row] for row in without if row in taught} if self.afresh else taught
        return teaching.teach(start, self.pile, answers, counted)


def _self_trained(learner: Learner, pile: Pile) -> Learner:
    """It starts from the labels' words again, as self-training twice would feed on itself."""
    if learner.zero_shot is None:
        return learner
    assert learner.lessons.space
    sample = pile.features[pile.distinct[: self_training.sample_size(learner.labels)]]
    head = self_training.self_train(
        sample, learner.zero_shot, learner.lessons.space, learner.settings.temperature
    )
    return copy.replace(learner, head=head)
