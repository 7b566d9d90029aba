"""Results as JSON, and as one HTML page that needs no other file."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from natcat_tf.evaluation import metrics
from natcat_tf.evaluation.results import Evaluation, TaskResult
from natcat_tf.evaluation.summary import (
    percent,
    summary_notes,
    summary_table,
    summary_title,
    with_adapted,
)

MATRIX_LABELS = 30  # A larger matrix cannot be read, so only its largest errors are listed.
LISTED = 15
EXCERPT = 400


def write_json(evaluations: Sequence[Evaluation], path: str | os.PathLike[str]) -> None:
    """Writes a list with each evaluation's figures, and none of the texts."""
    figures = json.dumps([evaluation.to_dict() for evaluation in evaluations], indent=2)
    Path(path).write_text(figures + "\n", encoding="utf-8")


def write_html(evaluations: Sequence[Evaluation], path: str | os.PathLike[str]) -> None:
    """Writes the figures, confusion matrices and worst mistakes. The page quotes texts."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("natcat_tf.evaluation", "."),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
        undefined=jinja2.StrictUndefined,
    )
    runs = with_adapted(evaluations)
    names = dict.fromkeys(name for run in runs for name in run.tasks)
    page = environment.get_template("report.html").render(
        title=summary_title(evaluations),
        table=summary_table(evaluations),
        notes=summary_notes(evaluations),
        sections=[_section(run, name) for name in names for run in runs if name in run.tasks],
    )
    Path(path).write_text(page, encoding="utf-8", errors="replace")


def _section(run: Evaluation, name: str) -> dict[str, Any]:
    result = run.tasks[name]
    task = result.task
    top = metrics.top_labels(result.logits, task.gold)
    matrix = None
    if len(task.labels) <= MATRIX_LABELS:
        pairs, counts = metrics.confusion_counts(result.logits, task.gold)
        matrix = np.zeros((len(task.labels),) * 2, dtype=int)
        matrix[pairs[:, 0], pairs[:, 1]] = counts
    return {
        "model": run.name,
        "task": task,
        "score": percent(result.score),
        "matrix": None if matrix is None else matrix.tolist(),
        "confusions": result.confusions[:LISTED],
        "mistakes": _worst_mistakes(result, top),
    }


def _worst_mistakes(result: TaskResult, top: np.ndarray) -> list[dict[str, Any]]:
    """The wrong answers whose label leads the best gold label by most."""
    task, logits = result.task, result.logits
    lead = logits.max(axis=1) - np.where(task.gold, logits, -np.inf).max(axis=1)
    wrong = np.flatnonzero(~metrics.hits(logits, task.gold))
    return [
        {
            "text": task.texts[row][:EXCERPT] + "…" * (len(task.texts[row]) > EXCERPT),
            "gold": [task.names[column] for column in np.flatnonzero(task.gold[row])],
            "chosen": task.names[top[row]],
            "lead": lead[row],
        }
        for row in wrong[np.argsort(-lead[wrong], kind="stable")[:LISTED]]
    ]
