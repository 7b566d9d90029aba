"""`natcat audit`."""

from pathlib import Path
from typing import Any

import click

from natcat_tf.cli import options, pile_file
from natcat_tf.cli.answered import load_answered
from natcat_tf.cli.table_job import short
from natcat_tf.tables.review_sheet import write_review_sheet


@click.command("audit")
@pile_file.answer_options
@click.option("--rows", "-n", type=click.IntRange(1), help="Only the worst so many.")
@pile_file.sheet_options
@options.classifier
@pile_file.pile_options
def command(
    file: str,
    separator: str | None,
    rows: int | None,
    output: Path | None,
    overwrite: bool,
    cache: bool,
    **rest: Any,
) -> None:
    """List the rows whose answer is probably wrong, worst first.

    Write corrections in the sheet's column `answer`, and `natcat adapt` reads them back.

    \b
    natcat audit tickets.csv --target-column team -o doubts.xlsx
    """
    target = pile_file.free_destination(file, output, overwrite)
    chosen = {name: rest.pop(name) for name in options.CLASSIFIER_OPTIONS}
    pile = pile_file.read_pile(file, **rest)
    if pile.cells is None:
        raise ValueError(f"Expected --target-column, to name the answers in {pile.name}.")
    classifier, labels, answers = load_answered(pile, separator, **chosen)

    from natcat_tf.classifiers.learning_steps import suspects

    found = suspects(classifier, pile.texts, answers, labels, cache=cache)
    worst = found[:rows]
    cells: dict[str, list[Any]] = {
        "row": [pile.numbers[row] for row in worst],
        "text": [pile.texts[row] for row in worst],
        "given": [pile_file.as_answer(answers[row] or []) for row in worst],
        "guess": [pile_file.as_answer(suspect.labels) for suspect in worst],
        "doubt": [short(suspect.doubt) for suspect in worst],
    }
    named = (name for answer in answers for name in answer or ())
    write_review_sheet(target, cells, "as doubtful", [*dict.fromkeys([*classifier.labels, *named])])
    answered = len(answers) - answers.count(None)
    click.echo(f"The other answers contradict {len(found):,} of {answered:,}.", err=True)
