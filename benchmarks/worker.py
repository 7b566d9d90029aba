"""Holds one system in a process of its own, and answers a line of JSON with a line of JSON."""

import importlib
import json
import os
import resource
import statistics
import sys
from pathlib import Path
from typing import Any

from benchmarks import timing
from benchmarks.runner import Runner
from benchmarks.systems import System
from benchmarks.workload import BASE, TYPICAL, Cell, read_workload


class Service:
    def __init__(self, system: System) -> None:
        module, _, name = system.runner.rpartition(".")
        self.runner: Runner = getattr(importlib.import_module(f"benchmarks.{module}"), name)(system)
        self.workload = read_workload()

    def fingerprint(self) -> str | None:
        return self.runner.fingerprint

    def score(self, texts: list[str], labels: list[str], multi_label: bool) -> Any:
        return self.runner.scorer(labels, multi_label)(texts).tolist()

    def answer_once(self) -> None:
        self._trial(BASE).once()

    def time_base(self, seconds: float, repeats: int) -> dict[str, Any]:
        trial = self._trial(BASE)
        trial.fit(seconds)
        timing.choose_batch_size(trial)
        timing.repeat([trial], repeats)
        operations = statistics.mean(
            self.runner.operations(text, self.workload.labels[BASE.labels])
            for text in trial.texts.strings[:TYPICAL]
        )
        return trial.figures() | {
            "latency": timing.latency(trial, seconds / 2),
            "operations": operations,
            "memory": peak_memory(),
        }

    def time_cells(
        self, cells: list[tuple[str, int]], batch_size: int | None, seconds: float, repeats: int
    ) -> dict[str, Any]:
        trials = {Cell(*cell).name: self._trial(Cell(*cell)) for cell in cells}
        for trial in trials.values():
            if batch_size:  # As many tokens in a batch as were best in the base cell.
                shortness = self.workload.texts[BASE.texts].mean_tokens / trial.texts.mean_tokens
                trial.batch_size = max(1, round(batch_size * shortness))
            trial.fit(seconds)
        timing.repeat(list(trials.values()), repeats)
        figures = {name: trial.figures() for name, trial in trials.items()}
        return {"cells": figures, "memory": peak_memory()}

    def _trial(self, cell: Cell) -> timing.Trial:
        classify = self.runner.classifier(self.workload.labels[cell.labels])
        return timing.Trial(self.runner, classify, self.workload.texts[cell.texts])


def peak_memory() -> int:
    """Resident bytes. On Linux, `getrusage` would count the parent's peak too."""
    if sys.platform != "linux":
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return 1024 * int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])


def main() -> None:
    # Libraries print to standard output, so the answers get a copy of it to themselves.
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    service = Service(System(**json.loads(sys.argv[1])))
    for line in sys.stdin:
        method, arguments = json.loads(line)
        print(json.dumps(getattr(service, method)(**arguments)), file=answers, flush=True)


if __name__ == "__main__":
    main()
