"""From evaluations to a table in the paper's shape: a row for each system, in percent."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from tabulate import tabulate

from natcat_tf.evaluation import Evaluation, Suite
from natcat_tf.evaluation.summary import suite_notes, task_size
from natcat_tf.training.recipe import Recipe

type Figures = dict[str, float]


def by_task(run: Evaluation) -> Figures:
    means = {run.suite.mean_name or "mean": run.mean} if len(run.tasks) > 1 else {}
    return {name: result.score for name, result in run.tasks.items()} | means


def by_group(run: Evaluation) -> Figures:
    return {name: average.score for name, average in run.averages.items()}


def weighted_f1(run: Evaluation) -> Figures:
    figures = {name: result.weighted_f1 for name, result in run.tasks.items()}
    return figures | {"mean": float(np.mean(list(figures.values())))}


def median(seeds: Iterable[Figures]) -> Figures:
    return _over(seeds, np.median)


def deviation(seeds: Iterable[Figures]) -> Figures:
    """The sample standard deviation."""
    return _over(seeds, lambda values: np.std(values, ddof=1))


def _over(seeds: Iterable[Figures], statistic: Callable[[list[float]], Any]) -> Figures:
    runs = list(seeds)
    return {name: float(statistic([run[name] for run in runs])) for name in runs[0]}


def backbone_name(recipe: Recipe) -> str:
    return recipe.backbone.source.rpartition("/")[2]


def table(rows: Mapping[str, Figures], suite: Suite, notes: Sequence[str] = ()) -> str:
    """In Markdown, with what was measured on."""
    columns = list(dict.fromkeys(name for row in rows.values() for name in row))
    cells = [
        [title, *(100 * row[name] if name in row else None for name in columns)]
        for title, row in rows.items()
    ]
    sizes = "Texts: " + "; ".join(f"{task.name} {task_size(task)}" for task in suite)
    body = tabulate(cells, ["", *columns], "github", floatfmt=".1f", missingval="-")
    return "\n".join([suite.name, "", body, "", sizes, *suite_notes(suite), *notes])
