"""A whole run: from a recipe to a model that `zoo.load` opens."""

import collections
import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec
import tensorflow as tf

from natcat_tf import evaluation, zoo
from natcat_tf.models.dual_encoder import DualEncoder
from natcat_tf.models.network import Network
from natcat_tf.storage import backbones
from natcat_tf.storage.checksums import sha256
from natcat_tf.storage.manifest import MANIFEST, Backbone, Calibration, DualEncoderConfig, Manifest
from natcat_tf.storage.networks import build_network
from natcat_tf.storage.replacing import check_replaceable
from natcat_tf.storage.stored_model import CATEGORIES, WEIGHTS, digest, encode_arrays, write_model
from natcat_tf.training import devices
from natcat_tf.training.calibration import fit_calibration
from natcat_tf.training.checkpoints import CHECKPOINT
from natcat_tf.training.loop import Trainer
from natcat_tf.training.recipe import Recipe
from natcat_tf.training.sampling import Sampler
from natcat_tf.training.sources import read_corpora
from natcat_tf.training.teacher import Teacher
from natcat_tf.zoo.handles import resolve

MAX_CATEGORIES = 30_000
MAX_SCORER_LABELS = 50  # A scorer reads each label with each text; more would double the wait.


def train(recipe: Recipe, output: Path, strategy: tf.distribute.Strategy | None = None) -> None:
    """Writes the model to `output`. Checkpoints and TensorBoard logs go to `<output>.run`.

    A run that was stopped continues from its last checkpoint.
    """
    strategy, settings = strategy or devices.choose_strategy(), recipe.training
    work = output.resolve().with_name(f"{output.resolve().name}.run")
    check_replaceable(output)
    if (output / MANIFEST).exists() and not (work / CHECKPOINT).exists():
        raise FileExistsError(f"Expected a new folder. Received {output}, which holds a model.")
    precision = devices.choose_precision(settings.precision)
    print(devices.describe(strategy, precision), file=sys.stderr)
    suite = _calibration_tasks(recipe)  # Missing data should fail before the long part.

    pinned, folder = _find_backbone(recipe)
    backbone_key = digest([sha256(folder / name) for name in backbones.BACKBONE_FILES])
    teacher = _teacher(recipe, folder, backbone_key, precision)
    corpora, category_counts = read_corpora(recipe, teacher)
    with strategy.scope():
        network = build_network(recipe.network, folder, dtype=precision)
        network.encoder.dropout_rate = settings.dropout
        if settings.lora_rank:
            network.encoder.add_lora(
                settings.lora_rank, seed=settings.seed, top_layers=settings.lora_layers
            )
    sampler = Sampler(corpora, network, settings)
    key = digest(
        recipe.network,
        recipe.data,
        msgspec.structs.replace(settings, checkpoint_every=1, lora_kept=1.0, precision=precision),
        backbone_key,
        teacher and teacher.key,
        [digest(corpus.documents, corpus.positives) for corpus in corpora],
    )
    Trainer(network, settings, len(sampler), strategy).run(sampler.batch_at, work, key)
    if not devices.is_chief(strategy):
        return

    weights = network.trained_weights()
    weights |= {
        name: settings.lora_kept * weights[name] for name in weights if name.endswith(".up")
    }
    files: dict[str, Path | bytes] = {WEIGHTS: encode_arrays(weights)}
    if not pinned:
        files |= {f"backbone/{name}": folder / name for name in backbones.BACKBONE_FILES}
    if isinstance(network, DualEncoder) and category_counts:
        files[CATEGORIES] = _category_list(category_counts, network)
    manifest = _manifest(recipe, pinned)
    write_model(output, manifest, files)
    if suite:
        result = evaluation.evaluate(zoo.load(output), suite, name="before calibration")
        print(evaluation.summary_text([result]), file=sys.stderr)
        calibration = fit_calibration(list(result.tasks.values()))
        write_model(output, msgspec.structs.replace(manifest, calibration=calibration), files)


def _calibration_tasks(recipe: Recipe) -> list[evaluation.Task]:
    tasks: Iterable[evaluation.Task] = evaluation.tuning_tasks() if recipe.calibrate else []
    embeds = isinstance(recipe.network, DualEncoderConfig)
    return [task for task in tasks if embeds or len(task.labels) <= MAX_SCORER_LABELS]


def _find_backbone(recipe: Recipe) -> tuple[Backbone | None, Path]:
    source = recipe.backbone.source
    pinned = None if Path(source).is_absolute() else backbones.pin(source, recipe.backbone.revision)
    folder = backbones.fetch(pinned) if pinned else Path(source)
    backbones.check(folder)
    return pinned, folder


def _teacher(recipe: Recipe, backbone: Path, backbone_key: str, precision: str) -> Teacher | None:
    handle = recipe.training.teacher
    if handle is None:
        return None
    stored = None if handle == "backbone" else resolve(handle)
    config = stored.manifest.network if stored else recipe.network
    if not isinstance(config, DualEncoderConfig):
        raise ValueError(f"Expected a dual encoder as the teacher. Received: {handle}")
    if stored is None:
        key = digest(config, backbone_key, precision)
        return Teacher(lambda: build_network(config, backbone, dtype=precision), Calibration(), key)
    key = digest(stored.fingerprint, stored.manifest.calibration, precision)
    return Teacher(lambda: stored.network(dtype=precision), stored.manifest.calibration, key)


def _category_list(counts: collections.Counter[str], network: Network) -> bytes:
    """The commonest names, less those that a scorer which reranks them could not tell apart."""
    common = counts.most_common(MAX_CATEGORIES)
    lines: dict[tuple[int, ...], str] = {}
    for (name, count), ids in zip(common, network.label_ids([n for n, _ in common]), strict=True):
        if ids and network.tokenizer.unknown_id not in ids:
            lines.setdefault(tuple(ids), f"{name}\t{count}\n")
    return "".join(lines.values()).encode()


def _manifest(recipe: Recipe, backbone: Backbone | None) -> Manifest:
    return Manifest(
        name=recipe.name,
        version=recipe.version,
        description=recipe.description,
        licence=recipe.licence,
        # A model that is shared should not give away the folders on its maker's machine.
        training_data=tuple(dict.fromkeys(d.dataset or Path(d.name).name for d in recipe.data)),
        network=recipe.network,
        backbone=backbone,
        retriever=recipe.retriever,
    )
