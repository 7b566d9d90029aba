"""An ensemble as a folder: `ensemble.json`, and a saved model in each of `1/`, `2/` and so on."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from natcat_tf.storage.manifest import FixedLabels
from natcat_tf.system.records import Record
from natcat_tf.system.replacing import replace_folder

ENSEMBLE = "ensemble.json"


class StoredEnsemble(Record, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    models: Annotated[int, msgspec.Meta(ge=1)]
    fixed: FixedLabels | None = None
    weights: Sequence[float] = ()  # The head of one with fixed labels.
    bias: Sequence[float] = ()

    def __post_init__(self) -> None:
        if not len(self.weights) == len(self.bias) == len(self.fixed.labels if self.fixed else ()):
            raise ValueError("Expected a weight and a bias for each label")


def read_ensemble(folder: Path) -> StoredEnsemble:
    try:
        return msgspec.json.decode((folder / ENSEMBLE).read_bytes(), type=StoredEnsemble)
    except msgspec.DecodeError as error:
        raise ValueError(f"{folder / ENSEMBLE} is damaged or of a newer format: {error}") from error


def write_ensemble(
    path: Path,
    models: Sequence[Any],
    fixed: FixedLabels | None = None,
    weights: Sequence[float] = (),
    bias: Sequence[float] = (),
) -> None:
    """Writes it whole or not at all."""
    if unsaved := [model for model in models if not hasattr(model, "save")]:
        raise TypeError(f"Expected models that can be saved. Received: {unsaved[0]!r}")
    if (path.expanduser() / ENSEMBLE).exists():
        raise FileExistsError(f"Expected a new folder. Received {path}, which holds an ensemble.")
    stored = StoredEnsemble(models=len(models), fixed=fixed, weights=weights, bias=bias)
    with replace_folder(path) as folder:
        for number, model in enumerate(models, 1):
            model.save(folder / str(number))
        (folder / ENSEMBLE).write_bytes(msgspec.json.format(msgspec.json.encode(stored)) + b"\n")
