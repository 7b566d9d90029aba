"""Fetching a pinned public backbone once."""

from pathlib import Path

import huggingface_hub
from huggingface_hub.errors import LocalEntryNotFoundError

from natcat_tf.storage.checksums import sha256, verify
from natcat_tf.storage.manifest import Backbone

BACKBONE_FILES = ("config.json", "tokenizer.json", "model.safetensors")


def pin(repository: str, revision: str | None = None) -> Backbone:
    """Downloads a backbone and records exactly what came."""
    folder = _download(repository, revision)
    checksums = {name: sha256(folder / name) for name in BACKBONE_FILES}
    return Backbone(repository=repository, revision=folder.name, checksums=checksums)


def fetch(backbone: Backbone) -> Path:
    """The verified folder of `backbone`. Only the first call needs the network."""
    folder = _download(backbone.repository, backbone.revision)
    verify(folder, backbone.checksums)
    return folder


def _download(repository: str, revision: str | None) -> Path:
    # With a commit as the revision, the Hub client answers from its cache without a request.
    try:
        for name in BACKBONE_FILES:
            folder = Path(
                huggingface_hub.hf_hub_download(repository, name, revision=revision)
            ).parent
            revision = folder.name
    except LocalEntryNotFoundError as error:
        raise ConnectionError(
            f"The backbone {repository} is not cached and huggingface.co cannot be reached. "
            "It is downloaded once; after that the model works offline."
        ) from error
    return folder
