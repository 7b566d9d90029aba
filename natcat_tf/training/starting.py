"""Continuing from a trained model, which a recipe names as its `start`."""

from natcat_tf.storage.backbones import backbone_key
from natcat_tf.storage.names import WEIGHTS
from natcat_tf.training.recipe import Recipe
from natcat_tf.zoo.handles import resolve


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
        self.training_data = stored.manifest.training_data
        self.key, self.weights = stored.fingerprint, stored.arrays(WEIGHTS)
        if recipe.training.lora_rank and any(n.startswith("backbone.") for n in self.weights):
            raise ValueError(
                f"Expected lora_rank = 0, since every weight of {recipe.start} was trained. "
                f"Received: {recipe.training.lora_rank}"
            )
