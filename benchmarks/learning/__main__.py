"""Measures the steps of learning on a suite in NATCAT_DATA, in int8, and prints the tables.

python -m benchmarks.learning everyday    # to report
python -m benchmarks.learning tuning      # to make choices on
python -m benchmarks.learning tuning --only skew
"""

import argparse
from pathlib import Path

from tabulate import tabulate

from benchmarks.learning import cost, results, steps
from benchmarks.learning.skew import skew
from benchmarks.learning.tasks import FAMILIES, QUICK_HELP, read_suite
from natcat_tf import zoo

USUAL = (steps.discover, steps.review, steps.calibrate, steps.audit)
MEASURES = {run.__name__: run for run in (*USUAL, steps.review_time, cost.ask, skew)}
PEERS = ("BERTopic", "SetFit")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("suite")
    parser.add_argument("--model", default="e5-natcat")
    parser.add_argument("--only", nargs="+", choices=[*MEASURES, "memory"])
    parser.add_argument("--tasks", nargs="+")
    parser.add_argument("--results", type=Path, default=results.RESULTS)
    parser.add_argument("--quick", action="store_true", help=QUICK_HELP)
    options = parser.parse_args()
    suite = options.suite + " (quick)" * options.quick

    model = zoo.load(options.model, precision="int8")
    system = f"{model.stored.name}/{model.stored.manifest.version}"
    for measure in options.only or [run.__name__ for run in USUAL]:
        if measure == "memory":
            found = cost.memory(options.model)
        else:
            tasks = read_suite(options.suite, options.tasks, options.quick)
            tasks = [task for task in tasks if task.family in FAMILIES or measure == "skew"]
            found = ((task.name, MEASURES[measure](model, task)) for task in tasks)
        for name, figures in found:
            results.record(options.results, (suite, system, measure, name), figures)
        for each in (system, *PEERS):
            if rows := results.by_task(options.results, suite, each, measure):
                print(f"\n{measure}: {each}\n{_table(rows)}", flush=True)


def _table(by_task: dict[str, results.Figures]) -> str:
    rows = [
        {"task": task} | {name: x for name, x in figures.items() if not isinstance(x, list)}
        for task, figures in by_task.items()
    ]
    names = {name: [row[name] for row in rows if name in row] for row in rows for name in row}
    means = {name: sum(own) / len(own) for name, own in names.items() if name != "task"}
    return tabulate([*rows, {"task": "mean"} | means], "keys", floatfmt=".3f")


if __name__ == "__main__":
    main()
