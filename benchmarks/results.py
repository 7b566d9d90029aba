"""The figures so far, which run each came from, and what a stopped run has left to do."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from benchmarks.systems import System


@dataclass
class Results:
    """Kept in a file after each job.

    Attributes:
        jobs: Each job's figures.
        runs: For each job, when the command that measured it started.
        request: The options of the last command, which still has the `pending` jobs to do.
    """

    systems: list[System]
    jobs: dict[str, dict[str, Any]] = field(default_factory=dict)
    runs: dict[str, str] = field(default_factory=dict)
    request: Any = None
    pending: list[str] = field(default_factory=list)
    machine: str = ""

    @classmethod
    def open(cls, path: Path, systems: list[System]) -> Self:
        return cls(systems, **json.loads(path.read_bytes()) if path.exists() else {})

    def save(self, path: Path) -> None:
        partial = path.with_suffix(".partial")
        partial.write_text(json.dumps({k: v for k, v in vars(self).items() if k != "systems"}))
        partial.replace(path)

    def plan(self, names: list[str], request: Any) -> None:
        """Continues the same request if it was stopped, and else forgets what `names` gave."""
        if self.pending and request == self.request:
            self.pending = [name for name in self.pending if name in names]
            return
        self.request, self.pending = request, list(names)
        for name in names:
            self.jobs.pop(name, None)
            self.runs.pop(name, None)

    def record(self, name: str, figures: dict[str, Any], run: str) -> None:
        self.jobs[name], self.runs[name] = figures, run
        self.pending.remove(name)

    @property
    def timed_runs(self) -> list[str]:
        """Accuracies do not depend on the moment, so they do not count."""
        return sorted({run for job, run in self.runs.items() if not job.startswith("accuracy/")})

    @property
    def families(self) -> list[str]:
        return list(dict.fromkeys(system.family for system in self.systems))

    def speed(self, system: System) -> dict[str, Any]:
        return self.jobs[f"speed/{system.name}"]

    def timed(self, family: str, precision: str | None = None) -> list[System]:
        """The set-ups that have been timed, fastest first."""
        found = [
            system
            for system in self.systems
            if system.family == family
            and precision in (None, system.precision)
            and f"speed/{system.name}" in self.jobs
        ]
        return sorted(found, key=lambda system: -self.speed(system)["rate"])

    def headline(self, family: str) -> System | None:
        """Our model as `zoo.load` gives it, or a peer at its fastest."""
        return next((s for s in self.timed(family) if s.default or s.backend != "natcat"), None)

    def accuracy(self, system: System, count: int) -> float | None:
        """This very set-up's CatEval-10, on `count` texts a task."""
        return self.jobs.get(f"accuracy/{system.name}", {}).get(str(count))

    def nearest_accuracy(self, system: System, count: int) -> tuple[float, System] | None:
        """The set-up's own accuracy, or else a sibling's, and whose it is."""
        siblings = sorted(
            (other for other in self.systems if other.family == system.family),
            key=lambda other: (other != system, other.precision != system.precision),
        )
        scores = ((self.accuracy(other, count), other) for other in siblings)
        return next(((score, other) for score, other in scores if score is not None), None)
