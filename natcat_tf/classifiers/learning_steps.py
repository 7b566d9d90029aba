"""A fixed classifier's `adapt`, `review`, `calibrate` and `audit`, on top of `learning`."""

import copy
import logging
import numbers
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from natcat_tf.classifiers import inputs
from natcat_tf.classifiers.answers import Named, in_columns, new_labels, read_answers
from natcat_tf.classifiers.inputs import Labels
from natcat_tf.classifiers.label_tree import ancestors_of, merged_ancestors
from natcat_tf.classifiers.one_hot import named_targets
from natcat_tf.classifiers.reading import read_logits
from natcat_tf.classifiers.suspect import Suspect
from natcat_tf.classifiers.teacher import Teacher
from natcat_tf.learning import audit, calibration, review, validation
from natcat_tf.learning.adaptation import Adaptation
from natcat_tf.learning.learner import Learner
from natcat_tf.learning.lessons import Lessons
from natcat_tf.learning.pile import Pile, answer_matrix, text_keys
from natcat_tf.models.decision import Head
from natcat_tf.storage.arrays import encode_arrays
from natcat_tf.storage.names import HEAD, LESSONS
from natcat_tf.storage.stored_model import StoredModel

if TYPE_CHECKING:
    from natcat_tf.classifiers.fixed_classifier import FixedClassifier

CHECKED_ANSWERS = 300  # Their passages have to be read.


