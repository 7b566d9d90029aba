"""`natcat train`."""

from pathlib import Path

import click


@click.command("train")
@click.argument("recipe")
@click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    help="The model's folder. Checkpoints go beside it.  [default: runs/<name>-seed<seed>]",
)
@click.option("--seed", type=click.IntRange(0, 2**18 - 1), help="In place of the recipe's.")
def command(recipe: str, output: Path | None, seed: int | None) -> None:
    """Train a model from a recipe file, a built-in recipe or a zoo model's recipe.

    Run the same command again to continue a run that was stopped.

    \b
    natcat train my-recipe.toml -o my-model
    natcat train paper-roberta-all --seed 11
    """
    from msgspec.structs import replace

    from natcat_tf.extras import require
    from natcat_tf.training.recipe import read_recipe

    read = read_recipe(recipe)
    if seed is not None:
        read = replace(read, training=replace(read.training, seed=seed))
    output = output or Path("runs") / f"{read.name}-seed{read.training.seed}"

    for module in ("sklearn", "jinja2", "tensorboard"):
        require(module, "training")

    from natcat_tf.training.run import train

    train(read, output)
    click.echo(output)
