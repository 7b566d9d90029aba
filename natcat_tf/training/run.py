"""A whole run: from a recipe to a model that `zoo.load` opens."""

import pkgutil
from pathlib import Path

import tensorflow as tf

from natcat_tf.training import devices
from natcat_tf.training.recipe import Recipe
from natcat_tf.training.workspace import Workspace


def train(recipe: Recipe, output: Path, strategy: tf.distribute.Strategy | None = None) -> None:
    """Writes the model to `output`. Checkpoints and TensorBoard logs go to `<output>.run`.

    A run that was stopped continues from its last checkpoint.
    """
    space = Workspace(recipe, output, strategy or devices.choose_strategy())
    # Each way has a module of its name, and only the one that is used is imported.
    way = recipe.network.trained_by
    if way == "student" and not recipe.student:  # It learns labels, as any dual encoder does.
        way = "zero_shot"
    pkgutil.resolve_name(f"{__package__}.{way}:train_{way}")(space)
