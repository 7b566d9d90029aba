"""Writes the results as JSON, Markdown tables and a plot."""

import json
from pathlib import Path
from typing import Any

from benchmarks import tables
from benchmarks.accuracy import SMALL_SAMPLE
from benchmarks.remote import run_module
from benchmarks.results import Results


def write_report(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "benchmark.md").write_text(tables.markdown(results), encoding="utf-8")
    jobs = ",\n".join(
        f"  {json.dumps(name)}: {json.dumps(rounded(figures))}"
        for name, figures in sorted(results.jobs.items())
    )
    opening = json.dumps({"machine": results.machine, "runs": results.timed_runs})[:-1]
    (folder / "benchmark.json").write_text(f'{opening}, "jobs": {{\n{jobs}\n}}}}\n')
    if points := plot_points(results):
        run_module("peers.plot", json.dumps(points), str(folder / "benchmark.svg"))


def plot_points(results: Results) -> list[tuple[str, float, float, bool]]:
    points = []
    for system in filter(None, map(results.headline, results.families)):
        if found := results.nearest_accuracy(system, SMALL_SAMPLE):
            rate = results.speed(system)["rate"]
            points.append((tables.title(system.family), rate, 100 * found[0], system.is_peer))
    return points


def rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: rounded(item) for key, item in value.items()}
    return float(f"{value:.4g}") if isinstance(value, float) else value
