"""The paper's pair layout against one pass, on the same texts, labels and steps."""

import time
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
from tabulate import tabulate
from tensorboard.backend.event_processing.event_file_loader import EventFileLoader

from natcat_tf.evaluation import Task
from natcat_tf.reproduction import figures
from natcat_tf.reproduction.runs import Runs
from natcat_tf.reproduction.scale import vary
from natcat_tf.training.checkpoints import work_folder

TIMED_TEXTS = 50


def layouts(runs: Runs, tasks: Collection[str]) -> str:
    suite, seed = runs.scale.tasks(tasks), runs.scale.seeds[0]
    scores, speeds = {}, []
    for layout in ("pair", "one_pass"):
        network = {"kind": "binary_scorer", "layout": layout}
        recipe = vary(runs.recipe("paper-bert-all"), network=network)
        scores[layout] = figures.median(map(figures.by_task, runs.evaluate(recipe, suite)))
        model = runs.model(recipe, seed)
        training = recipe.training.batch_size / _seconds_a_step(runs.train(recipe, seed))
        speeds.append([layout, training, *(_texts_a_second(model, task) for task in suite)])
    header = ["Texts a second", "training", *(f"{t.name} ({len(t.labels)})" for t in suite)]
    cost = tabulate(speeds, header, "github", floatfmt=".0f")
    return f"{figures.table(scores, suite, [runs.note])}\n\n{cost}"


def _seconds_a_step(model: Path) -> float:
    """From the run's logs, a file for each sitting, so a resumed run counts no pause."""
    gaps = [
        np.diff([e.wall_time for e in EventFileLoader(str(log)).Load() if e.HasField("summary")])
        for log in (work_folder(model) / "logs").iterdir()
    ]
    return float(np.concatenate(gaps).mean())


def _texts_a_second(model: Any, task: Task) -> float:
    fixed, texts = model.with_labels(task.labels), task.texts[:TIMED_TEXTS]
    fixed.score(texts)  # The first batches of a model are slow.
    model.engine.forget()
    start = time.perf_counter()
    fixed.score(texts)
    return len(texts) / (time.perf_counter() - start)
