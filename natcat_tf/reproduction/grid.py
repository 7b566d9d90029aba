"""Tables 6, 8, 9 and 10, which are views of one grid of backbones, sources, sizes and seeds."""

import itertools
from collections.abc import Callable, Collection, Sequence

from natcat_tf.classifiers.ensembles import open_ensemble
from natcat_tf.evaluation import Evaluation, evaluate
from natcat_tf.evaluation.cateval import GROUPS
from natcat_tf.reproduction import figures
from natcat_tf.reproduction.runs import Runs
from natcat_tf.training.recipe import Recipe

FAMILIES = ("bert", "roberta")
SOURCES = ("wiki", "stackexchange", "reddit")
SIZES = (100_000, 300_000)
MULTI_LABEL = [name for name, group in GROUPS.items() if group == "multi-label"]


def table6(runs: Runs, tasks: Collection[str]) -> str:
    return _medians(runs, cells(runs, SIZES[:1]), tasks, figures.by_task)


def table8(runs: Runs, tasks: Collection[str]) -> str:
    return _medians(runs, cells(runs, SIZES), tasks or MULTI_LABEL, figures.weighted_f1)


def table9(runs: Runs, tasks: Collection[str]) -> str:
    return _medians(runs, cells(runs, SIZES), tasks, figures.by_group)


def table10(runs: Runs, tasks: Collection[str], names: Sequence[str] = ()) -> str:
    """The median, deviation and ensemble over seeds, for the named recipes or else the grid's."""
    if len(runs.scale.seeds) < 2:
        raise ValueError(f"Expected --seed twice or more. Received: {list(runs.scale.seeds)}")
    recipes = {name: runs.recipe(name) for name in names} or cells(runs, SIZES[:1])
    suite, rows = runs.scale.tasks(tasks), {}
    for title, recipe in recipes.items():
        models = [runs.model(recipe, seed) for seed in runs.scale.seeds]
        *seeds, together = (
            figures.by_task(run) | figures.by_group(run)
            for run in (evaluate(model, suite) for model in (*models, open_ensemble(models)))
        )
        rows[f"{title}: median"] = figures.median(seeds)
        rows[f"{title}: deviation"] = figures.deviation(seeds)
        rows[f"{title}: ensemble"] = together
    return figures.table(rows, suite, [runs.note])


def cells(runs: Runs, sizes: Sequence[int]) -> dict[str, Recipe]:
    """By title. Where a scale gives both families one backbone, the first stands for both."""
    found: dict[str, Recipe] = {}
    for family in FAMILIES:
        for source, size in (*itertools.product(SOURCES, sizes), ("all", SIZES[-1])):
            recipe = runs.recipe(f"paper-{family}-{source}", data={"texts": size})
            texts = sum(data.texts or 0 for data in recipe.data)
            found.setdefault(f"{figures.backbone_name(recipe)}, {source}, {texts:,}", recipe)
    return found


def _medians(
    runs: Runs,
    recipes: dict[str, Recipe],
    tasks: Collection[str],
    view: Callable[[Evaluation], figures.Figures],
) -> str:
    suite = runs.scale.tasks(tasks)
    rows = {
        title: figures.median(map(view, runs.evaluate(recipe, suite)))
        for title, recipe in recipes.items()
    }
    return figures.table(rows, suite, [runs.note])
