"""Table 5: models that were trained on half of a task's labels, or on none (Yin et al., 2019)."""

import itertools
from collections.abc import Collection

import numpy as np

from natcat_tf import baselines
from natcat_tf.evaluation import Task, TaskResult, evaluate
from natcat_tf.evaluation.task import choose
from natcat_tf.reproduction import figures
from natcat_tf.reproduction.runs import Runs
from natcat_tf.reproduction.supervised import ways_to_train

VERSIONS = ("v0", "v1")
STARTS = (None, "bert-natcat/1")  # Later versions have added data.
UNSEEN_MODELS = ("bert-natcat/1", "roberta-natcat/1")
# Places in each task's labels. v1 sees the others, and neither sees the one that means "none".
SEEN_IN_V0 = {
    "yahoo": (0, 2, 4, 6, 8),
    "emotion": (0, 2, 5, 7, 8),
    "situation": (0, 1, 3, 6, 7, 10),
}


def table5(runs: Runs, tasks: Collection[str], versions: Collection[str], train: bool) -> str:
    import tfds_builders

    suite, notes = runs.scale.tasks(choose(tasks, SEEN_IN_V0)), [runs.note] if train else []
    cells = list(itertools.product(suite, choose(versions, VERSIONS)))
    rows: dict[str, figures.Figures] = {}
    for task, version in cells if train else ():
        dataset, split = f"cateval/{task.name}", f"train_{version}"
        if split not in tfds_builders.prepare(dataset).info.splits:
            notes.append(f"Not trained on {task.name} {version}: its file is not in the data.")
            continue
        for (way, data), start in itertools.product(ways_to_train(task).items(), STARTS):
            data = {"dataset": dataset, "splits": [split], **data}
            recipe = runs.recipe("paper-half-seen", start=start, data=data)
            seeds = (halves(run.tasks[task.name], version) for run in runs.evaluate(recipe, task))
            title = f"from {recipe.start or figures.backbone_name(recipe)}{way}"
            rows.setdefault(title, {}).update(figures.median(seeds))
    for handle in UNSEEN_MODELS:
        results = evaluate(baselines.load(handle), suite).tasks
        row = rows[f"{handle}, fully unseen"] = {}
        for task, version in cells:
            row |= halves(results[task.name], version)
    return figures.table(rows, suite, notes)


def seen_labels(task: Task, version: str) -> list[str]:
    return [
        name
        for place, name in enumerate(task.names)
        if (place in SEEN_IN_V0[task.name]) == (version == "v0") and name != task.none_label
    ]


def halves(result: TaskResult, version: str) -> figures.Figures:
    """Weighted F1 over each half's labels; or, with no label for "none", accuracy on its texts."""
    task = result.task
    seen = np.isin(task.names, seen_labels(task, version))
    found = {}
    for half, columns in (("seen", seen), ("unseen", ~seen)):
        if (texts := task.gold[:, columns].any(axis=1)).any():
            f1 = result.weighted_f1_of(list(itertools.compress(task.names, columns)))
            accuracy = float(result.by_text[texts].mean())
            found[f"{task.name} {version} {half}"] = f1 if task.none_label else accuracy
    return found
