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
from natcat_tf.storage.checksums import sha256, verify
from natcat_tf.storage.manifest import Manifest, read_manifest, write_manifest
from natcat_tf.storage.replacing import replace_folder

if TYPE_CHECKING:
    from natcat_tf.models.network import Network

WEIGHTS = "weights.safetensors"  # What training changed.
HEAD = "head.safetensors"  # A fixed-label classifier's map from features to logits.
CATEGORIES = "categories.tsv"  # What `tag` chooses from.


@dataclass(frozen=True)
class StoredModel:
    folder: Path
    manifest: Manifest

    @classmethod
    def open(cls, folder: Path) -> "StoredModel":
        manifest = read_manifest(folder)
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
        return digest(manifest.network, manifest.backbone, arrays)

    def arrays(self, name: str) -> dict[str, np.ndarray]:
        return safetensors.numpy.load_file(self.folder / name)

    def network(self, *, dtype: str = "float32") -> "Network":
        from natcat_tf.storage.networks import build_network  # Reading a manifest needs no Keras.

        pinned = self.manifest.backbone
        backbone = backbones.fetch(pinned) if pinned else self.folder / "backbone"
        network = build_network(self.manifest.network, backbone, dtype=dtype)
        network.apply_trained_weights(self.arrays(WEIGHTS))
        return network

    def save_copy(self, path: Path, manifest: Manifest, extra: Mapping[str, bytes]) -> None:
        verify(self.folder, self.manifest.checksums)
        files = {name: self.folder / name for name in self.manifest.checksums}
        write_model(path, manifest, {**files, **extra})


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
