"""Trains a sense-fusion classifier, whose labels are those of its data."""

import copy
import hashlib
import sys
from collections.abc import Sequence
from typing import cast

import msgspec
import numpy as np

from natcat_tf.learning.lessons import Lessons
from natcat_tf.models.sense_engine import Inputs, SenseEngine, gloss_encoder
from natcat_tf.models.sense_fusion import GLOSS_READER, INVENTORY, SenseFusion, SenseFusionConfig
from natcat_tf.runtime.tensorflow_runtime import TensorFlowRuntime
from natcat_tf.senses import csi
from natcat_tf.senses.finder import SenseFinder
from natcat_tf.senses.gloss_vectors import GlossVectors
from natcat_tf.senses.inventories import BUILT_IN, plain_copy
from natcat_tf.storage.arrays import encode_arrays
from natcat_tf.storage.backbones import checksums
from natcat_tf.storage.manifest import FixedLabels
from natcat_tf.storage.names import HEAD, LESSONS
from natcat_tf.system.progress import progress_bar
from natcat_tf.training.labelled import Example, read_labelled
from natcat_tf.training.recipe import Recipe
from natcat_tf.training.sense_batches import SenseObjective
from natcat_tf.training.workspace import Workspace

# The keys of a recipe, of its data and of its training that mean something here.
USED = {
    "": "name version description licence epochs backbone network data training",
    "data.": "dataset file text_column category_column texts max_per_category holdout splits",
    "training.": "batch_size accumulation learning_rate warmup lora_rank lora_layers dropout "
    "precision seed checkpoint_every",
}


def train_supervised(space: Workspace) -> None:
    recipe, config = space.recipe, cast(SenseFusionConfig, space.recipe.network)
    _refuse_unused_keys(recipe)
    labelled = read_labelled(recipe.data, recipe.training.seed)
    names, files = sorted(labelled.labels), {}
    if config.inventory not in BUILT_IN:
        files[INVENTORY] = plain_copy(config.inventory)
    engine = untrained_engine(space, len(names))
    network = engine.network
    inputs, targets = _encode(engine, labelled.train, names)
    objective = SenseObjective(network, recipe, inputs, targets, np.arange(len(targets)))
    # Not the glosses' vectors, whose last digits may differ on the machine that resumes.
    arrays = (inputs.ids, inputs.senses, targets)
    space.fit(
        network, objective, recipe.epochs, [hashlib.sha256(a.data).hexdigest() for a in arrays]
    )
    if not space.is_chief:
        return

    texts, scores = [example.text for example in labelled.train], {}
    lessons = Lessons.of_training(texts, targets.tolist(), len(names))
    if labelled.held_out:
        inputs, targets = _encode(engine, labelled.held_out, names)
        scores["held out"] = accuracy = float(np.mean(best_labels(engine, inputs) == targets))
        print(f"Accuracy on {len(targets):,} held-out texts: {accuracy:.1%}", file=sys.stderr)
    head = {"weights": network.label_weights.numpy(), "bias": network.label_bias.numpy()}
    space.write(
        network,
        files | {HEAD: encode_arrays(head), LESSONS: encode_arrays(lessons.to_arrays(len(names)))},
        network=copy.replace(config, inventory=INVENTORY) if files else config,
        licence="; ".join(filter(None, [csi.MARK * config.non_commercial, recipe.licence])),
        fixed=FixedLabels(
            labels={name: name for name in labelled.labels},
            multi_label=False,
            threshold=None,
            temperature=1.0,
        ),
        scores=scores,
    )


def untrained_engine(space: Workspace, labels: int) -> SenseEngine:
    config = cast(SenseFusionConfig, space.recipe.network)
    finder = SenseFinder(config.senses, config.nouns, config.inventory, config.max_senses)
    network = cast(SenseFusion, space.network())
    with space.strategy.scope():
        network.prepare_to_train(labels, space.recipe.training.seed)
    encode = gloss_encoder(lambda: TensorFlowRuntime(GLOSS_READER.build(space.backbone)))
    vectors = GlossVectors(checksums(space.backbone), network.encoder.hidden_dim, encode)
    return SenseEngine(TensorFlowRuntime(network), finder, vectors)


def best_labels(engine: SenseEngine, inputs: Inputs) -> np.ndarray:
    with progress_bar("texts", len(inputs.ids)) as bar:
        features, _ = engine.run(inputs, bar)
    return np.argmax(engine.network.logits(features.values), axis=1)


def _encode(
    engine: SenseEngine, examples: Sequence[Example], names: list[str]
) -> tuple[Inputs, np.ndarray]:
    numbers = {name: number for number, name in enumerate(names)}
    targets = [numbers.get(example.label, -1) for example in examples]
    return engine.inputs([example.text for example in examples]), np.array(targets, np.int32)


def _refuse_unused_keys(recipe: Recipe) -> None:
    tables = [("", recipe), ("training.", recipe.training), *(("data.", d) for d in recipe.data)]
    unused = {
        prefix + field.name
        for prefix, table in tables
        for field in msgspec.structs.fields(table)
        if field.name not in USED[prefix].split() and getattr(table, field.name) != field.default
    }
    if unused:
        hint = " Its texts are cut at network.max_tokens." * ("data.max_tokens" in unused)
        raise ValueError(
            "Expected only keys that a sense_fusion network uses. "
            f"Received: {', '.join(sorted(unused))}.{hint}"
        )
