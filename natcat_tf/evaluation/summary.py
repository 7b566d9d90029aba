"""The table of figures that the terminal and the report both show."""

from collections.abc import Sequence

from natcat_tf.evaluation.results import Average, Evaluation, TaskResult
from natcat_tf.evaluation.task import METRIC_NAMES, Suite, Task

HEADER = ("Task", "Texts", "Model", "Metric", "Score", "95% interval", "F1", "ECE", "AUROC")


def with_adapted(evaluations: Sequence[Evaluation]) -> list[Evaluation]:
    """Each evaluation, followed by its adapted one."""
    return [each for first in evaluations for each in (first, first.adapted) if each]


def summary_text(evaluations: Sequence[Evaluation]) -> str:
    """The table and its notes, in plain text."""
    table = summary_table(evaluations)
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    lines = ["  ".join(map(str.ljust, row, widths, strict=False)).rstrip() for row in table]
    return "\n".join([summary_title(evaluations), *lines, *summary_notes(evaluations)])


def summary_title(evaluations: Sequence[Evaluation]) -> str:
    return "; ".join(dict.fromkeys(run.suite.name for run in evaluations))


def summary_table(evaluations: Sequence[Evaluation]) -> list[list[str]]:
    """A header, then a row for each task or average and each model. Empty columns are dropped."""
    runs = with_adapted(evaluations)
    rows: dict[tuple[bool, str], list[list[str]]] = {}
    for run in runs:
        for name, result in run.tasks.items():
            metric = METRIC_NAMES[result.task.metric]
            row = [name, task_size(result.task), run.name, metric, *_score(result)]
            row += [percent(result.weighted_f1), _fraction(result.calibration_error)]
            rows.setdefault((False, name), []).append([*row, _fraction(result.auroc)])
    for run in runs:
        for name, average in run.averages.items() if len(run.tasks) > 1 else ():
            count = len(average.tasks)
            error = run.calibration_error if name == run.suite.mean_name else None
            row = [name, f"{count} task{'s' * (count > 1)}", run.name, "mean", *_score(average)]
            rows.setdefault((True, name), []).append([*row, "", _fraction(error), ""])
    table = [list(HEADER), *(row for group in rows.values() for row in group)]
    used = [column for column in zip(*table, strict=True) if any(column[1:])]
    return [list(row) for row in zip(*used, strict=True)]


def summary_notes(evaluations: Sequence[Evaluation]) -> list[str]:
    notes = []
    for run in evaluations:
        if worst := run.worst_change:
            notes.append(
                f"Worst change of {run.name} on adapting: {100 * worst[1]:+.1f} on {worst[0]}."
            )
    notes += [note for run in evaluations for note in suite_notes(run.suite)]
    return list(dict.fromkeys(notes))


def suite_notes(suite: Suite) -> list[str]:
    subset = "* Drawn from a subset or conversion, not from the whole official split."
    left_out = [f"Left out {name}: {reason}" for name, reason in suite.left_out.items()]
    return [subset] * any(map(_is_subset, suite)) + left_out


def percent(value: float) -> str:
    return f"{100 * value:.1f}"


def _fraction(value: float | None) -> str:
    return "" if value is None else f"{value:.3f}"


def _score(result: TaskResult | Average) -> tuple[str, str]:
    return percent(result.score), " to ".join(map(percent, result.interval))


def _is_subset(task: Task) -> bool:
    return task.official is False


def task_size(task: Task) -> str:
    used = len(task.texts)
    size = f"{used:,}" if task.available in (None, used) else f"{used:,} of {task.available:,}"
    return size + "*" * _is_subset(task)
