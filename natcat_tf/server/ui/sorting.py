"""What a job's labels and answers make of a pile.

It depends on them alone, and not on the order of changes. So undoing one gives just what was there.
"""

import functools
from typing import NamedTuple

import numpy as np

from natcat_tf.classifiers.classifier import Classifier
from natcat_tf.classifiers.encoded_texts import EncodedTexts
from natcat_tf.classifiers.fixed_classifier import FixedClassifier
from natcat_tf.learning.learner import Learner
from natcat_tf.server.ui.encoder import some_rows
from natcat_tf.server.ui.job import Job

SELF_TRAINING_ROWS = 2_048  # Few enough that a changed label shows at once.


class Guesses(NamedTuple):
    labels: np.ndarray  # [rows, labels]: whether the row gets it.
    scores: np.ndarray  # [rows]: the best label's.
    all_scores: np.ndarray  # [rows, labels]


def zero_shot(model: Classifier, job: Job) -> FixedClassifier:
    labels = {label.name: label.words for label in job.labels}
    return model.with_labels(labels, multi_label=not job.competing)


class Sorting:
    """The job has labels. The pile may be empty.

    Attributes:
        answers: by row, with copies of an answered text; their labels are places in the job's.
        taught: those that it learns from, for one copy of each text.
        labels: [rows, labels]: a row's answer if it has one, and else the guess.
    """

    def __init__(
        self, model: Classifier, job: Job, pile: EncodedTexts, earlier: Sorting | None = None
    ) -> None:
        self.job, self.pile = job, pile
        standing, keys = job.standing_answers(), pile.pile.keys
        known = np.isin(keys, np.fromiter(standing, np.uint64)) & ~pile.features.blank
        self.answers = {row: standing[int(keys[row])] for row in np.flatnonzero(known).tolist()}
        self.taught = {
            row: answer.labels
            for row, answer in self.answers.items()
            if answer.labels is not None
            if not answer.is_check and pile.pile.first_copy[row] == row
        }
        self._basis = (job.labels, job.competing, min(len(pile), SELF_TRAINING_ROWS))
        reused = earlier if earlier and earlier._basis == self._basis else None
        self._untaught: FixedClassifier = (
            reused._untaught if reused else self._self_trained(zero_shot(model, job))
        )
        self.classifier: FixedClassifier
        self.guesses: Guesses
        if reused and reused.pile is pile and reused.taught == self.taught:
            self.classifier, self.guesses = reused.classifier, reused.guesses
        else:
            self.classifier = self._with_lessons(self._untaught)
            self.guesses = self._guess(self.classifier)

        self.labels, self.is_answered = self.guesses.labels.copy(), np.zeros(len(pile), bool)
        for row, answer in self.answers.items():
            if answer.labels is not None:
                self.is_answered[row], self.labels[row] = True, False
                self.labels[row, list(answer.labels)] = True

    def names(self, places: tuple[int, ...] | None) -> list[str]:
        return [self.job.labels[place].name for place in places or ()]

    def places(self, row: int) -> list[int]:
        """Of a row's labels, the likeliest first."""
        places = np.flatnonzero(self.labels[row])
        return places[np.argsort(-self.guesses.all_scores[row, places], kind="stable")].tolist()

    @functools.cached_property
    def doubted(self) -> list[int]:
        """The taught rows whose answer is probably wrong, worst first."""
        if not (rows := list(self.taught)):
            return []
        given = [self.names(places) for places in self.taught.values()]
        return [rows[place] for place in self._untaught.audit(some_rows(self.pile, rows), given)]

    def _self_trained(self, classifier: FixedClassifier) -> FixedClassifier:
        rows = np.flatnonzero(~self.pile.features.blank[:SELF_TRAINING_ROWS]).tolist()
        return classifier.adapt(some_rows(self.pile, rows)) if rows else classifier

    def _with_lessons(self, classifier: FixedClassifier) -> FixedClassifier:
        if not self.taught:
            return classifier
        targets = [self.names(places) for places in self.taught.values()]
        return classifier.adapt(some_rows(self.pile, list(self.taught)), targets=targets)

    def _guess(self, classifier: FixedClassifier) -> Guesses:
        decision = classifier.settings.decide(classifier.score(self.pile))
        chosen = Learner(classifier.settings, classifier.head).chosen(decision)
        return Guesses(chosen, decision.scores.max(axis=1), decision.scores)
