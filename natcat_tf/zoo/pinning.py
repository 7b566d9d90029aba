"""Naming a model so that another process, or a later day, gets the very same one."""

import functools
import os
import threading
from dataclasses import dataclass
from typing import Any

from natcat_tf.classifiers.classifier import open_classifier
from natcat_tf.storage import catalogue
from natcat_tf.storage.names import HEAD
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.system.records import digest
from natcat_tf.zoo.handles import Handle, resolve

_loading = threading.Lock()  # Or threads that start together would each build the model.


@dataclass(frozen=True)
class PinnedModel:  # Users' pickled estimators hold this name.
    """Small enough to pickle in the place of a model."""

    handle: str
    name: str
    fingerprint: str
    has_labels: bool

    @classmethod
    def of(cls, handle: Handle) -> PinnedModel:
        stored = resolve(handle)
        folder, manifest, handle = stored.folder, stored.manifest, os.fspath(handle)
        if folder.parent.parent == catalogue.ROOT.resolve():
            handle = f"zoo://{folder.parent.name}/{folder.name}"
        elif handle.startswith("hf://"):
            handle = f"{handle.partition('@')[0]}@{folder.name}"
        elif "://" not in handle:
            handle = os.path.abspath(os.path.expanduser(handle))
        return cls(handle, manifest.name, _fingerprint(stored), manifest.fixed is not None)

    def load(self) -> Any:
        """What `zoo.load` gives, shared by everyone in this process who pinned the same model."""
        with _loading:
            return _load(self)


@functools.lru_cache(maxsize=2)
def _load(pinned: PinnedModel) -> Any:
    stored = resolve(pinned.handle)
    if _fingerprint(stored) != pinned.fingerprint:
        raise ValueError(
            f"Expected {pinned.name} as it was when it was chosen. "
            f"Received other weights or settings in {stored.folder}."
        )
    return open_classifier(stored)


def _fingerprint(stored: StoredModel) -> str:
    manifest = stored.manifest
    head = manifest.checksums.get(HEAD)
    return digest(stored.fingerprint, manifest.calibration, manifest.fixed, head)
