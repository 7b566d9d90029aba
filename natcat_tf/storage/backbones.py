"""Fetching a pinned public backbone once."""

from pathlib import Path

from natcat_tf.backbones.family import BACKBONE_FILES
from natcat_tf.storage import hub
from natcat_tf.storage.checksums import sha256, verify
from natcat_tf.storage.manifest import Backbone
from natcat_tf.system.records import digest
from natcat_tf.system.unchanged import remembered_checksum


def pin(repository: str, revision: str | None = None) -> Backbone:
    """Downloads a backbone and records exactly what came."""
    folder = hub.download(repository, BACKBONE_FILES, revision)
    return Backbone(repository=repository, revision=folder.name, checksums=checksums(folder))


def checksums(folder: Path) -> dict[str, str]:
    return {name: sha256(folder / name) for name in BACKBONE_FILES}


def fetch(backbone: Backbone) -> Path:
    """The verified folder of `backbone`. Only the first call needs the network."""
    folder = hub.download(backbone.repository, BACKBONE_FILES, backbone.revision)
    verify(folder, backbone.checksums, lambda path: remembered_checksum(path, sha256))
    return folder


def backbone_key(folder: Path) -> str:
    """What tells one backbone's files from another's, wherever they lie."""
    return digest(list(checksums(folder).values()))
