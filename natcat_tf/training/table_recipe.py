"""The recipe that `natcat train` uses when it is given a labelled table and nothing else."""

import copy
import math
from pathlib import Path

from natcat_tf.models.sense_fusion import SenseFusionConfig
from natcat_tf.training.labelled import read_examples
from natcat_tf.training.recipe import BackboneChoice, Data, Recipe, Training

BACKBONE = BackboneChoice("intfloat/e5-small-v2", "ffb93f3bd4047442299a41ebb6fa998a38507c52")
TEXTS_SEEN = 1_600  # A small table is passed over until the model has had 100 steps.
MIN_EPOCHS, MAX_EPOCHS = 2, 40
HOLDOUT, HOLDOUT_FROM_ROWS = 0.1, 500  # Fewer rows cannot spare any, and would measure little.


def table_recipe(path: Path, text_column: str | None, label_column: str | None) -> Recipe:
    data = Data(file=str(path), text_column=text_column, category_column=label_column)
    rows = len(read_examples(data)[1])
    return Recipe(
        name=path.name.partition(".")[0] or "classifier",
        epochs=min(max(math.ceil(TEXTS_SEEN / max(rows, 1)), MIN_EPOCHS), MAX_EPOCHS),
        backbone=BACKBONE,
        network=SenseFusionConfig(),
        data=(copy.replace(data, holdout=HOLDOUT * (rows >= HOLDOUT_FROM_ROWS)),),
        training=Training(batch_size=16, learning_rate=1e-3),
    )
