"""Distils a dual encoder into a small one."""

from typing import cast

from natcat_tf.models.student import Student
from natcat_tf.storage.names import CATEGORIES
from natcat_tf.system.records import digest
from natcat_tf.training.calibration import calibrate, calibration_tasks
from natcat_tf.training.imitation import Imitation
from natcat_tf.training.teacher import find_teacher
from natcat_tf.training.transfer_set import gather_transfer_set
from natcat_tf.training.workspace import Workspace
from natcat_tf.zoo.handles import resolve

EVEN_COSINE = 0.3  # Until calibration finds the true one.


def train_student(space: Workspace) -> None:
    recipe = space.recipe
    tasks = calibration_tasks(recipe)
    teacher = find_teacher(recipe, space.backbone, space.backbone_key, space.precision)
    assert teacher  # The recipe makes sure.
    transfer_set = gather_transfer_set(recipe, teacher)
    network = cast(Student, space.network())
    objective = Imitation(transfer_set, network, recipe)
    if not space.start:
        objective.fit_projection()
        network.head["even_cosine"].assign(EVEN_COSINE)
    space.fit(
        network,
        objective,
        teacher.key,
        recipe.epochs,
        digest([s.texts for s in transfer_set.sources]),
    )
    if not space.is_chief:
        return

    files = {}
    if recipe.training.teacher != "backbone":
        stored = resolve(str(recipe.training.teacher))
        files = {n: stored.read(n) for n in stored.manifest.checksums if n == CATEGORIES}
    space.write(network, files, precision="int8")
    if tasks:
        space.write(network, files, precision="int8", calibration=calibrate(space.output, tasks))
