"""Stopwatches. Each figure is the median of its repeats."""

import functools
import math
import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from benchmarks.runner import Classify, Runner
from benchmarks.workload import TYPICAL, Texts

LONG_CALL = 4.0  # Seconds. A cell whose repeats have taken twice this gets no more of them.


def seconds(function: Callable[[], Any]) -> float:
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


@dataclass
class Trial:
    """One classifier on the first `count` of some texts, again and again."""

    runner: Runner
    classify: Classify
    texts: Texts
    batch_size: int | None = None
    count: int = 1
    times: list[float] = field(default_factory=list)

    @property
    def rate(self) -> float:
        """Texts of the mean length a second."""
        return self.texts.worth(self.count) / statistics.median(self.times)

    def once(self) -> float:
        self.runner.forget()
        self.runner.chosen_batch_size = self.batch_size
        return seconds(functools.partial(self.classify, self.texts.strings[: self.count]))

    def warm_once(self) -> float:
        """As in a long job, which has met every shape before."""
        if self.runner.compiles_shapes:
            self.once()
        return self.once()

    def fit(self, target: float) -> None:
        """Warms up, and takes as many texts as last about `target` seconds."""
        most = len(self.texts.strings)
        while (took := self.warm_once()) < target / 4 and self.count < most:
            self.count = min(4 * self.count, most)
        if took > LONG_CALL / 2 and self.count == 1:  # Warming up is nothing beside that.
            self.times.append(took)
        self.count = min(math.ceil(self.count * target / took), most)

    def figures(self) -> dict[str, Any]:
        spread = (max(self.times) - min(self.times)) / statistics.median(self.times)
        return {
            "rate": self.rate,
            "batch_size": self.batch_size,
            "texts": self.count,
            "repeats": len(self.times),
            "spread": spread,
        }


def repeat(trials: list[Trial], repeats: int) -> None:
    """Takes the trials in turn, so that a slow spell of the machine falls on all of them."""
    for _ in range(repeats):
        for trial in trials:
            if len(trial.times) < repeats and sum(trial.times) < 2 * LONG_CALL:
                trial.times.append(trial.once())


def choose_batch_size(trial: Trial) -> None:
    """Tries each in turn until one is clearly worse, unless one text is already a long call."""
    sizes, took = trial.runner.batch_sizes, {}
    for size in () if trial.times else sizes:
        trial.batch_size = size
        took[size] = trial.warm_once()
        if took[size] > 1.05 * min(took.values()):
            break
    trial.batch_size = min(took, key=took.__getitem__) if took else next(iter(sizes), None)


def latency(trial: Trial, target: float) -> float:
    """Seconds for a call with one text of the mean length."""
    if trial.count == 1:
        return statistics.median(trial.times)
    cold = TYPICAL if trial.runner.compiles_shapes else 0
    times: list[float] = []
    while len(times) < cold + 3 or sum(times[cold:]) < target:
        text = trial.texts.strings[len(times) % TYPICAL]
        trial.runner.forget()
        times.append(seconds(functools.partial(trial.classify, [text])))
    return statistics.median(times[cold:])
