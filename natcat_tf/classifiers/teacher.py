"""A slow, accurate classifier that answers some of a user's texts, for a fast one to learn from."""

import itertools
import logging
import os
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm.auto import tqdm

from natcat_tf.classifiers.classifier import Classifier, open_classifier
from natcat_tf.classifiers.encoded_texts import EncodedTexts
from natcat_tf.classifiers.fixed_classifier import FixedClassifier
from natcat_tf.classifiers.reading import to_logits
from natcat_tf.learning import from_teacher
from natcat_tf.learning.learner import Learner
from natcat_tf.storage import catalogue
from natcat_tf.storage.manifest import FixedLabels, is_saved_model
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.system.progress import progress_bar

TEXTS_PER_STEP = 32


class Teacher:
    """`model` is a zoo model's name, a saved folder or a loaded classifier.

    It is given the labels and the mode in `settings`.
    """

    def __init__(self, model: Any, settings: FixedLabels) -> None:
        model = _opened(model) if isinstance(model, str | os.PathLike) else model
        if isinstance(model, Classifier):
            model = model.with_labels(settings.labels)
        if not isinstance(model, FixedClassifier):
            raise TypeError(
                "Expected the teacher to be a zoo model's name, a saved folder or one classifier. "
                f"Received: {model!r:.100}"
            )
        if model.sorted_labels != sorted(settings.labels):
            raise ValueError(
                f"Expected a teacher that knows the labels {list(settings.labels)!r:.200}. "
                f"Received one with its own: {model.labels!r:.200}"
            )
        self.classifier = model.with_options(multi_label=settings.multi_label)
        self.answered = 0

    def teach(self, learner: Learner, texts: EncodedTexts) -> Learner:
        total = from_teacher.texts_to_ask(learner, texts.pile)
        with progress_bar("teacher's answers", total) as bar:
            return from_teacher.learn_from_teacher(
                learner, texts.pile, lambda rows: self._scores([texts[r] for r in rows], bar, total)
            )

    def _scores(self, texts: Sequence[str], bar: tqdm, total: int) -> np.ndarray:
        classifier, scores = self.classifier, []
        for step in itertools.batched(texts, TEXTS_PER_STEP, strict=False):
            started = time.monotonic()
            # By whole texts, never passages, since a head learns from whole texts.
            logits = to_logits(classifier, classifier.engine.features(step, bar)).values
            scores.append(classifier.settings.decide(logits).scores)
            if not self.answered and (left := total - len(step)):  # A log has no progress bar.
                bar.clear()
                logging.getLogger(__name__).info(
                    "%s has answered %d of %d texts. Time left: about %s.",
                    classifier.stored.name,
                    len(step),
                    total,
                    tqdm.format_interval((time.monotonic() - started) / len(step) * left),
                )
            self.answered += len(step)
        return np.concatenate(scores)


def _opened(handle: str | os.PathLike[str]) -> Classifier | FixedClassifier:
    name, folder = os.fspath(handle).removeprefix("zoo://"), Path(handle).expanduser()
    if isinstance(handle, str) and catalogue.has(name):
        folder = catalogue.find(name)
    elif not is_saved_model(folder):
        if "://" in name or folder.exists():
            raise ValueError(
                "Expected a zoo model's name or a saved folder as the teacher. Received a URL or "
                "another path; give teacher=zoo.load(...) for those."
            )
        folder = catalogue.find(name)  # It names the nearest.
    return open_classifier(StoredModel.open(folder))
