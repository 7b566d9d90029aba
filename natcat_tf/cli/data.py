"""`natcat data`: list, build and describe the datasets."""

import itertools
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from tfds_builders.file_builder import FileBuilder

source_option = click.option(
    "--from",
    "source",
    type=click.Path(exists=True, file_okay=False, path_type=Path),
    help="A folder of data files, to use instead of downloading. Default: NATCAT_DATA.",
)
names_argument = click.argument("names", nargs=-1, required=True)


@click.group("data")
def command() -> None:
    """List, build and describe the datasets."""


@command.command("list")
@source_option
def list_datasets(source: Path | None) -> None:
    """Show every dataset, and the splits that are prepared."""
    import tfds_builders

    rows = []
    for name in tfds_builders.names():
        dataset = tfds_builders.builder(name, source)
        files = "download" if dataset.downloads_itself else "manual"
        rows.append([name, files, _splits(dataset) if dataset.is_prepared() else "no"])
    _print_table(["dataset", "files", "prepared"], rows)


@command.command()
@names_argument
@source_option
def prepare(names: tuple[str, ...], source: Path | None) -> None:
    """Build the datasets NAMES, such as cateval/agnews."""
    import tfds_builders

    for name in names:  # So that a misspelt name does not wait for the builds before it.
        tfds_builders.builder(name, source)
    for name in names:
        dataset = tfds_builders.prepare(name, source)
        click.echo(f"{name}:{dataset.version}  {_splits(dataset)}")


@command.command()
@names_argument
@source_option
def stats(names: tuple[str, ...], source: Path | None) -> None:
    """Print the statistics of the paper's Tables 2 and 3 for the datasets NAMES."""
    import tfds_builders
    from tfds_builders import statistics

    results = []
    for dataset, name in [(tfds_builders.builder(name, source), name) for name in names]:
        if not dataset.is_prepared():
            dataset = tfds_builders.prepare(name, source)
        official = statistics.described_split(dataset) not in dataset.unofficial_splits
        figures = {
            column: f"{value:,}" if isinstance(value, int) else f"{value:.1f}"
            for column, value in statistics.statistics(dataset).items()
        }
        results.append({"dataset": name, **figures, "official": "yes" if official else "no"})
    for number, (columns, rows) in enumerate(itertools.groupby(results, key=list)):
        if number:
            click.echo()
        _print_table(columns, [list(row.values()) for row in rows])


def _splits(dataset: FileBuilder) -> str:
    return "; ".join(
        f"{name} {split.num_examples:,}" + (" (unofficial)" * (name in dataset.unofficial_splits))
        for name, split in dataset.info.splits.items()
    )


def _print_table(columns: list[str], rows: list[list[str]]) -> None:
    import tabulate

    click.echo(tabulate.tabulate(rows, columns, disable_numparse=True))
