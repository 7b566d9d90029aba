"""The protocol of PWSD's Table 5: a dataset's pooled rows, split 75:25 at random several times."""

import copy
import heapq
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import tensorflow as tf

from natcat_tf.evaluation.task import text_hash
from natcat_tf.reproduction.pwsd.sense_trials import Trials
from natcat_tf.reproduction.pwsd.table5_report import DATASETS, SYSTEMS, Run, report
from natcat_tf.system.records import digest
from natcat_tf.system.replacing import replace_file
from natcat_tf.training import devices
from natcat_tf.training.labelled import read_examples
from natcat_tf.training.recipe import BackboneChoice, Data, Recipe, read_recipe

TRAIN_SHARE = 0.75


class Scale(msgspec.Struct, frozen=True, kw_only=True):
    """What differs from the paper. None is the paper's value."""

    backbone: str | None = None
    rows: int | None = None
    epochs: int | None = None
    max_tokens: int | None = None
    feed_forward: int | None = None
    batch_size: int | None = None
    learning_rate: float | None = None
    lora_rank: int | None = None
    dropout: float | None = None
    precision: str | None = None

    def recipe(self, dataset: str) -> Recipe:
        recipe, replace = read_recipe(f"pwsd-paper-{dataset}"), copy.replace
        if self.backbone:
            local = Path(self.backbone)
            source = str(local.resolve()) if local.is_dir() else self.backbone
            recipe = replace(recipe, backbone=BackboneChoice(source=source))
        return replace(
            recipe,
            epochs=self.epochs or recipe.epochs,
            network=self._changed(recipe.network),
            training=self._changed(recipe.training),
        )

    def _changed(self, table: Any) -> Any:
        return copy.replace(table, **{k: v for k, v in self.changes.items() if hasattr(table, k)})

    @property
    def changes(self) -> dict[str, object]:
        return {k: v for k, v in msgspec.structs.asdict(self).items() if v is not None}


def table5(datasets: Sequence[str], splits: int, scale: Scale, folder: Path) -> str:
    """Runs whatever `folder` has no result of, and gives the table."""
    strategy = devices.choose_strategy()
    if isinstance(strategy, tf.distribute.MultiWorkerMirroredStrategy):
        raise ValueError("Expected one machine; give each its own --dataset. Received a cluster.")
    results, sizes = {}, []
    for name in datasets:
        recipe = scale.recipe(name)
        _, pooled = read_examples(Data(dataset=recipe.data[0].dataset, splits=("train", "test")))
        wanted = scale.rows or DATASETS[name].rows or len(pooled)
        sample = heapq.nsmallest(wanted, pooled, key=lambda e: (text_hash(e.text), e.label))
        own = folder / f"{name}-{digest(recipe, sample)[:16]}"
        trials = Trials(recipe, sample, own, strategy)
        results[name] = {
            system: [_run(trials, system, split) for split in range(splits)] for system in SYSTEMS
        }
        short = f" (of {wanted:,} wanted)" * (len(sample) < wanted)
        sizes.append(f"{DATASETS[name].title} {len(sample):,}{short}")
    changes = ", ".join(f"{key} {value}" for key, value in scale.changes.items())
    return (
        f"Random 75:25 splits: {splits}. Rows: {', '.join(sizes)}.\n"
        f"Changed from the paper's settings: {changes or 'nothing'}.\n\n{report(results)}"
    )


def _run(trials: Trials, system: str, split: int) -> Run:
    path = trials.folder / f"{system}-{split + 1}.json"
    if path.exists():
        try:
            return msgspec.json.decode(path.read_bytes(), type=Run)
        except msgspec.DecodeError as error:
            raise ValueError(f"{path} is damaged; delete it to run it again. ({error})") from error
    print(f"{trials.recipe.name}: {SYSTEMS[system]}, split {split + 1}", file=sys.stderr)
    order = np.random.default_rng(split).permutation(len(trials.texts))
    train, test = np.split(order, [round(TRAIN_SHARE * len(order))])
    trials.folder.mkdir(parents=True, exist_ok=True)
    run = Run(test.tolist(), trials.hits(system, train, test, path.stem).tolist())
    with replace_file(path) as new:
        new.write_bytes(msgspec.json.encode(run))
    return run
