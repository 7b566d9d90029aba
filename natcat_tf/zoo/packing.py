"""A model as one file to hand to others."""

import tempfile
from pathlib import Path
from typing import Any

import msgspec

from natcat_tf.storage import archives
from natcat_tf.storage.backbones import BACKBONE_FILES
from natcat_tf.storage.manifest import MANIFEST
from natcat_tf.storage.manifest import write_manifest
from natcat_tf.storage.stored_model import StoredModel

NOTES = ("card.md", "recipe.toml")


def pack(stored: StoredModel, archive: Path, *, with_backbone: bool = False) -> None:
    """Writes an archive for `zoo.load`. `with_backbone` makes one that never needs the Hub."""
    manifest = stored.manifest
    files = {name: stored.folder / name for name in manifest.checksums}
    for path in (stored.folder / name for name in NOTES):
        if path.is_file() and not path.is_symlink():  # No checksum says where a link may lead.
            files[path.name] = path
    if with_backbone and (pinned := manifest.backbone):
        folder, checksums = stored.backbone_folder(), dict(manifest.checksums)
        for name in BACKBONE_FILES:
            files[f"backbone/{name}"] = folder / name
            checksums[f"backbone/{name}"] = pinned.checksums[name]
        manifest = msgspec.structs.replace(manifest, backbone=None, checksums=checksums)
    with tempfile.TemporaryDirectory() as scratch:
        write_manifest(Path(scratch), manifest)
        archives.pack({**files, MANIFEST: Path(scratch) / MANIFEST}, archive)


def pack_saved_model(model: Any, archive: Path) -> None:
    """Writes a loaded model's export as the archive that `tensorflow_hub.load` opens."""
    archives.check_destination(archive)
    with tempfile.TemporaryDirectory() as scratch:
        archives.pack(archives.files_under(model.export(Path(scratch) / "model")), archive)
