"""`natcat reproduce natcat-…`: the NatCat paper's tables."""

import importlib
from pathlib import Path
from typing import Any

import click

from natcat_tf.system.extras import require


def _command(
    name: str, where: str, experiment: str, text: str, *own: click.Parameter
) -> click.Command:
    """`where` is the function in `natcat_tf.reproduction` that makes the table, and
    `experiment` is its table in a scale file.
    """
    trains = experiment != "models"

    def run(
        scale: str, dumps: bool, seeds: tuple[int, ...] = (), runs: Path = Path(), **options: Any
    ) -> None:
        for module in ("jinja2", "tensorboard") if trains else ("jinja2",):
            require(module, "training" if trains else "evaluation")

        from msgspec.structs import replace

        from natcat_tf.reproduction.runs import Runs
        from natcat_tf.reproduction.scale import read_scale

        read = read_scale(scale, experiment)
        seeds = tuple(dict.fromkeys(seeds or read.seeds))
        read = replace(read, seeds=seeds, dumps=dumps or read.dumps)
        module, function = where.split(".")
        table = getattr(importlib.import_module(f"natcat_tf.reproduction.{module}"), function)
        click.echo(table(Runs(runs, read) if trains else read, **options))

    return click.Command(
        f"natcat-{name}", callback=run, help=text, params=[*own, *_SHARED, *_TRAINING * trains]
    )


_SHARED = [
    click.Option(["--task", "tasks"], multiple=True, help="Only this task; repeat it for more."),
    click.Option(
        ["--scale"],
        default="small",
        show_default=True,
        help="`small` takes minutes on a CPU, and `paper` takes GPU days. Or a file of your own.",
    ),
    click.Option(
        ["--dumps"],
        is_flag=True,
        help="Take Wikipedia and Stack Exchange from your dumps, not from the released NatCat.",
    ),
]
_TRAINING = [
    click.Option(
        ["--seed", "seeds"],
        type=click.IntRange(0, 2**18 - 1),
        multiple=True,
        help="In place of the scale's; repeat it for more.",
    ),
    click.Option(
        ["--runs"],
        type=click.Path(file_okay=False, path_type=Path),
        default="runs",
        show_default=True,
        help="Where models are kept. The same command continues a stopped run.",
    ),
]
_MODELS = click.Argument(["handles"], metavar="[MODEL]...", nargs=-1)

COMMANDS = [
    _command("table4", "zero_shot.table4", "models", "Models, ESA and an ensemble.", _MODELS),
    _command("supervised", "supervised.supervised", "supervised", "Table 4's supervised row."),
    _command(
        "table5",
        "half_seen.table5",
        "half-seen",
        "Half-seen and fully unseen labels.",
        click.Option(
            ["--half", "versions"],
            type=click.Choice(["v0", "v1"]),
            multiple=True,
            help="Only this split of the labels.",
        ),
        click.Option(["--train/--no-train"], default=True, help="Or only the fully unseen rows."),
    ),
    _command("table6", "grid.table6", "grid", "Each of NatCat's sources."),
    _command(
        "table7",
        "language_models.table7",
        "gpt2",
        "GPT-2 in both forms.",
        click.Option(["--train/--no-train"], default=True, help="Or leave out fine-tuning."),
    ),
    _command("table8", "grid.table8", "grid", "Weighted F1 on the multi-label tasks."),
    _command("table9", "grid.table9", "grid", "Each source at two sizes."),
    _command("table10", "grid.table10", "grid", "How much seeds differ."),
    _command(
        "seeds",
        "grid.table10",
        "seeds",
        "Median, deviation and ensemble for any recipes.",
        click.Argument(["names"], metavar="RECIPE...", nargs=-1, required=True),
    ),
    _command("confusions", "zero_shot.confusions", "models", "The commonest mistakes.", _MODELS),
    _command("layouts", "layouts.layouts", "grid", "Pair against one pass, in accuracy and cost."),
]
