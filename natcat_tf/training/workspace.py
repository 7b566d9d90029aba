"""What every kind of run shares: its folders, devices and backbone, and the model it writes."""

import copy
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
import tensorflow as tf

from natcat_tf.backbones.family import BACKBONE_FILES
from natcat_tf.models.network import Network, combined_weights
from natcat_tf.storage import backbones
from natcat_tf.storage.arrays import encode_arrays, rounded
from natcat_tf.storage.backbones import backbone_key
from natcat_tf.storage.manifest import Manifest
from natcat_tf.storage.names import MANIFEST, WEIGHTS
from natcat_tf.storage.saving import check_replaceable, write_model
from natcat_tf.system.records import Record, digest
from natcat_tf.training import devices
from natcat_tf.training.checkpoints import CHECKPOINT, work_folder
from natcat_tf.training.loop import Objective, Trainer
from natcat_tf.training.recipe import Recipe
from natcat_tf.training.starting import Start

# These came after the first checkpoints, so they count in a key only where a recipe sets them.
_LATER_FIELDS: dict[str, object]
_LATER_FIELDS = {"splits": ("train",), "keep_test_texts": False, "without_fold": None}
_LATER_FIELDS |= {"tasks": None, "pairs": None, "taught": True, "imitation": 0, "strangers": 0}


class Workspace:
    """Refuses an `output` that holds another model, then finds the backbone."""

    def __init__(self, recipe: Recipe, output: Path, strategy: tf.distribute.Strategy) -> None:
        self.recipe, self.output, self.strategy = recipe, output, strategy
        self.work = work_folder(output)
        check_replaceable(output)
        if (output / MANIFEST).exists() and not (self.work / CHECKPOINT).exists():
            raise FileExistsError(f"Expected a new folder. Received {output}, which holds a model.")
        self.precision = devices.choose_precision(recipe.training.precision)
        print(devices.describe(strategy, self.precision), file=sys.stderr)

        source, revision = recipe.backbone.source, recipe.backbone.revision
        self.pinned = None if Path(source).is_absolute() else backbones.pin(source, revision)
        self.backbone = backbones.fetch(self.pinned) if self.pinned else Path(source)
        recipe.network.family(self.backbone)
        self.backbone_key = backbone_key(self.backbone)
        self.start = Start(recipe, self.backbone_key) if recipe.start else None

    @property
    def is_chief(self) -> bool:
        return devices.is_chief(self.strategy)

    def network(self) -> Network:
        """The recipe's network, ready to train."""
        settings = self.recipe.training
        with self.strategy.scope():
            network = self.recipe.network.build(self.backbone, dtype=self.precision)
            if self.start:
                network.apply_trained_weights(self.start.weights)
            network.encoder.dropout_rate = settings.dropout
            if settings.lora_rank:
                network.encoder.add_lora(
                    settings.lora_rank, seed=settings.seed, top_layers=settings.lora_layers
                )
        return network

    def fit(self, network: Network, objective: Objective, *inputs: object) -> None:
        """Trains, from the last checkpoint if there is one.

        `inputs` stand for whatever else decides the batches. A checkpoint holds a digest of them
        and of the recipe, so changing what goes into it would orphan users' stopped runs.
        """
        started = [self.start.key] if self.start else []
        key = checkpoint_key(self.recipe, self.precision, self.backbone_key, *inputs, *started)
        Trainer(network, self.recipe.training, objective, self.strategy).run(self.work, key)

    def write(self, network: Network, files: Mapping[str, Path | bytes], /, **fields: Any) -> None:
        """Writes the model, with further `files` and manifest `fields`."""
        recipe, weights = self.recipe, network.trained_weights()
        kept = recipe.training.lora_kept
        weights |= {name: kept * weights[name] for name in weights if name.endswith(".up")}
        if self.start:
            weights = combined_weights(self.start.weights, weights)
        files = {WEIGHTS: encode_arrays(rounded(weights, recipe.weights)), **files}
        if not self.pinned:
            files |= {f"backbone/{n}": self.backbone / n for n in BACKBONE_FILES}
        inherited = self.start.training_data if self.start else ()
        sources = (*inherited, *(data.public_name for data in recipe.data))
        manifest = Manifest(
            name=recipe.name,
            version=recipe.version,
            description=recipe.description,
            licence=recipe.licence,
            training_data=tuple(dict.fromkeys(sources)),
            network=recipe.network,
            backbone=self.pinned,
            passages=recipe.passages,
            retriever=recipe.retriever,
            precision=recipe.precision,
        )
        write_model(self.output, copy.replace(manifest, **fields), files)


def checkpoint_key(recipe: Recipe, precision: Any, *inputs: object) -> str:
    settings = copy.replace(recipe.training, checkpoint_every=1, lora_kept=1.0, precision=precision)
    data = list(map(_keyed_fields, recipe.data))
    return digest(recipe.network, data, _keyed_fields(settings), *inputs)


def _keyed_fields(record: Record) -> dict[str, object]:
    fields = msgspec.structs.asdict(record).items()
    return {name: value for name, value in fields if (name, value) not in _LATER_FIELDS.items()}
