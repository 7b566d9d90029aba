"""Table 4's supervised row: the same scorer, trained on a task's own texts."""

from collections.abc import Collection, Sequence
from typing import Any

import numpy as np

from natcat_tf.evaluation import Evaluation, Scorer, Task, evaluate
from natcat_tf.evaluation.task import Labels, choose
from natcat_tf.reproduction import figures
from natcat_tf.reproduction.runs import Runs
from natcat_tf.reproduction.scale import vary
from natcat_tf.system.records import digest
from natcat_tf.training.documents import fold_of
from natcat_tf.training.recipe import Recipe

TASKS = ("emotion", "nytimes", "comment", "situation")


def supervised(runs: Runs, tasks: Collection[str]) -> str:
    suite = runs.scale.tasks(choose(tasks, TASKS))
    rows: dict[str, figures.Figures] = {}
    for task in suite:
        for way, data in ways_to_train(task).items():
            recipe = runs.recipe(f"paper-supervised-{task.name}", data=data)
            row = rows.setdefault(figures.backbone_name(recipe) + way, {})
            row |= figures.median(map(figures.by_task, _evaluations(runs, recipe, task)))
    return figures.table(rows, suite, [runs.note])


def ways_to_train(task: Task) -> dict[str, dict[str, Any]]:
    """Changes to a source, by what they add to a row's title.

    Situation's official train files repeat most of its test texts, and the paper trained on them.
    """
    leaked = {", with test texts": {"keep_test_texts": True}} if task.name == "situation" else {}
    return {"": {}, **leaked}


class CrossValidated:
    """Scores each text with the model, one for each fold, that was not trained on it."""

    def __init__(self, models: Sequence[Any]) -> None:
        self.models: Sequence[Scorer] = models
        self.fingerprint = digest("cross-validated", [model.fingerprint for model in models])

    def score(self, texts: Sequence[str], labels: Labels) -> np.ndarray:
        folds = np.array([fold_of(text, len(self.models)) for text in texts])
        logits = np.zeros((len(texts), len(labels)))
        for fold, model in enumerate(self.models, 1):
            rows = np.flatnonzero(folds == fold).tolist()
            logits[rows] = model.score([texts[row] for row in rows], labels)
        return logits


def _evaluations(runs: Runs, recipe: Recipe, task: Task) -> list[Evaluation]:
    if not (without_fold := recipe.data[0].without_fold):
        return runs.evaluate(recipe, task)
    _, folds = without_fold
    recipes = [vary(recipe, data={"without_fold": (fold + 1, folds)}) for fold in range(folds)]
    return [
        evaluate(CrossValidated([runs.model(each, seed) for each in recipes]), task)
        for seed in runs.scale.seeds
    ]
