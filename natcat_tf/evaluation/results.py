"""Figures for one task, and their averages over a suite. All are fractions of 1."""

import zlib
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from natcat_tf.evaluation import metrics
from natcat_tf.evaluation.task import Suite, Task


@dataclass(frozen=True, eq=False)
class TaskResult:
    """One scorer's logits for one task, and what follows from them."""

    task: Task
    logits: np.ndarray = field(repr=False)
    temperature: float = 1.0
    out_of_scope_logits: np.ndarray | None = field(default=None, repr=False)

    @cached_property
    def by_text(self) -> np.ndarray:
        """What each text adds to the score: a number, or for macro-F1 its labels' counts."""
        return metrics.MEASURES[self.task.metric].by_text(self.logits, self.task.gold).astype(float)

    @cached_property
    def draws(self) -> np.ndarray:
        # A seed for each task keeps the draws of different tasks independent.
        means = metrics.bootstrap_means(self.by_text, seed=zlib.crc32(self.task.name.encode()))
        return metrics.MEASURES[self.task.metric].from_means(means)

    @property
    def score(self) -> float:
        """The task's own metric."""
        return float(metrics.MEASURES[self.task.metric].from_means(self.by_text.mean(axis=0)))

    @property
    def interval(self) -> tuple[float, float]:
        return metrics.interval(self.draws)

    @cached_property
    def weighted_f1(self) -> float:
        return self.weighted_f1_of(self.task.names)

    def weighted_f1_of(self, names: Collection[str]) -> float:
        """Over these labels only, though all compete."""
        task = self.task
        none_column = None if task.none_label is None else task.names.index(task.none_label)
        return metrics.weighted_f1(
            self.logits,
            task.gold,
            multi_label=task.multi_label,
            none_column=none_column,
            columns=np.flatnonzero([name in names for name in task.names]),
        )

    @property
    def confusions(self) -> list[tuple[str, str, int]]:
        """The right label, the wrong one on top and the number of texts, commonest first."""
        names = self.task.names
        pairs, counts = metrics.confusion_counts(self.logits, self.task.gold)
        return [
            (names[right], names[top], int(count))
            for (right, top), count in zip(pairs, counts, strict=True)
            if right != top
        ]

    @property
    def calibration_error(self) -> float | None:
        if self.task.multi_label:
            return None
        return metrics.calibration_error(self.logits, self.task.gold, self.temperature)

    @property
    def auroc(self) -> float | None:
        if self.out_of_scope_logits is None:
            return None
        return metrics.scope_auroc(self.logits, self.out_of_scope_logits)

    def to_dict(self) -> dict[str, Any]:
        task = self.task
        return {
            "metric": task.metric,
            "score": self.score,
            "interval": self.interval,
            "weighted_f1": self.weighted_f1,
            "calibration_error": self.calibration_error,
            "auroc": self.auroc,
            "texts": len(task.texts),
            "available": task.available,
            "official": task.official,
            "out_of_scope_texts": len(task.out_of_scope),
            "labels": len(task.labels),
        }


@dataclass(frozen=True)
class Average:
    """The plain mean of some tasks' scores, with its 95% interval."""

    score: float
    interval: tuple[float, float]
    tasks: tuple[str, ...]

    @classmethod
    def of(cls, results: Sequence[TaskResult]) -> Average:
        return cls(
            float(np.mean([result.score for result in results])),
            metrics.interval(np.mean([result.draws for result in results], axis=0)),
            tuple(result.task.name for result in results),
        )


@dataclass(frozen=True)
class Evaluation:
    """One scorer's results on a suite. `adapted` holds the same after `adapt`, if asked for."""

    name: str
    suite: Suite
    tasks: dict[str, TaskResult]
    fingerprint: str | None = None
    adapted: Evaluation | None = None

    @property
    def mean(self) -> float:
        return Average.of(list(self.tasks.values())).score

    @property
    def averages(self) -> dict[str, Average]:
        """Each group's average, then the mean of all tasks under the suite's name for it."""
        groups: dict[str, list[TaskResult]] = {}
        for result in self.tasks.values():
            if result.task.group:
                groups.setdefault(result.task.group, []).append(result)
        if self.suite.mean_name:
            groups[self.suite.mean_name] = list(self.tasks.values())
        return {name: Average.of(results) for name, results in groups.items()}

    @property
    def calibration_error(self) -> float | None:
        """The mean over the single-label tasks."""
        errors = [result.calibration_error for result in self.tasks.values()]
        known = [error for error in errors if error is not None]
        return float(np.mean(known)) if known else None

    @property
    def worst_change(self) -> tuple[str, float] | None:
        """The task that gained least from adapting, and its gain."""
        if self.adapted is None:
            return None
        changes = {
            name: after.score - self.tasks[name].score for name, after in self.adapted.tasks.items()
        }
        return min(changes.items(), key=lambda change: change[1])

    def to_dict(self) -> dict[str, Any]:
        figures: dict[str, Any] = {
            "model": self.name,
            "fingerprint": self.fingerprint,
            "suite": self.suite.name,
            "left_out": dict(self.suite.left_out),
            "tasks": {name: result.to_dict() for name, result in self.tasks.items()},
            "averages": {name: vars(average) for name, average in self.averages.items()},
            "calibration_error": self.calibration_error,
        }
        if self.adapted and (worst := self.worst_change):
            figures["adapted"] = self.adapted.to_dict()
            figures["worst_change"] = {"task": worst[0], "change": worst[1]}
        return figures
