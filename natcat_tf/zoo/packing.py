"""A model as one file to hand to others."""

import tempfile
from pathlib import Path
from typing import Any

from natcat_tf.storage import archives
from natcat_tf.storage.stored_model import StoredModel

NOTES = ("card.md", "recipe.toml")


def pack(stored: StoredModel, archive: Path, *, with_backbone: bool = False) -> None:
    """Writes an archive for `zoo.load`. `with_backbone` makes one that never needs the Hub."""
    files = (stored.with_own_backbones() if with_backbone else stored).contents()
    for path in (stored.folder / name for name in NOTES):
        if path.is_file() and not path.is_symlink():  # No checksum says where a link may lead.
            files[path.name] = path
    archives.pack(files, archive)


def pack_saved_model(model: Any, archive: Path) -> None:
    """Writes a loaded model's export as the archive that `tensorflow_hub.load` opens."""
    archives.check_destination(archive)
    with tempfile.TemporaryDirectory() as scratch:
        archives.pack(archives.files_under(model.export(Path(scratch) / "model")), archive)
