"""`natcat reproduce pwsd-…`: the tables of the paper on word sense knowledge."""

from pathlib import Path
from typing import Any

import click

from natcat_tf.system.extras import require

DATASETS = ("20newsgroups", "r8", "r52", "agnews", "dbpedia")
COUNT = click.IntRange(1)


@click.command("pwsd-table3")
def table3() -> None:
    """Partial WSD against WordNet's first sense, on five test sets.

    The test sets and CSI are read from NATCAT_DATA, or else downloaded.
    """
    from natcat_tf import senses
    from natcat_tf.reproduction.pwsd import wsd

    senses.load_wordnet()  # If it is missing, say so before any download.
    click.echo(wsd.table3(senses.load_inventory("csi")))


@click.command("pwsd-table5")
@click.option(
    "--dataset",
    "datasets",
    type=click.Choice(DATASETS),
    multiple=True,
    help="Only this dataset; repeat it for more.",
)
@click.option("--splits", type=COUNT, default=10, show_default=True, help="Random 75:25 splits.")
@click.option("--rows", type=click.IntRange(20), help="How many to sample of each dataset.")
@click.option("--backbone", help="A BERT or RoBERTa on the Hugging Face Hub, or its folder.")
@click.option("--epochs", type=COUNT)
@click.option("--max-tokens", type=click.IntRange(3, 512))
@click.option("--feed-forward", type=click.IntRange(1, 8), help="Its width, in hidden sizes.")
@click.option("--batch-size", type=COUNT)
@click.option("--learning-rate", type=click.FloatRange(0, min_open=True))
@click.option("--lora-rank", type=click.IntRange(0), help="0 trains every weight.")
@click.option("--dropout", type=click.FloatRange(0, 1, max_open=True))
@click.option("--precision", type=click.Choice(["float32", "mixed_float16", "mixed_bfloat16"]))
@click.option(
    "--output",
    "-o",
    type=click.Path(file_okay=False, path_type=Path),
    default="runs/pwsd-table5",
    show_default=True,
    help="Where finished runs and checkpoints are kept.",
)
def table5(datasets: tuple[str, ...], splits: int, output: Path, **scale: Any) -> None:
    """Classifying with PWSD's senses, first senses and none, on five datasets.

    With no options it is the paper's protocol, which needs a GPU for days. Run the same command
    again to continue after a stop. It uses CSI, which is for non-commercial use only.
    """
    require("tensorboard", "training")

    from natcat_tf import senses

    senses.disambiguate("")  # If WordNet, spaCy or CSI is missing, say so before the long part.

    from natcat_tf.reproduction.pwsd import table5 as protocol

    chosen = [name for name in DATASETS if name in (datasets or DATASETS)]
    click.echo(protocol.table5(chosen, splits, protocol.Scale(**scale), output))


COMMANDS = [table3, table5]
