"""Keeps the texts that a classifier was taught out of its figures, which they would flatter."""

import copy
import itertools
from collections.abc import Iterable
from typing import Any

import numpy as np

from natcat_tf.evaluation.task import Suite

REASON = "rows that were taught"


def without_taught(suite: Suite, models: Iterable[Any]) -> Suite:
    """Less the texts that any of `models` says it was taught. They are counted in `left_out`."""
    checks = [check for model in models if (check := getattr(model, "was_taught", None))]
    tasks, left_out = [], dict(suite.left_out)
    for task in suite:
        taught = np.zeros(len(task.texts), bool)
        for check in checks:
            taught |= check(task.texts)
        if taught.all():
            raise ValueError(
                f"Expected rows of {task.name} that the classifier was not taught; "
                f"`natcat review --random` draws some. Received {len(taught):,}, all taught."
            )
        if taught.any():
            left_out[f"{REASON}, in {task.name}"] = f"{taught.sum():,}"
            texts = list(itertools.compress(task.texts, ~taught))
            task = copy.replace(task, texts=texts, gold=task.gold[~taught])
        tasks.append(task)
    return copy.replace(suite, tasks=tasks, left_out=left_out)
