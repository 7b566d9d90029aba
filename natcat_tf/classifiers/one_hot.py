"""Targets that come as a table of zeros and ones."""

from collections.abc import Sequence
from typing import Any

import numpy as np


def named_targets(targets: Any, labels: Sequence[Any], *, multi_label: bool) -> Any:
    """One-hot rows [texts, labels] as the labels that they mark. Other targets stay as they are.

    A row with NaN is not known, and nor is a row of zeros where labels compete. Columns follow
    `labels`, unless the table names them.
    """
    if len(getattr(targets, "shape", ())) != 2:
        return targets
    try:
        marks = np.asarray(targets.toarray() if hasattr(targets, "toarray") else targets, float)
    except TypeError, ValueError:  # A table of names.
        return targets
    named = list(getattr(targets, "column_names", getattr(targets, "columns", ())))
    if any(isinstance(name, str) for name in named):
        if set(named) != set(labels):
            raise ValueError(
                f"Expected a column for each of {list(labels)!r:.200}. Received: {named!r:.200}"
            )
        labels = named
    if marks.shape[1] != len(labels):
        raise ValueError(
            f"Expected one-hot targets with a column for each of the {len(labels):,} labels. "
            f"Received the shape {marks.shape}."
        )
    return [_marked(row, marks[row], labels, multi_label) for row in range(len(marks))]


def _marked(row: int, marks: np.ndarray, labels: Sequence[Any], multi_label: bool) -> Any:
    if np.isnan(marks).any():
        return None
    names = [labels[column] for column in np.flatnonzero(marks).tolist()]
    if (marks[marks != 0] != 1).any() or (len(names) > 1 and not multi_label):
        raise ValueError(
            f"Expected zeros and a one in row {row} of the targets; several ones need multi_label. "
            f"Received: {marks.tolist()!r:.100}"
        )
    return names if multi_label else next(iter(names), None)
