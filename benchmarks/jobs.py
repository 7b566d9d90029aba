"""The measurements of a run, by name. Each starts its own processes, and gives some figures."""

import functools
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from benchmarks import accuracy
from benchmarks.checkpoints import E5_BASE, snapshot
from benchmarks.places import converted_folder, export_folder
from benchmarks.remote import Remote, python, run_module, run_process
from benchmarks.results import Results
from benchmarks.systems import SAVED_MODEL, STOCK, System
from benchmarks.timing import seconds
from benchmarks.workload import BASE, VARIED, Cell, read_workload

type Figures = dict[str, Any]

MAX_CELL_SECONDS = 60
FILE_ROWS = 128
DATASETS = ("cateval/agnews", "natcat/reddit")


@dataclass
class Jobs:
    """`seconds` is the length of one repeat on DBpedia with 14 labels. Other cells get half."""

    results: Results
    seconds: float
    repeats: int
    compute_accuracy: bool

    def by_name(self) -> dict[str, Callable[[], Figures]]:
        systems, bind = self.results.systems, functools.partial
        varied = [name for name in self.results.families if name not in (SAVED_MODEL, STOCK)]
        return {
            **{f"accuracy/{s.name}": bind(self.accuracy, s) for s in systems if s.scored},
            "peak": bind(run_module, "peers.peak"),
            **{f"speed/{system.name}": bind(self.speed, system) for system in systems},
            **{f"varied/{family}": bind(self.varied, family) for family in varied},
            "command/natcat": self.our_command,
            "command/sentence-transformers": self.their_command,
            "lora/natcat": bind(run_module, "ours.lora_step", str(self.repeats)),
            "lora/peft": bind(run_module, "peers.lora_step", str(self.repeats)),
            **{f"dataset/{name}": bind(run_module, "ours.building", name) for name in DATASETS},
        }

    def accuracy(self, system: System) -> Figures:
        return accuracy.accuracies(system, compute=self.compute_accuracy)

    def speed(self, system: System) -> Figures:
        if _may_be_cold(system):
            with Remote(system) as remote:
                remote.call("fingerprint")
        with Remote(system) as remote:
            first = seconds(lambda: remote.call("answer_once"))
            figures = remote.call("time_base", seconds=self.seconds, repeats=self.repeats)
        return figures | {"first_answer": first}

    def varied(self, family: str) -> Figures:
        system = self.results.headline(family)
        if system is None:
            raise RuntimeError(f"Expected speed/{family} to be measured first.")
        base = self.results.speed(system)
        cells = [c for c in VARIED if text_seconds(system, c, base["rate"]) < MAX_CELL_SECONDS]
        # A claim rests on two of these cells being within a tenth of each other.
        repeats = self.repeats + 2 * (system.reads == "apart" and not system.is_peer)
        with Remote(system) as remote:
            figures = remote.call(
                "time_cells",
                cells=[(cell.texts, cell.labels) for cell in cells],
                batch_size=base["batch_size"],
                seconds=self.seconds / 2,
                repeats=repeats,
            )
        return figures | {"system": system.name}

    def our_command(self) -> Figures:
        texts, labels = _base_cell()
        command = [str(Path(sys.executable).with_name("natcat")), "classify", "--model=e5-natcat"]
        command += [f"--label={label}" for label in labels]
        one_text = self._later_runs([*command, "--text", texts[0]])
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "texts.txt"
            file.write_text("\n".join(texts[:FILE_ROWS]), encoding="utf-8")
            whole = self._median([*command, str(file)])
        worth = read_workload().texts[BASE.texts].worth(FILE_ROWS)
        return {"seconds": one_text, "file_rows": FILE_ROWS, "file_rate": worth / whole}

    def their_command(self) -> Figures:
        texts, labels = _base_cell()
        script = [python(peer=True), "-m", "benchmarks.peers.one_text", str(snapshot(E5_BASE))]
        return {"seconds": self._later_runs([*script, texts[0], *labels])}

    def _later_runs(self, command: list[str]) -> float:
        run_process(command)
        return self._median(command)

    def _median(self, command: list[str]) -> float:
        return statistics.median(seconds(lambda: run_process(command)) for _ in range(self.repeats))


def text_seconds(system: System, cell: Cell, base_rate: float) -> float:
    """Roughly what one text of `cell` will take, as far as its labels decide."""
    # One pass spends about 0.3 of the base cell on its labels.
    growth = cell.labels / BASE.labels
    labels_share = {"apart": 0.0, "one_pass": 0.3, "pair": 1.0}[system.reads]
    return (1 - labels_share + labels_share * growth) / base_rate


def _may_be_cold(system: System) -> bool:
    """Whether a start could have to convert or export first, which is not to be timed."""
    if system.family == SAVED_MODEL:
        return not (export_folder(system) / "1").exists()
    if system.backend in ("onnx", "openvino"):
        return not converted_folder(system).exists()
    if system.backend == "natcat":
        return True
    snapshot(system.model)
    return False


def _base_cell() -> tuple[list[str], list[str]]:
    workload = read_workload()
    return workload.texts[BASE.texts].strings, workload.labels[BASE.labels]
