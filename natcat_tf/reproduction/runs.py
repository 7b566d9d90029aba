"""Trains each recipe once for each seed, so that tables share their runs and resume."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from natcat_tf import baselines
from natcat_tf.evaluation import Evaluation, Suite, Task, evaluate
from natcat_tf.reproduction.scale import Scale, vary
from natcat_tf.storage.checksums import sha256
from natcat_tf.storage.names import MANIFEST
from natcat_tf.system.records import digest
from natcat_tf.training.checkpoints import CHECKPOINT, work_folder
from natcat_tf.training.recipe import Data, Recipe, read_recipe


@dataclass(frozen=True)
class Runs:
    folder: Path
    scale: Scale

    @property
    def note(self) -> str:
        return f"Trained rows are medians over the seeds {list(self.scale.seeds)}."

    def recipe(self, name: str, **changes: Any) -> Recipe:
        """A recipe at this scale. `changes` are `vary`'s, and are made at the paper's scale."""
        return self.scale.shrink(vary(read_recipe(name), **changes))

    def train(self, recipe: Recipe, seed: int) -> Path:
        """The model's folder. It is named after the recipe and its data, so none is ever stale."""
        recipe = vary(recipe, training={"seed": seed})
        key = digest(recipe, list(map(_version, recipe.data)))
        output = self.folder / f"{Path(recipe.name).name}-seed{seed}-{key[:8]}"
        checkpoint = work_folder(output) / CHECKPOINT
        if checkpoint.exists() or not (output / MANIFEST).exists():
            from natcat_tf.training.run import train

            print(output, file=sys.stderr)
            train(recipe, output)
            checkpoint.unlink()  # It marks the run as unfinished, and is thrice a model's size.
        return output

    def model(self, recipe: Recipe, seed: int) -> Any:
        return baselines.load(self.train(recipe, seed))

    def evaluate(self, recipe: Recipe, tasks: Suite | Task) -> list[Evaluation]:
        return [evaluate(self.model(recipe, seed), tasks) for seed in self.scale.seeds]


def _version(data: Data) -> str:
    import tfds_builders

    return sha256(Path(data.file)) if data.file else str(tfds_builders.prepare(data.name).version)
