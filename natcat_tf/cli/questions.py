"""`--questions`: one classifier's columns for each question."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import click

from natcat_tf.cli import options
from natcat_tf.cli.table_job import Annotator
from natcat_tf.tables.question_file import read_question_file

if TYPE_CHECKING:
    from natcat_tf.classifiers.fixed_classifier import FixedClassifier
    from natcat_tf.classifiers.questionnaire import Questionnaire

SHARED_COLUMNS = ("truncated",)

option = click.option(
    "--questions",
    "questions_file",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Several questions for each text: each one's name with its labels indented under it, or "
    "`name: a statement` for yes or no; or JSON of them.",
)


def read(file: Path | None, labels: object) -> dict[str, Any] | None:
    if file and labels:
        raise click.UsageError("--questions holds the labels, so give no others.")
    return read_question_file(file) if file else None


def fix(loaded: Any, labels: Any, questions: dict[str, Any] | None, **chosen: Any) -> Any:
    """`options.fix`, or a `Questionnaire` if questions are given or the model has its own."""
    if not questions and not options.has_questions(loaded):
        return options.fix(loaded, labels, **chosen)
    chosen = {name: value for name, value in chosen.items() if value is not None}
    if hasattr(loaded, "with_questions"):
        return loaded.with_questions(questions, **chosen)
    if given := questions or labels:
        raise ValueError(
            f"Expected no labels or questions, because the model has its own: {loaded!r}. "
            f"Received: {list(given)!r:.200}"
        )
    return loaded.with_options(**chosen)


def annotator(
    questionnaire: Questionnaire, annotator_of: Callable[[FixedClassifier], Annotator]
) -> Annotator:
    parts = {name: annotator_of(each) for name, each in questionnaire.questions.items()}
    sources: dict[str, tuple[str, int]] = {}
    columns: dict[str, type] = {}
    for question, part in parts.items():
        for place, (name, kind) in enumerate(part.columns.items()):
            if name not in SHARED_COLUMNS and (name := f"{question}_{name}") in columns:
                raise ValueError(f"Expected questions whose columns differ. Received two: {name!r}")
            columns.pop(name, None)  # A shared column stands with the last question.
            sources[name], columns[name] = (question, place), kind

    def answer(texts: list[str | None]) -> list[list[Any]]:
        next(iter(questionnaire.questions.values())).engine.forget()
        encoded: Any = questionnaire.encode_wholes(cast(Any, texts), cache="read")
        cells = {question: part.answer(encoded) for question, part in parts.items()}
        places = [sources[name] for name in columns]
        return [[cells[q][row][place] for q, place in places] for row in range(len(texts))]

    labels = {question: part.labels for question, part in parts.items()}
    key = [part.key for part in parts.values()]
    english_only = all(part.english_only for part in parts.values())
    return Annotator(key, columns, answer, questions=labels, english_only=english_only)
