"""`natcat review`."""

from pathlib import Path
from typing import Any

import click

from natcat_tf.cli import options, pile_file
from natcat_tf.cli.table_job import short
from natcat_tf.tables.review_sheet import AT_RANDOM, NONE_FITS, write_review_sheet


@click.command("review")
@click.option(
    "--rows", "-n", default=30, show_default=True, type=click.IntRange(1), help="How many."
)
@click.option("--random", is_flag=True, help="Draw a random sample, for `adapt --accuracy`.")
@pile_file.sheet_options
@options.classifier
@pile_file.pile_options
def command(
    file: str,
    rows: int,
    random: bool,
    output: Path | None,
    overwrite: bool,
    label: tuple[str, ...],
    labels_file: Path | None,
    model: str,
    precision: Any,
    multi_label: bool | None,
    min_score: float | None,
    threshold: float | None,
    cache: bool,
    **how: Any,
) -> None:
    """Write a sheet of the rows whose answers would teach most, for `natcat adapt` to read back.

    \b
    natcat review tickets.csv --model teams -o review.xlsx
    natcat review tickets.csv --model teams --random -n 300 -o sample.xlsx
    """
    labels = options.read_labels(label, labels_file)
    options.require_labels(model, labels)
    target = pile_file.free_destination(file, output, overwrite)
    pile = pile_file.read_pile(file, **how)
    classifier = options.load_classifier(
        model, labels, multi_label, threshold, precision, min_score=min_score
    )
    encoded = classifier.encode(pile.texts, cache=cache)
    if not (picked := classifier.review(encoded, rows, random=random)):
        raise ValueError(f"Expected rows of {pile.name} that it was not taught. Received none.")
    texts = [pile.texts[row] for row in picked]
    guesses = classifier.with_options(min_score=None).classify(
        classifier.encode(texts, cache=cache)
    )
    cells: dict[str, list[Any]] = {
        "row": [pile.numbers[row] for row in picked],
        "text": texts,
        "guess": [pile_file.as_answer(guess.labels) for guess in guesses],
        "score": [short(guess.score) for guess in guesses],
    }
    write_review_sheet(target, cells, AT_RANDOM if random else "to teach", classifier.labels)
    then = "natcat adapt --accuracy" if random else "natcat adapt"
    click.echo(
        f"Picked {len(picked):,} of {len(pile.texts):,} rows. Fill in the column 'answer', with "
        f"{NONE_FITS} where no label fits, and give the sheet to `{then}`.",
        err=True,
    )
