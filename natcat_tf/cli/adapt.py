"""`natcat adapt`."""

import contextlib
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from natcat_tf.cli import options, pile_file
from natcat_tf.cli.answered import Answered, load_answered
from natcat_tf.cli.pile_file import PileFile
from natcat_tf.storage.saving import check_replaceable
from natcat_tf.tables.review_sheet import AT_RANDOM

if TYPE_CHECKING:
    from natcat_tf.learning.validation import Gain


@click.command("adapt")
@click.option(
    "--output",
    "-o",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder to save the adapted classifier in.",
)
@click.option("--overwrite", is_flag=True, help="Replace a model that is saved there.")
@options.classifier
@pile_file.answer_options
@click.option(
    "--accuracy",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    help="Learn nothing from the answers, which must be a random sample, but set --min-score so "
    "that the rows that keep a label are this accurate.",
)
@click.option(
    "--teacher",
    metavar="MODEL",
    help="A slower, more accurate model, which answers a few hundred rows for this one to learn.",
)
@pile_file.pile_options
def command(
    output: Path,
    overwrite: bool,
    separator: str | None,
    accuracy: float | None,
    teacher: str | None,
    cache: bool,
    **rest: Any,
) -> None:
    """Refine a classifier on your own texts, and on any answers that you have.

    A saved classifier goes on from where it stands. A sheet from `natcat review` needs no options.

    \b
    natcat adapt tickets.csv -l billing -l bug -o teams
    natcat adapt tickets.csv --target-column team -o teams
    natcat adapt tickets.csv -l billing -l bug -m mini-natcat --teacher e5-natcat -o teams
    natcat adapt review.xlsx --model teams -o teams --overwrite
    natcat adapt sample.xlsx --model teams --accuracy 0.95 -o sure-teams
    """
    if accuracy and rest["min_score"] is not None:
        raise click.UsageError("--accuracy sets --min-score, so give only one of them.")
    if accuracy and teacher is not None:
        raise click.UsageError("--accuracy learns nothing, so it takes no --teacher.")
    check_replaceable(output)
    if output.is_dir() and any(output.iterdir()) and not overwrite:
        raise FileExistsError(f"Expected a new folder, or --overwrite. Received: {output}")
    chosen = {name: rest.pop(name) for name in options.CLASSIFIER_OPTIONS}
    pile = pile_file.read_pile(**rest)
    if accuracy:
        _check_is_sample(pile)
        _calibrate(pile, load_answered(pile, separator, **chosen), accuracy, output)
    else:
        start = load_answered(pile, separator, **chosen)
        loaded = None if teacher is None else options.load_model(teacher)
        _adapt(pile, start, output, cache, loaded)


def _adapt(pile: PileFile, start: Answered, output: Path, cache: bool, teacher: Any) -> None:
    from natcat_tf.classifiers.learning_steps import Adapting

    with _showing_the_teachers_log():
        adapting = Adapting(
            start.classifier, pile.texts, start.labels, start.answers, cache=cache, teacher=teacher
        )
    (adapted := adapting.result()).save(output)
    if adapted is start.classifier:
        click.echo(f"Found nothing new to learn, and saved it as it was in {output}.")
        return
    click.echo(f"Adapted to {adapting.texts:,} texts and saved in {output}.")
    if adapting.teacher:
        click.echo(f"The teacher answered {adapting.teacher.answered:,} of them.")
    if gain := adapting.cross_validate():
        click.echo(_describe(gain))
        if pile.picked - {AT_RANDOM}:
            click.echo("These rows were picked for being hard, so expect better on the rest.")


@contextlib.contextmanager
def _showing_the_teachers_log() -> Iterator[None]:
    """It holds the estimate of the time."""
    logger = logging.getLogger("natcat_tf.classifiers.teacher")
    logger.setLevel(logging.INFO)
    logger.addHandler(handler := logging.StreamHandler())
    try:
        yield
    finally:
        logger.removeHandler(handler)


def _describe(gain: Gain) -> str:
    low, high = (f"{100 * end:+.0f}" for end in gain.interval)
    return (
        f"Accuracy on {gain.texts:,} newly answered texts, each held out in turn: "
        f"{gain.before:.1%} before, {gain.after:.1%} after.\n"
        f"The change is between {low} and {high} points, with 95% confidence."
    )


def _check_is_sample(pile: PileFile) -> None:
    if pile.cells is None:
        raise ValueError(
            "Expected answers for --accuracy: a sheet from `natcat review --random`, or "
            "--target-column. Received neither."
        )
    if picked := pile.picked - {AT_RANDOM}:
        raise ValueError(
            "Expected a random sample for --accuracy, as `natcat review --random` draws. "
            f"Received rows that were picked {min(picked)!r}."
        )


def _calibrate(pile: PileFile, start: Answered, accuracy: float, output: Path) -> None:
    if new := set(start.labels or ()) - set(start.classifier.labels):
        raise ValueError(f"Expected no new labels with --accuracy. Received: {sorted(new)}")
    sure = start.classifier.calibrate(pile.texts, start.answers, accuracy=accuracy)
    sure.save(output)
    shown = sure.guarantee
    assert shown
    click.echo(
        f"Set min_score to {sure.min_score:.4f} and saved in {output}.\n"
        f"{shown.kept:.0%} of the {shown.answers:,} answered rows keep a label. With "
        f"{shown.confidence:.0%} confidence, {100 * accuracy:g}% or more of such rows are right."
    )
    if shown.taught:
        click.echo(f"Left out {shown.taught:,} rows that it was taught.")
