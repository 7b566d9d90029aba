"""`natcat train`."""

from pathlib import Path

import click

from natcat_tf.cli import options
from natcat_tf.tables.formats import SUFFIXES, suffix


@click.command("train")
@click.argument("recipe", metavar="RECIPE | TABLE")
@click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    help="The model's folder. Checkpoints go beside it.  [default: runs/<name>-seed<seed>]",
)
@click.option("--seed", type=click.IntRange(0, 2**18 - 1), help="In place of the recipe's.")
@options.column
@click.option(
    "--target-column", "--label-column", help="A table's column of labels, where it is not obvious."
)
def command(
    recipe: str,
    output: Path | None,
    seed: int | None,
    column: str | None,
    target_column: str | None,
) -> None:
    """Train a model from a recipe file, a built-in recipe or a zoo model's recipe.

    Given a table of texts and labels instead, it trains a classifier for those labels.
    Run the same command again to continue a run that was stopped.

    \b
    natcat train tickets.csv -o tickets
    natcat train my-recipe.toml -o my-model
    natcat train paper-roberta-all --seed 11
    """
    from msgspec.structs import replace

    from natcat_tf.system.extras import require
    from natcat_tf.training.recipe import read_recipe

    for module in ("jinja2", "tensorboard"):
        require(module, "training")

    if SUFFIXES.get(suffix(recipe), "txt") != "txt":
        from natcat_tf.training.table_recipe import table_recipe

        read = table_recipe(Path(recipe), column, target_column)
    elif column or target_column:
        raise click.UsageError("A recipe names its own columns; these options go with a table.")
    else:
        read = read_recipe(recipe)
    if seed is not None:
        read = replace(read, training=replace(read.training, seed=seed))
    output = output or Path("runs") / f"{read.name}-seed{read.training.seed}"

    from natcat_tf.training.run import train

    train(read, output)
    click.echo(output)
