"""A model as a folder: a manifest and the files that it lists."""

import hashlib
import shutil
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import safetensors.numpy

from natcat_tf.storage import backbones
from natcat_tf.storage.checksums import sha256
from natcat_tf.storage.checksums import verify
from natcat_tf.storage.manifest import MANIFEST
from natcat_tf.storage.manifest import Manifest
from natcat_tf.storage.manifest import read_manifest
from natcat_tf.storage.manifest import write_manifest
from natcat_tf.system.replacing import replace_folder

if TYPE_CHECKING:
    from natcat_tf.models.network import Network

WEIGHTS = "weights.safetensors"  # What training changed.
HEAD = "head.safetensors"  # A fixed-label classifier's map from features to logits.
CATEGORIES = "categories.tsv"  # What `tag` chooses from.
OWN_BACKBONE = tuple(f"backbone/{name}" for name in backbones.BACKBONE_FILES)


@dataclass(frozen=True)
class StoredModel:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> "StoredModel":
        manifest = read_manifest(folder)
        _check_nothing_is_unlisted(folder, manifest)
        verify(folder, manifest.checksums)
        return cls(folder.resolve(), manifest)

    @property
    def fingerprint(self) -> str:
        """Changes whenever the network's outputs could."""
        manifest = self.manifest
        arrays = {
            name: checksum
            for name, checksum in manifest.checksums.items()
            if name == WEIGHTS or name.startswith("backbone/")
        }
        rounding = [] if manifest.precision == "float32" else [manifest.precision]
        return digest(manifest.network, manifest.backbone, arrays, *rounding)

    def with_precision(self, precision: str) -> "StoredModel":
        return StoredModel(self.folder, msgspec.structs.replace(self.manifest, precision=precision))

    def read(self, name: str) -> bytes:
        """One of the listed files, as it was when the model was opened."""
        path = self.folder / name
        content = path.read_bytes() if path.is_file() else b""
        if hashlib.sha256(content).hexdigest() != self.manifest.checksums[name]:
            raise ValueError(
                f"Expected {path} as it was when {self.manifest.name} was loaded. It has been "
                "removed or replaced since."
            )
        return content

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        try:
            arrays = safetensors.numpy.load(self.read(name))
        except safetensors.SafetensorError as error:
            raise ValueError(f"{self.folder / name} is damaged: {error}") from error
        for key, array in arrays.items():
            if not np.isfinite(array).all():
                raise ValueError(f"{self.folder / name} is damaged: {key!r} has NaN or infinity.")
        return arrays

    def head(self, weights_shape: tuple[int, ...]) -> dict[str, np.ndarray]:
        arrays, expected = self.arrays(HEAD), {"bias": weights_shape[-1:], "weights": weights_shape}
        if (found := {name: array.shape for name, array in arrays.items()}) != expected:
            raise ValueError(
                f"{self.folder / HEAD} is damaged. Expected arrays {expected}. Received: {found}"
            )
        return arrays

    def backbone_folder(self) -> Path:
        pinned = self.manifest.backbone
        if pinned:
            return backbones.fetch(pinned)
        verify(self.folder, {name: self.manifest.checksums[name] for name in OWN_BACKBONE})
        return self.folder / "backbone"

    def network(self, *, dtype: str = "float32") -> "Network":
        backbone = self.backbone_folder()
        backbones.check(backbone)
        from natcat_tf.storage.networks import build_network  # Reading a manifest needs no Keras.

        weights = self.arrays(WEIGHTS)
        try:
            network = build_network(self.manifest.network, backbone, dtype=dtype)
            network.apply_trained_weights(weights)
        except Exception as error:  # The tokenizers library raises nothing narrower.
            raise ValueError(
                f"The model in {self.folder} is damaged: its files do not make the network that "
                f"{MANIFEST} describes. Received: {error!r:.300}"
            ) from error
        return network

    def save_copy(self, path: Path, manifest: Manifest, extra: Mapping[str, bytes]) -> None:
        files = {name: self.read(name) for name in self.manifest.checksums if name not in extra}
        write_model(path, manifest, {**files, **extra})


def _check_nothing_is_unlisted(folder: Path, manifest: Manifest) -> None:
    needed = {WEIGHTS, HEAD} if manifest.fixed else {WEIGHTS}
    if manifest.backbone:
        unlisted = needed - manifest.checksums.keys()
        unlisted |= set(backbones.BACKBONE_FILES) - manifest.backbone.checksums.keys()
    else:
        unlisted = {*needed, *OWN_BACKBONE} - manifest.checksums.keys()
    if unlisted:
        raise ValueError(
            f"{folder / MANIFEST} is damaged. Expected a checksum for each file that the model "
            f"needs. Received none for {', '.join(sorted(unlisted))}."
        )


def write_model(path: Path, manifest: Manifest, files: Mapping[str, Path | bytes]) -> None:
    """Writes a model whole or not at all. `files` are copied or written under their names."""
    with replace_folder(path) as folder:
        for name, content in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            if isinstance(content, Path):
                shutil.copyfile(content, folder / name)
            else:
                (folder / name).write_bytes(content)
        checksums = {name: sha256(folder / name) for name in sorted(files)}
        write_manifest(folder, msgspec.structs.replace(manifest, checksums=checksums))


def encode_arrays(arrays: Mapping[str, np.ndarray]) -> bytes:
    # safetensors writes an array's memory as it lies, so a transposed view would be scrambled.
    return safetensors.numpy.save({name: np.asarray(a, order="C") for name, a in arrays.items()})


def digest(*values: object) -> str:
    return hashlib.sha256(msgspec.json.encode(values, order="sorted")).hexdigest()
