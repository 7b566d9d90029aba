"""A user's own labelled file as a task."""

import os
from pathlib import Path

from natcat_tf.evaluation.task import Labels, Task


def file_task(
    path: str | os.PathLike[str],
    labels: Labels | None = None,
    *,
    column: str | None = None,
    target_column: str | None = None,
    separator: str | None = None,
    name: str | None = None,
) -> Task:
    """The rows of a table that have both a text and an answer.

    Args:
        labels: Names, or a mapping from the file's answers to the words to score.
            By default, the answers themselves.
        column: The column of texts; by default the obvious one.
        target_column: The column of answers; by default the obvious one.
        separator: What stands between several answers in a cell. It makes the task multi-label.
        name: What reports call the task; by default the file's name.
    """
    from natcat_tf.tables import read_columns

    texts, answers, rows = [], [], 0
    for row in read_columns(Path(path), {"text": column, "label": target_column}):
        rows += 1
        text, cell = row["text"] or "", row["label"] or ""
        parts = cell.split(separator) if separator else [cell]
        answer = [part.strip() for part in parts if part.strip()]
        if text.strip() and answer:
            texts.append(text)
            answers.append(answer)
    if not texts:
        raise ValueError(f"Expected rows with a text and an answer in {path}. Received: none")
    return Task.from_answers(
        name or Path(path).name,
        texts,
        labels or sorted(set().union(*answers)),
        answers,
        metric="lrap" if separator else "accuracy",
        available=rows,
    )
