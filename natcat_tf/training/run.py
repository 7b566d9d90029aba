"""A whole run: from a recipe to a model that `zoo.load` opens."""

from pathlib import Path

import tensorflow as tf

from natcat_tf.models.sense_fusion import SenseFusionConfig
from natcat_tf.training import devices
from natcat_tf.training.recipe import Recipe
from natcat_tf.training.workspace import Workspace


def train(recipe: Recipe, output: Path, strategy: tf.distribute.Strategy | None = None) -> None:
    """Writes the model to `output`. Checkpoints and TensorBoard logs go to `<output>.run`.

    A run that was stopped continues from its last checkpoint.
    """
    space = Workspace(recipe, output, strategy or devices.choose_strategy())
    if isinstance(recipe.network, SenseFusionConfig):
        from natcat_tf.training.supervised import train_supervised

        train_supervised(space)
    elif recipe.student:
        from natcat_tf.training.student import train_student

        train_student(space)
    else:
        from natcat_tf.training.zero_shot import train_zero_shot

        train_zero_shot(space)
