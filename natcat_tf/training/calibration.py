"""Fits what turns a network's logits into probabilities that can be believed."""

import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression

from natcat_tf import evaluation, zoo
from natcat_tf.evaluation import metrics
from natcat_tf.evaluation.results import TaskResult
from natcat_tf.evaluation.suite_folder import folder_tasks
from natcat_tf.models.decision import BLANK_LOGIT, Calibration
from natcat_tf.training.recipe import Recipe

TEMPERATURES = np.geomspace(0.1, 10, 81)
MIN_SLOPE = 0.01
FOLDER_TEXTS = 300  # Of each task.
# How often a label that a user asks about is taken to fit. Left to the tasks, whose wrong labels
# outnumber the right one by up to 150, it would be so low that most right labels stayed under 0.5.
FITTING_SHARE = 0.4
MAX_SCORER_LABELS = 50  # A scorer reads each label with each text; more would double the wait.


def calibration_tasks(recipe: Recipe) -> list[evaluation.Task]:
    tasks: Iterable[evaluation.Task] = []
    if isinstance(recipe.calibrate, str):
        tasks = folder_tasks(recipe.calibrate, sample=FOLDER_TEXTS)
    elif recipe.calibrate:
        tasks = evaluation.tuning_tasks()
    embeds = recipe.network.embeds
    return [task for task in tasks if embeds or len(task.labels) <= MAX_SCORER_LABELS]


def calibrate(model: Path, tasks: list[evaluation.Task]) -> Calibration:
    result = evaluation.evaluate(zoo.load(model), tasks, name="before calibration")
    print(evaluation.summary_text([result]), file=sys.stderr)
    return fit_calibration(list(result.tasks.values()))


def fit_calibration(results: Sequence[TaskResult]) -> Calibration:
    """From uncalibrated results. Each task counts the same, whatever its texts and labels."""
    logits = np.concatenate([result.logits.ravel() for result in results])
    fits = np.concatenate([result.task.gold.ravel() for result in results])
    weights = np.concatenate([_weights(result.task.gold.ravel()) for result in results])
    read = logits > BLANK_LOGIT  # One junk text's logit would flatten the line.
    line = LogisticRegression(alpha=1e-4).fit(logits[read, None], fits[read], weights[read])
    slope, bias = max(float(line.coef_[0, 0]), MIN_SLOPE), float(line.intercept_[0])

    def error(temperature: float) -> float:
        return sum(
            metrics.calibration_error(slope * result.logits, result.task.gold, temperature)
            for result in results
            if not result.task.multi_label
        )

    temperature = float(min(TEMPERATURES, key=error))
    return Calibration(
        slope=round(slope, 4), bias=round(bias, 4), temperature=round(temperature, 4)
    )


def _weights(fits: np.ndarray) -> np.ndarray:
    counts = np.bincount(fits, minlength=2)[fits.astype(int)]
    return np.where(fits, FITTING_SHARE, 1 - FITTING_SHARE) / counts
