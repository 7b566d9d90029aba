"""What `adapt` without answers does to accuracy, however unequal a pile's classes."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from benchmarks.learning.results import Figures
from benchmarks.learning.tasks import QUICK_ROWS, Task

SKEW = 0.9
KINDS = ("natural", "balanced", "skewed", "one class")


def skew(model: Any, task: Task) -> Figures:
    """The mean and the worst change, on the piles' own texts. Each class has its two piles."""
    count = QUICK_ROWS if task.quick else None
    texts, answers = task.train.texts[:count], task.train.all_answers[:count]
    fixed = model.with_labels(task.labels, multi_label=task.multi_label)
    gold = np.array([[name in own for name in task.labels] for own in answers])
    model.encode(texts, cache=True)
    changes: dict[str, list[float]] = {kind: [] for kind in KINDS}
    for kind, rows in piles(gold):
        pile = model.encode([texts[row] for row in rows], cache=True)
        before, after = (
            gold[rows, each.score(pile).argmax(axis=1)].mean()
            for each in (fixed, fixed.adapt(pile))
        )
        changes[kind].append(after - before)
    figures = {f"{kind}, mean": np.mean(found) for kind, found in changes.items()}
    every = np.concatenate(list(changes.values()))
    return figures | {"worst": every.min(), "piles": len(every)}


def piles(gold: np.ndarray) -> Iterator[tuple[str, np.ndarray]]:
    """Rows of `gold`, [texts, labels]. Each pile is as large as the texts allow."""
    random, answered = np.random.default_rng(0), np.flatnonzero(gold.any(axis=1))
    classes = [np.flatnonzero(column) for column in gold.T if column.any()]
    yield "natural", answered
    yield "balanced", np.concatenate([own[: min(map(len, classes))] for own in classes])
    for own in classes:
        others = random.permutation(np.setdiff1d(answered, own))
        others = others[: round(len(own) * (1 - SKEW) / SKEW)]
        yield "skewed", np.append(own, others)
        yield "one class", own
