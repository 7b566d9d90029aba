"""Which row to ask about, and what the random ones show."""

import re
from typing import NamedTuple

import numpy as np
from scipy.stats import binomtest

from natcat_tf.classifiers.fixed_classifier import FixedClassifier
from natcat_tf.server.ui.encoder import some_rows
from natcat_tf.server.ui.sorting import Sorting

CHECK_EVERY = 3
CANDIDATES = 8_192  # A random part of a large pile has as much to teach, and is quicker to search.


class Question(NamedTuple):
    row: int
    is_check: bool


class Checks(NamedTuple):
    """Of the rows that were drawn at random and not taught.

    Attributes:
        interval: the accuracy's, with 95% confidence.
        calibrated: a classifier whose `min_score` promises the job's accuracy, if they show one.
        automated: the share of the unanswered rows that reach that, or of these if none is left.
        advice: what it would take, where they show none.
    """

    rows: int
    accuracy: float | None = None
    interval: tuple[float, float] | None = None
    calibrated: FixedClassifier | None = None
    automated: float | None = None
    advice: str = ""


def next_question(sorting: Sorting) -> Question | None:
    if (first := _first_open_row(sorting)) == len(sorting.pile):
        return None
    job = sorting.job
    if job.only_checks or len(job.answers) % CHECK_EVERY == CHECK_EVERY - 1:
        return Question(first, is_check=True)
    rows = np.flatnonzero(_is_open(sorting))[:CANDIDATES].tolist()
    candidates = some_rows(sorting.pile, [*rows, *sorting.taught])  # It avoids what is near those.
    (place,) = sorting.classifier.review(candidates, 1)
    return Question(rows[place], is_check=False)


def measure(sorting: Sorting) -> Checks:
    if not (rows := _sample(sorting)):
        return Checks(0)
    right = int((sorting.guesses.labels[rows] == sorting.labels[rows]).all(axis=1).sum())
    low, high = binomtest(right, len(rows)).proportion_ci(method="wilson")
    checks = Checks(len(rows), right / len(rows), (float(low), float(high)))
    given = [sorting.names(sorting.answers[row].labels) for row in rows]
    try:
        calibrated = sorting.classifier.calibrate(
            some_rows(sorting.pile, rows), given, accuracy=sorting.job.accuracy
        )
    except ValueError as error:
        return checks._replace(advice=re.sub(r"^Expected.*?Received [^.]*\. ", "", str(error)))
    unanswered = ~sorting.is_answered & ~sorting.pile.features.blank
    scores = sorting.guesses.scores[unanswered if unanswered.any() else rows]
    automated = float(np.mean(scores >= calibrated.min_score))
    return checks._replace(calibrated=calibrated, automated=automated)


def _sample(sorting: Sorting) -> list[int]:
    """A copy of a checked text counts again once the draw reaches it, with no need to ask."""
    reached, first_copy = _first_open_row(sorting), sorting.pile.pile.first_copy
    return [
        row
        for row, answer in sorting.answers.items()
        if answer.is_check and answer.labels is not None
        if row < reached or first_copy[row] == row
    ]


def _first_open_row(sorting: Sorting) -> int:
    """The pile is in a random order, so this is the next random draw."""
    return int(np.append(_is_open(sorting), True).argmax())


def _is_open(sorting: Sorting) -> np.ndarray:
    is_open = ~sorting.pile.features.blank
    is_open[list(sorting.answers)] = False
    return is_open
