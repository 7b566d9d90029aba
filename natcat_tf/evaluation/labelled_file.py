"""A user's own labelled file as a task."""

from pathlib import Path
from typing import Any

from natcat_tf.evaluation.task import Labels, Task
from natcat_tf.tables.answers import read_answers


def file_task(
    path: str | Path,
    labels: Labels | None = None,
    *,
    column: str | None = None,
    target_column: str | None = None,
    separator: str | None = None,
    name: str | None = None,
    **table_options: Any,
) -> Task:
    """The rows of a table that have both a text and an answer.

    The task is multi-label if a row has several answers: in a JSON list, or split by `separator`.

    Args:
        labels: Names, or a mapping from the file's answers to the words to score.
            By default, the answers themselves.
        column: The column of texts; by default the obvious one.
        target_column: The column of answers; by default the obvious one.
        name: What reports call the task; by default the file's name.
        table_options: `encoding`, `sheet` and `header`, as for `tables.open_table`.
    """
    read = read_answers(
        path,
        labels,
        column=column,
        target_column=target_column,
        separator=separator,
        **table_options,
    )
    rows = [row for row, answer in enumerate(read.answers) if answer]
    if not rows:
        raise ValueError(f"Expected rows with a text and an answer in {path}. Received: none")
    return Task.from_answers(
        name or Path(path).name,
        [str(read.texts[row]) for row in rows],
        labels or read.labels,
        [read.answers[row] for row in rows],
        metric="lrap" if max(map(len, read.answers)) > 1 else "accuracy",
        available=len(read.texts),
    )
