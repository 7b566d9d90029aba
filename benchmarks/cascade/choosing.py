"""Tries settings on cached logits, with the cascade's own arithmetic."""

import copy
import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from natcat_tf.evaluation import Task
from natcat_tf.evaluation.results import TaskResult
from natcat_tf.models.cascade import CascadeConfig, Line, Shortlist
from natcat_tf.models.decision import Calibration
from natcat_tf.training.calibration import FITTING_SHARE, MIN_SLOPE

HYPOTHESES = ("This text is about {}", "This example is {}.", "This text expresses {}", "{}")
FAST_TO_READER = (0.0, 0.25, 0.5, 1.0, 2.0, 4.0)  # The ratio of the two weights.
LABELS_READ = (2, 3, 4, 5)
SETTLED_SHARES = (0.2, 0.35, 0.5, 0.65, 0.8)  # Of all texts. Each gives a `sure_lead` to try.
FLOORS = (-4.0, -3.0, -2.0, -1.0, 0.0)
NOISE = 0.003  # Of settings that come this near the best macro-F1, the cheapest is taken.


class Scored(NamedTuple):
    task: Task
    fast: np.ndarray
    reader: np.ndarray  # NaN where no setting would read it.

    def shortlist(self, config: CascadeConfig) -> Shortlist:
        return config.shortlist(self.fast, multi_label=self.task.multi_label)

    def result(self, config: CascadeConfig, calibration: Calibration) -> TaskResult:
        logits = calibration(config.logits(self.fast, self.reader, self.shortlist(config)))
        return TaskResult(self.task, logits, calibration.temperature, None)


class Trial(NamedTuple):
    config: CascadeConfig
    macro_f1: float
    reads: float  # Labels read for each text. Both are means over the tasks.


def tried(config: CascadeConfig, tasks: Sequence[Scored], calibration: Calibration) -> Trial:
    scores = [each.result(config, calibration).score for each in tasks]
    reads = [each.shortlist(config).read.sum(axis=1).mean() for each in tasks]
    return Trial(config, float(np.mean(scores)), float(np.mean(reads)))


def best(trials: Sequence[Trial], most_reads: float = np.inf) -> Trial:
    if not (allowed := [trial for trial in trials if trial.reads <= most_reads]):
        least = min(trial.reads for trial in trials)
        raise ValueError(f"Expected to read {least:.2f} labels or more. Received: {most_reads}")
    top = max(trial.macro_f1 for trial in allowed)
    near = (trial for trial in allowed if trial.macro_f1 >= top - NOISE)
    return min(near, key=lambda trial: (trial.reads, -trial.macro_f1))


def single_label_trials(hypothesis: str, tasks: Sequence[Scored]) -> Iterator[Trial]:
    leads = np.concatenate([np.diff(np.sort(each.fast))[:, -1] for each in tasks])
    sure = np.quantile(leads, 1 - np.array(SETTLED_SHARES)).round(2).tolist()
    for count, lead in itertools.product(LABELS_READ, [None, *sorted(set(sure) - {0})]):
        config = CascadeConfig(hypothesis=hypothesis, labels_read=count, sure_lead=lead)
        config = _with_lines(config, tasks)
        for ratio in FAST_TO_READER:
            yield tried(_with_weights(config, tasks, ratio), tasks, Calibration())


def floor_trials(
    config: CascadeConfig, tasks: Sequence[Scored], calibration: Calibration
) -> list[Trial]:
    return [tried(copy.replace(config, floor=floor), tasks, calibration) for floor in FLOORS]


def _with_lines(config: CascadeConfig, tasks: Sequence[Scored]) -> CascadeConfig:
    lists, fast = [each.shortlist(config) for each in tasks], lambda each: each.fast
    unread = _line(tasks, fast, [~own.read & ~own.settled for own in lists])
    settled = _line(tasks, fast, [~own.read & own.settled for own in lists])
    return copy.replace(config, unread=unread or config.unread, settled=settled or config.settled)


def _with_weights(config: CascadeConfig, tasks: Sequence[Scored], ratio: float) -> CascadeConfig:
    read = [each.shortlist(config).read for each in tasks]
    line = _line(tasks, lambda each: ratio * each.fast + each.reader, read) or Line()
    fast = round(ratio * line.slope, 4)
    return copy.replace(config, fast_weight=fast, reader_weight=line.slope, bias=line.bias)


def _line(
    tasks: Sequence[Scored], logits: Callable[[Scored], np.ndarray], among: Sequence[np.ndarray]
) -> Line | None:
    """The log-odds that such a label fits, at the odds to which every zoo model is calibrated.

    None if all of them fit, or none does.
    """
    parts = []
    for each, mask in zip(tasks, among, strict=True):
        gold = each.task.gold
        weights = np.where(gold, FITTING_SHARE / gold.sum(), (1 - FITTING_SHARE) / (~gold).sum())
        parts.append((logits(each)[mask], gold[mask], weights[mask]))
    values, fits, weights = map(np.concatenate, zip(*parts, strict=True))
    if fits.all() or not fits.any():
        return None
    found = LogisticRegression(alpha=1e-4).fit(values[:, None], fits, weights)
    slope, bias = max(float(found.coef_[0, 0]), MIN_SLOPE), float(found.intercept_[0])
    return Line(slope=round(slope, 4), bias=round(bias, 4))