class Adapting:
    """One round of adapting: its result, and what it gains."""

    def __init__(
        self,
        classifier: FixedClassifier,
        texts: Any,
        labels: Labels | None,
        targets: Iterable[Any] | None,
        *,
        cache: bool = False,
        teacher: Any = None,
    ) -> None:
        """Without `labels`, an answer may name a new one."""
        texts, named = _with_answers(classifier, texts, targets)
        self.classifier, learner = _with_more_labels(classifier, labels, named)
        answers = in_columns(named, self.classifier.sorted_labels)
        # Opened first, so that a wrong name is refused before the texts are read.
        self.teacher = None if teacher is None else Teacher(teacher, self.classifier.settings)
        self._encoded, self._answers = self.classifier.encode(texts, cache=cache), answers
        if self.teacher and (taught := self.teacher.teach(learner, self._encoded)) is not learner:
            self.classifier, learner = _having_learnt(self.classifier, taught), taught
        pile = self._encoded.pile
        self.texts = int((~pile.blank).sum())
        self._adaptation = Adaptation(learner, pile, answers)

    def result(self) -> FixedClassifier:
        """The classifier itself, if there was nothing to learn."""
        learner = self._adaptation.result()
        if learner is self._adaptation.before:
            return self.classifier
        return self._by_passages_unless_worse(_having_learnt(self.classifier, learner))

    def _by_passages_unless_worse(self, learnt: FixedClassifier) -> FixedClassifier:
        """A head learns from whole texts, so its passages must not undo what it was taught."""
        if not (self._answers and learnt.settings.passage_scoring()):
            return learnt
        rows = list(self._answers)[:: 1 + len(self._answers) // CHECKED_ANSWERS]
        texts, wholes = self._encoded.take(rows), learnt.on_whole_texts()
        given = answer_matrix([self._answers[row] for row in rows], len(learnt.labels)).toarray()

        def errors(each: FixedClassifier) -> int:
            logits = np.concatenate([chunk.values for chunk in read_logits(each, texts)])
            return int(((logits >= 0) != given).sum())

        if errors(learnt) <= errors(wholes) + len(rows) // 50:
            return learnt
        logging.getLogger(__name__).warning(
            "Whole texts fit your answers better than passages do, so it now scores whole texts."
        )
        return wholes

    def cross_validate(self) -> validation.Gain | None:
        return validation.cross_validate(self._adaptation)


def review_rows(classifier: FixedClassifier, texts: Any, n: int, *, random: bool) -> list[int]:
    pick = review.random_sample if random else review.most_useful
    count = inputs.check_count(n, "n")
    learner = Learner(classifier.settings, classifier.head, classifier.lessons)
    return pick(learner, classifier.encode(texts).pile, count)


def calibrated(
    classifier: FixedClassifier, texts: Any, answers: Iterable[Any], accuracy: float
) -> FixedClassifier:
    if not isinstance(accuracy, numbers.Real) or not 0 < accuracy < 1:
        raise ValueError(
            f"Expected an accuracy between 0 and 1, such as 0.95. Received: {accuracy!r}"
        )
    texts, named = _with_answers(classifier, texts, answers)
    columns = in_columns(named, classifier.sorted_labels)
    is_encoded = classifier.has_encoded(texts)  # Only the answered ones need be read.
    texts = texts.take(list(columns)) if is_encoded else [texts[row] for row in columns]
    head, columns = classifier.head, dict(enumerate(columns.values()))
    if columns and classifier.settings.passage_scoring():  # Its head alone gives other scores.
        logits, blank, _ = map(np.concatenate, zip(*read_logits(classifier, texts), strict=True))
        head, pile = Head.identity(len(classifier.labels)), Pile(logits, text_keys(texts), blank)
    else:
        pile = classifier.encode(texts).pile
    learner = Learner(classifier.settings, head, classifier.lessons)
    min_score, guarantee = calibration.calibrate(learner, pile, columns, float(accuracy))
    settings = copy.replace(classifier.settings, min_score=min_score, guarantee=guarantee)
    return copy.replace(classifier, settings=settings)


def suspects(
    classifier: FixedClassifier,
    texts: Any,
    answers: Iterable[Any],
    labels: Labels | None = None,
    *,
    cache: bool = False,
) -> list[Suspect]:
    texts, named = _with_answers(classifier, texts, answers)
    if not named:
        raise ValueError("Expected some texts with answers. Received none.")
    classifier, learner = _with_more_labels(classifier, labels, named)
    names, pile = classifier.sorted_labels, classifier.encode(texts, cache=cache).pile
    return [
        Suspect(row, tuple(names[column] for column in columns), doubt)
        for row, doubt, columns, _ in audit.audit(learner, pile, in_columns(named, names))
    ]


def read_lessons(stored: StoredModel) -> Lessons:
    if not stored.has(LESSONS):
        return Lessons()
    weights = stored.arrays(HEAD)["weights"]
    try:
        return Lessons.from_arrays(stored.arrays(LESSONS), weights.shape[-1], len(weights))
    except (LookupError, ValueError) as error:
        raise ValueError(f"{stored.folder / LESSONS} is damaged: {error!r:.200}") from error


def was_taught(stored: StoredModel, texts: Pile | Sequence[str]) -> np.ndarray:
    """By the model itself, or by one that it combines."""
    taught = read_lessons(stored).has_taught(texts)
    for member in stored.members:
        if isinstance(member, StoredModel):
            taught |= was_taught(member, texts)
    return taught


def _with_answers(classifier: FixedClassifier, texts: Any, answers: Any) -> tuple[Any, Named]:
    texts = texts if classifier.has_encoded(texts) else list(inputs.iterate_texts(texts))
    multi_label = classifier.settings.multi_label
    answers = named_targets(answers, classifier.labels, multi_label=multi_label)
    return texts, read_answers(texts, answers, multi_label)


def _with_more_labels(
    classifier: FixedClassifier, labels: Labels | None, named: Named
) -> tuple[FixedClassifier, Learner]:
    own = classifier.settings.labels
    if labels is None:
        labels = new_labels(named, own) or own
    given = inputs.describe_labels(labels)
    for name in given.keys() & own.keys():
        if given[name] not in (name, own[name]):
            raise ValueError(
                f"Expected the label {name!r} to keep its words, {own[name]!r:.60}; to change "
                f"them, adapt the model afresh. Received: {given[name]!r:.60}"
            )
    ancestors = merged_ancestors(own | given, classifier.settings.ancestors, ancestors_of(given))
    if ancestors != classifier.settings.ancestors:
        regrouped = copy.replace(classifier.settings, ancestors=ancestors, guarantee=None)
        classifier = copy.replace(classifier, settings=regrouped)
    learner = _learner(classifier)
    if not (new := {name: words for name, words in given.items() if name not in own}):
        return classifier, learner
    if not classifier.stored.manifest.network.takes_labels:
        raise ValueError(
            f"Expected only the labels that {classifier.stored.name} was trained with, "
            f"{list(own)!r:.200}. Received: {list(new)!r:.200}"
        )
    settings = copy.replace(classifier.settings, labels=inputs.describe_labels(own | new))
    engine = classifier.engine.with_labels(dict(sorted(settings.labels.items())))
    wider = copy.replace(classifier, settings=settings, engine=engine)
    place = {name: column for column, name in enumerate(wider.sorted_labels)}
    columns, zero_shot = [place[name] for name in classifier.sorted_labels], _zero_shot(wider)
    learner = Learner(
        settings,
        _widened(learner.head, zero_shot, columns),
        learner.lessons.with_columns(columns, same_features=bool(engine.width)),
        zero_shot if learner.zero_shot else None,
    )
    return _having_learnt(wider, learner), learner


def _widened(head: Head, zero_shot: Head, columns: list[int]) -> Head:
    """New labels start from their words, moved as far as the old ones have moved on average."""

    def widen(own: np.ndarray, start: np.ndarray) -> np.ndarray:
        wide = start + (own - start[..., columns]).mean(axis=-1, keepdims=True)
        wide[..., columns] = own
        return wide

    return Head(widen(head.weights, zero_shot.weights), widen(head.bias, zero_shot.bias))


def _learner(classifier: FixedClassifier) -> Learner:
    """A head that came from elsewhere, as from training or an older release, counts as taught."""
    head, lessons, zero_shot = classifier.head, classifier.lessons, None
    taught = lessons.answers or lessons.had_teacher
    if classifier.stored.manifest.network.takes_labels and not taught:
        start = _zero_shot(classifier)
        pairs = ((head.weights, start.weights), (head.bias, start.bias))
        if lessons.texts or all(np.allclose(*pair, rtol=1e-4, atol=1e-3) for pair in pairs):
            zero_shot = start
    return Learner(classifier.settings, head, lessons, zero_shot)


def _zero_shot(classifier: FixedClassifier) -> Head:
    return classifier.stored.manifest.calibration.applied_to(classifier.engine.head())


def _having_learnt(classifier: FixedClassifier, learner: Learner) -> FixedClassifier:
    if classifier.guarantee:
        logging.getLogger(__name__).warning(
            "Adapting changes scores, so min_score no longer promises an accuracy. Calibrate again."
        )
    lessons = encode_arrays(learner.lessons.to_arrays(learner.labels))
    return copy.replace(
        classifier,
        stored=classifier.stored.with_files({LESSONS: lessons}),
        settings=copy.replace(learner.settings, guarantee=None),
        head=learner.head,
    )
