"""A run's state in one file, which is replaced atomically and tied to its recipe and data."""

from collections.abc import Sequence
from pathlib import Path

import keras
import numpy as np
import safetensors
import safetensors.numpy

from natcat_tf.system.replacing import replace_file

CHECKPOINT = "checkpoint.safetensors"
FORMAT_VERSION = "1"


def work_folder(model: Path) -> Path:
    """Where the run that writes `model` keeps its checkpoint and logs."""
    return model.resolve().with_name(f"{model.resolve().name}.run")


def save(folder: Path, key: str, state: Sequence[keras.Variable], step: int) -> None:
    arrays = {str(index): np.asarray(value.numpy(), order="C") for index, value in enumerate(state)}
    metadata = {"format_version": FORMAT_VERSION, "key": key, "step": str(step)}
    with replace_file(folder / CHECKPOINT) as new:
        safetensors.numpy.save_file(arrays, new, metadata)


def restore(folder: Path, key: str, state: Sequence[keras.Variable]) -> int:
    """Loads the checkpoint, if there is one, and gives the number of steps done."""
    path = folder / CHECKPOINT
    if not path.exists():
        return 0
    try:
        with safetensors.safe_open(path, "np") as file:
            metadata = file.metadata() or {}
            if (metadata.get("format_version"), metadata.get("key")) != (FORMAT_VERSION, key):
                raise ValueError(
                    f"{folder} holds a run with another recipe, other data or a newer format. "
                    "Choose another output folder, or delete this one."
                )
            for index, variable in enumerate(state):
                variable.assign(file.get_tensor(str(index)))
    except safetensors.SafetensorError as error:
        raise ValueError(f"{path} is damaged; delete it to start again. ({error})") from error
    return int(metadata["step"])
