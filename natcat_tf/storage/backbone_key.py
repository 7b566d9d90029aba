"""What tells one backbone's files from another's, wherever they lie."""

from pathlib import Path

from natcat_tf.storage import backbones
from natcat_tf.storage.checksums import digest


def backbone_key(folder: Path) -> str:
    return digest(list(backbones.checksums(folder).values()))
