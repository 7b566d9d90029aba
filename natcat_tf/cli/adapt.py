"""`natcat adapt`."""

from collections import Counter
from pathlib import Path
from typing import Any

import click

from natcat_tf import tables
from natcat_tf.cli import options
from natcat_tf.cli.summary import count_table
from natcat_tf.storage.saving import check_replaceable
from natcat_tf.tables.answers import read_answers


@click.command("adapt")
@click.argument("file")
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to save the adapted classifier in.",
)
@click.option("--overwrite", is_flag=True, help="Replace a model that is saved there.")
@options.classifier
@options.columns
@click.option(
    "--target-column", "--label-column", help="The column of known answers; blank where unknown."
)
@click.option("--separator", help="What stands between several answers in a cell, such as ';'.")
@options.reading
def command(
    file: str,
    output: Path,
    overwrite: bool,
    label: tuple[str, ...],
    labels_file: Path | None,
    model: str,
    precision: Any,
    multi_label: bool | None,
    threshold: float | None,
    column: tuple[str, ...],
    target_column: str | None,
    separator: str | None,
    **how: Any,
) -> None:
    """Refine a classifier on your own texts, and on any answers that you have.

    \b
    natcat adapt tickets.csv -l billing -l bug -o tickets
    natcat adapt tickets.csv --target-column team -o tickets
    natcat classify new.csv --model tickets
    """
    check_replaceable(output)
    if output.is_dir() and any(output.iterdir()) and not overwrite:
        raise FileExistsError(f"Expected a new folder, or --overwrite. Received: {output}")
    labels, targets = options.read_labels(label, labels_file), None
    if target_column:
        texts, answers, names = read_answers(
            file, labels, column=column, target_column=target_column, separator=separator, **how
        )
        labels = labels or {name: name for name in names}
        multi_label = any(len(each) > 1 for each in answers) if multi_label is None else multi_label
        targets = _targets(answers, multi_label, target_column)
        click.echo(_found(names, texts, answers), err=True)
    else:
        options.require_labels(model, labels)
        texts = [row["text"] for row in tables.read_columns(file, {"text": column}, **how)]

    from natcat_tf.classifiers.learning_steps import Adapting
    from natcat_tf.learning.validation import FOLDS

    classifier = options.load_classifier(model, labels, multi_label, threshold, precision)
    encoded = Adapting(classifier, texts, classifier.labels, targets)
    encoded.result().save(output)
    click.echo(f"Adapted to {encoded.texts:,} texts and saved in {output}.")
    if gain := encoded.cross_validate():
        click.echo(
            f"Accuracy on {gain.texts:,} answered texts, cross-validated in {FOLDS} folds: "
            f"{gain.before:.1%} before, {gain.after:.1%} after."
        )


def _found(labels: list[str], texts: list[str | None], answers: list[set[str]]) -> str:
    counts = Counter(dict.fromkeys(labels, 0))
    counts.update(label for answer in answers for label in answer)
    listed = counts.most_common()
    if unanswered := sum(map(bool, texts)) - sum(map(bool, answers)):
        listed.append(("(unanswered)", unanswered))
    return count_table(f"{len(counts):,} labels, with their answers:", listed)


def _targets(answers: list[set[str]], multi_label: bool, column: str) -> list[Any]:
    if not any(answers):
        raise ValueError(f"Expected some answers in the column {column!r}. Received none.")
    if multi_label:
        return [sorted(each) or None for each in answers]
    if several := next((each for each in answers if len(each) > 1), None):
        raise ValueError(
            f"Expected one answer a text, or --multi-label. Received: {sorted(several)}"
        )
    return [min(each, default=None) for each in answers]
