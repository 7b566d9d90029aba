"""`natcat discover`."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from natcat_tf.cli import options, pile_file
from natcat_tf.tables.label_file import label_lines

if TYPE_CHECKING:
    from natcat_tf.classifiers.topic import Topic

EXAMPLE_CHARACTERS = 70


@click.command("discover")
@click.option("--n-labels", "-n", type=click.IntRange(1), help="How many.  [default: it chooses]")
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="A .txt file for --labels-file, with any labels that you gave and the new ones.",
)
@click.option("--overwrite", is_flag=True, help="Replace the output file if it exists.")
@options.label
@options.labels_file
@options.model
@options.precision
@pile_file.pile_options
def command(
    file: str,
    n_labels: int | None,
    output: Path | None,
    overwrite: bool,
    label: tuple[str, ...],
    labels_file: Path | None,
    model: str,
    precision: Any,
    cache: bool,
    **how: Any,
) -> None:
    """Propose labels for a file of texts. Given labels, it looks only at what fits none.

    \b
    natcat discover tickets.csv -o labels.txt
    natcat discover tickets.csv --model teams
    """
    if output and output.suffix.lower() != ".txt":
        raise ValueError(f"Expected an output name that ends in .txt. Received: {output}")
    labels = options.read_labels(label, labels_file)
    target = pile_file.free_destination(file, output, overwrite, "txt")
    pile = pile_file.read_pile(file, **how)

    from natcat_tf.classifiers.discovering import discover

    loaded = options.load_model(model, precision)
    labelled = options.fix(loaded, labels) if labels or hasattr(loaded, "labels") else None
    topics = discover(loaded.stored, loaded.engine, pile.texts, n_labels, labelled, cache=cache)
    click.echo(_table(topics, pile.texts) if topics else "Every text fits one of the labels.")
    if output:
        old = labelled.settings.labels if labelled else {}
        ancestors = labelled.settings.ancestors if labelled else {}
        new = {topic.label: topic.label for topic in topics if topic.label not in old}
        with target.binary_file() as written:
            written.write(label_lines(old | new, ancestors).encode())
        click.echo(f"Wrote {output}. Edit it as you like, and give it to --labels-file.", err=True)


def _table(topics: list[Topic], texts: list[str]) -> str:
    width = max(len("Label"), *(len(topic.label) for topic in topics))
    lines = [f"Share     Rows  {'Label':{width}}  Most typical text"]
    for topic in topics:
        # A terminal would obey control characters.
        text = " ".join(re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", texts[topic.rows[0]][:1_000]).split())
        example = text[:EXAMPLE_CHARACTERS] + "…" * (len(text) > EXAMPLE_CHARACTERS)
        lines.append(f"{topic.share:5.0%}  {len(topic.rows):7,}  {topic.label:{width}}  {example}")
    return "\n".join(lines)
