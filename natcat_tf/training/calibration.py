"""Fits what turns a network's logits into probabilities that can be believed."""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression

from natcat_tf.evaluation import metrics
from natcat_tf.evaluation.results import TaskResult
from natcat_tf.storage.manifest import Calibration

TEMPERATURES = np.geomspace(0.1, 10, 81)
MIN_SLOPE = 0.01


def fit_calibration(results: Sequence[TaskResult]) -> Calibration:
    """From uncalibrated results. Each task counts the same, whatever its texts and labels."""
    logits = np.concatenate([result.logits.ravel() for result in results])
    fits = np.concatenate([result.task.gold.ravel() for result in results])
    weights = np.concatenate([np.full(r.logits.size, 1 / r.logits.size) for r in results])
    line = LogisticRegression(C=1e4).fit(logits[:, None], fits, weights)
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
