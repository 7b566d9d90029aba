"""Continuing from a trained model, which a recipe names as its `start`."""

import numpy as np

from natcat_tf.storage.backbones import backbone_key
from natcat_tf.storage.names import WEIGHTS
from natcat_tf.training.recipe import Recipe
from natcat_tf.zoo.handles import resolve

Weights = dict[str, np.ndarray]


class Start:
    """Refuses a model whose weights would not mean the same in the recipe's network."""

    def __init__(self, recipe: Recipe, key: str) -> None:
        stored = resolve(str(recipe.start))
        found = stored.manifest.network
        if found != recipe.network or backbone_key(stored.backbone_folder()) != key:
            raise ValueError(
                f"Expected a `start` with the recipe's backbone and network, {recipe.network}. "
                f"Received {recipe.start}, which has {found} or another backbone."
            )
        self.key, self.weights = stored.fingerprint, stored.arrays(WEIGHTS)
        if recipe.training.lora_rank and any(n.startswith("backbone.") for n in self.weights):
            raise ValueError(
                f"Expected lora_rank = 0, since every weight of {recipe.start} was trained. "
                f"Received: {recipe.training.lora_rank}"
            )

    def combined_with(self, trained: Weights) -> Weights:
        """Both changes to the backbone. Adapters that lie side by side add up when merged."""
        if any(name.startswith("backbone.") for name in trained):
            return trained
        both = self.weights | trained
        for name in self.weights.keys() & trained.keys():
            if name.startswith("lora."):
                axis = 1 if name.endswith(".down") else 0
                both[name] = np.concatenate([self.weights[name], trained[name]], axis)
        return both
