"""Trains a model that takes its labels with each call."""

import collections
from typing import cast

from natcat_tf.models.language_model import LanguageModel, LanguageModelConfig
from natcat_tf.models.network import Network
from natcat_tf.storage.names import CATEGORIES
from natcat_tf.system.records import digest
from natcat_tf.training.calibration import calibrate, calibration_tasks
from natcat_tf.training.loop import Objective
from natcat_tf.training.sampling import Sampler
from natcat_tf.training.sources import read_corpora, read_task_corpora
from natcat_tf.training.statements import Statements
from natcat_tf.training.teacher import find_teacher
from natcat_tf.training.workspace import Workspace

MAX_CATEGORIES = 30_000


def train_zero_shot(space: Workspace) -> None:
    recipe = space.recipe
    tasks = calibration_tasks(recipe)  # Missing data should fail before the long part.
    teacher = find_teacher(recipe, space.backbone, space.backbone_key, space.precision)
    task_corpora = read_task_corpora(recipe)
    corpora, category_counts = read_corpora(recipe, teacher)
    network = space.network()
    teach = teacher.raw_logits if teacher and recipe.training.imitation else None
    sampler = Sampler([*corpora, *task_corpora], network, recipe.training, recipe.epochs, teach)
    objective: Objective = sampler
    if recipe.network.decodes:
        form = cast(LanguageModelConfig, recipe.network).form
        objective = Statements(sampler, cast(LanguageModel, network), form)
    space.fit(
        network,
        objective,
        teacher and teacher.key,
        [digest(corpus.documents, corpus.positives) for corpus in corpora],
        *([recipe.epochs] if recipe.epochs > 1 else []),  # The first checkpoints had no epochs.
        *(digest(corpus.tasks) for corpus in task_corpora),
    )
    if not space.is_chief:
        return

    files = {}
    if recipe.network.embeds and category_counts:
        files[CATEGORIES] = _category_list(category_counts, network)
    space.write(network, files)
    if tasks:
        space.write(network, files, calibration=calibrate(space.output, tasks))


def _category_list(counts: collections.Counter[str], network: Network) -> bytes:
    """The commonest names, less those that a scorer which reranks them could not tell apart."""
    common = counts.most_common(MAX_CATEGORIES)
    lines: dict[tuple[int, ...], str] = {}
    for (name, count), ids in zip(common, network.label_ids([n for n, _ in common]), strict=True):
        if ids and network.tokenizer.unknown_id not in ids:
            lines.setdefault(tuple(ids), f"{name}\t{count}\n")
    return "".join(lines.values()).encode()
