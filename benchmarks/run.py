"""Times our models and their peers, and prints how they compare. Run it with `make bench`.

A stopped run continues when the same command is given again. Figures that a command does not
measure are kept from earlier runs, and the report says so.
"""

import datetime
import os
import platform
import re
import time
from pathlib import Path

import click

from benchmarks import tables
from benchmarks.gathering import gather
from benchmarks.jobs import Jobs
from benchmarks.places import ROOT, WORK
from benchmarks.report import rounded, write_report
from benchmarks.results import Results
from benchmarks.systems import all_systems


@click.command(help=__doc__)
@click.argument("only", nargs=-1)
@click.option("--list", "list_jobs", is_flag=True, help="Name the jobs that ONLY picks, and stop.")
@click.option("--fresh", is_flag=True, help="Forget all earlier timings.")
@click.option("--quick", is_flag=True, help="Try the harness: rough figures, kept out of docs/.")
@click.option("--cached-accuracy", is_flag=True, help="Leave out accuracies that are not cached.")
@click.option("--seconds", default=1.2, show_default=True, help="The length of a repeat.")
@click.option("--repeats", type=click.IntRange(1), default=3, show_default=True)
def main(
    only: tuple[str, ...],
    list_jobs: bool,
    fresh: bool,
    quick: bool,
    cached_accuracy: bool,
    seconds: float,
    repeats: int,
) -> None:
    if quick:
        seconds, repeats, cached_accuracy = 0.2, 1, True
    state, systems = WORK / ("quick.json" if quick else "results.json"), all_systems()
    results = Results(systems) if fresh else Results.open(state, systems)
    jobs = Jobs(results, seconds, repeats, compute_accuracy=not cached_accuracy).by_name()
    names = choose(list(jobs), only)
    if list_jobs:
        click.echo("\n".join(names))
        return

    gather()
    results.plan(names, [names, seconds, repeats])
    results.machine = describe_machine()
    run, start = datetime.datetime.now().strftime("%Y-%m-%d %H:%M:%S"), time.monotonic()
    for number, name in enumerate(pending := list(results.pending), 1):
        click.echo(f"[{number}/{len(pending)}, {time.monotonic() - start:.0f} s] {name}", err=True)
        try:
            results.record(name, jobs[name](), run)
            click.echo(f"    {rounded(results.jobs[name])}", err=True)
        except RuntimeError as error:  # The other jobs are still worth doing.
            click.echo(error, err=True)
        results.save(state)

    folder = WORK / "quick" if quick else ROOT / "docs"
    if results.timed_runs:
        write_report(results, folder)
        click.echo(f"{tables.targets(results)}\n\n{tables.provenance(results)}")
        click.echo(f"It took {time.monotonic() - start:.0f} s. See {folder / 'benchmark.md'}.")
    if results.pending:
        raise click.ClickException(
            f"These failed; run again to retry: {', '.join(results.pending)}"
        )


def choose(names: list[str], only: tuple[str, ...]) -> list[str]:
    """The jobs whose names hold one of `only`; all of them by default."""
    for part in only:
        if not any(part in name for name in names):
            raise click.UsageError(f"Expected part of a name that --list shows. Received: {part}")
    return [name for name in names if not only or any(part in name for part in only)]


def describe_machine() -> str:
    info = Path("/proc/cpuinfo")
    named = re.findall(r"model name\s*: (.+)", info.read_text()) if info.exists() else []
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return f"It ran on {cores} cores of {named[0] if named else platform.machine()}."


if __name__ == "__main__":
    main()
