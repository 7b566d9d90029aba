"""What tells one backbone's files from another's, wherever they lie."""

from pathlib import Path

from natcat_tf.storage.backbones import BACKBONE_FILES
from natcat_tf.storage.checksums import sha256
from natcat_tf.storage.stored_model import digest


def backbone_key(folder: Path) -> str:
    return digest([sha256(folder / name) for name in BACKBONE_FILES])
