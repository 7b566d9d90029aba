"""Models that are unpacked or converted once, and then kept in the cache."""

import contextlib
import shutil
from collections.abc import Callable
from pathlib import Path

from filelock import FileLock

from natcat_tf.storage import archives, importing
from natcat_tf.storage.checksums import sha256
from natcat_tf.storage.manifest import is_saved_model
from natcat_tf.storage.names import MANIFEST
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.system.cache import cache_dir
from natcat_tf.system.records import digest
from natcat_tf.zoo import downloading


def from_archive(archive: Path) -> StoredModel:
    return _once(sha256(archive), lambda scratch: _unpack(archive, scratch, source=archive))


def from_url(url: str, *, refresh: bool) -> StoredModel:
    def make(scratch: Path) -> Path:
        downloading.download(url, scratch / "archive")
        return _unpack(scratch / "archive", scratch, source=downloading.without_secrets(url))

    return _once(digest(url), make, refresh=refresh)


def from_checkpoint(checkpoint: Path) -> StoredModel:
    def make(scratch: Path) -> Path:
        importing.import_checkpoint(checkpoint, scratch / "imported")
        return scratch / "imported"

    paths = [checkpoint / name for name in importing.SOURCE_FILES]
    contents = {path.name: sha256(path) for path in paths if path.is_file()}
    return _once(digest(checkpoint.resolve().name, contents), make)


def _once(key: str, make: Callable[[Path], Path], *, refresh: bool = False) -> StoredModel:
    """The model kept under `key`. If it is absent or damaged, one process makes it; others wait."""
    folder = cache_dir("models") / key
    if not refresh and (stored := _intact(folder)):
        return stored  # With no lock, so that a read-only cache serves.
    with FileLock(folder.with_suffix(".lock")):
        kept = _intact(folder)
        if kept and not refresh:
            return kept
        scratch = folder.with_suffix(".partial")
        shutil.rmtree(scratch, ignore_errors=True)  # What a killed process left.
        scratch.mkdir()
        try:
            made = StoredModel.open(make(scratch))
            if kept and kept.is_same_as(made):
                return kept  # Another process may be reading it.
            shutil.rmtree(folder, ignore_errors=True)
            made.folder.rename(folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)
    return StoredModel.open(folder)


def _intact(folder: Path) -> StoredModel | None:
    with contextlib.suppress(ValueError, FileNotFoundError):
        return StoredModel.open(folder)
    return None


def _unpack(archive: Path, scratch: Path, *, source: object) -> Path:
    """The model's folder, which people pack either by itself or inside others."""
    archives.unpack(archive, scratch / "unpacked", source=source)
    models = {path for path in scratch.rglob("*") if path.is_dir() and is_saved_model(path)}
    outermost = [path for path in models if path.parent not in models]  # The others are members.
    if len(outermost) != 1:
        raise ValueError(
            f"Expected an archive of one saved model, with its {MANIFEST}. "
            f"Received {len(outermost)} in {source}."
        )
    return outermost[0]
