"""Reads what older releases saved, as today's format. Nothing on the disk is changed.

Format 2 added `precision` and three kinds. Format 3 added `members`; until then an ensemble had
`ensemble.json` in the place of a manifest, with its head inside.
"""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from natcat_tf.storage.arrays import encode_arrays
from natcat_tf.storage.checksums import sha256
from natcat_tf.storage.names import HEAD, MANIFEST
from natcat_tf.system.records import Record

ENSEMBLE = "ensemble.json"


def upgraded(fields: dict[str, Any]) -> dict[str, Any]:
    """A manifest's fields in format 3. Each field that a format added has a default."""
    return fields | {"format_version": 3}


class _OldLabels(Record, frozen=True):
    labels: dict[str, str]
    multi_label: bool
    threshold: float | None
    temperature: float


class _OldEnsemble(Record, frozen=True, kw_only=True):
    format_version: Literal[1] = 1
    models: Annotated[int, msgspec.Meta(ge=1)]
    fixed: _OldLabels | None = None
    weights: Sequence[float] = ()
    bias: Sequence[float] = ()

    def __post_init__(self) -> None:
        if not len(self.weights) == len(self.bias) == len(self.fixed.labels if self.fixed else ()):
            raise ValueError("Expected a weight and a bias for each label")


def is_old_ensemble(folder: Path) -> bool:
    return os.path.isfile(folder / ENSEMBLE) and not (folder / MANIFEST).exists()


def read_old_ensemble(
    folder: Path, read_manifest: Callable[[Path], Any]
) -> tuple[bytes, dict[str, bytes]]:
    """The manifest that it would have today, and its head's file if it has labels."""
    try:
        old = msgspec.json.decode((folder / ENSEMBLE).read_bytes(), type=_OldEnsemble)
    except msgspec.DecodeError as error:
        raise ValueError(f"{folder / ENSEMBLE} is damaged or of a newer format: {error}") from error
    members = [read_manifest(folder / str(number + 1)) for number in range(old.models)]
    temperature = float(np.mean([(m.fixed or m.calibration).temperature for m in members]))
    fixed, weights, bias = old.fixed, old.weights, old.bias
    if not fixed and (own := next((member.fixed for member in members if member.fixed), None)):
        fixed = _OldLabels(own.labels, own.multi_label, own.threshold, temperature)
        weights, bias = [1.0] * len(own.labels), [0.0] * len(own.labels)
    head = {"weights": np.array(weights, np.float32), "bias": np.array(bias, np.float32)}
    files = {HEAD: encode_arrays(head)} if fixed else {}
    fields = {
        "format_version": 3,
        "name": "ensemble",
        "network": {"kind": "ensemble"},
        "backbone": None,
        "members": old.models,
        "calibration": {"temperature": temperature},
        "fixed": fixed,
        "checksums": {name: sha256(content) for name, content in files.items()},
    }
    return msgspec.json.encode(fields), files
