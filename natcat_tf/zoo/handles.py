"""From whatever names a model to its verified folder. It needs no TensorFlow."""

import os
import re
from pathlib import Path

from natcat_tf.storage import catalogue, hub, importing
from natcat_tf.storage.limits import check_size
from natcat_tf.storage.manifest import is_saved_model, read_manifest
from natcat_tf.storage.names import MANIFEST
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.system import replacing
from natcat_tf.zoo import cached, downloading

type Handle = str | os.PathLike[str]

_ON_THE_HUB = re.compile(r"(?P<repository>[\w.-]+/[\w.-]+)(@(?P<revision>\w[\w./-]*))?")


def resolve(handle: Handle, *, refresh: bool = False) -> StoredModel:
    """Finds the model, fetching it if need be, and checks its files. See `load` for handles."""
    if isinstance(handle, os.PathLike):
        return _from_path(Path(handle))
    if not isinstance(handle, str):
        raise TypeError(f"Expected a model's name, path or URL. Received: {handle!r:.80}")
    match handle.split("://", 1):
        case [_]:
            return _from_name_or_path(handle)
        case ["zoo", name]:
            return StoredModel.open(catalogue.find(name))
        case ["hf", address]:
            return _from_hub(address, refresh)
        case ["https" | "http", _]:
            return cached.from_url(handle, refresh=refresh)
    raise ValueError(
        "Expected a URL that starts with https://, hf:// or zoo://. "
        f"Received: {downloading.without_secrets(handle)}"
    )


def _from_name_or_path(handle: str) -> StoredModel:
    path = Path(handle)
    is_model = is_saved_model(path) or importing.is_checkpoint(path)
    if catalogue.has(handle):
        shipped = StoredModel.open(catalogue.find(handle))
        if is_model and _from_path(path).manifest != shipped.manifest:
            raise ValueError(
                f"Expected ./{handle} for the model in that folder, or zoo://{handle} for the "
                f"zoo's, which differs. Received {handle!r}, which could be either."
            )
        return shipped
    _undo_killed_save(path)
    is_path = path.is_absolute() or handle.startswith((".", "~")) or (handle and path.exists())
    return _from_path(path) if is_path else StoredModel.open(catalogue.find(handle))


def _from_path(path: Path) -> StoredModel:
    path = path.expanduser()
    _undo_killed_save(path)
    if not path.exists():
        raise FileNotFoundError(
            f"Expected a saved model or an archive. Received no such path: {path}"
        )
    if path.is_file():
        return cached.from_archive(path)
    if importing.is_checkpoint(path) and not (path / MANIFEST).exists():
        return cached.from_checkpoint(path)
    return StoredModel.open(path)


def _undo_killed_save(path: Path) -> None:
    if not path.exists():
        replacing.recover(path.resolve())


def _from_hub(address: str, refresh: bool) -> StoredModel:
    if not (parts := _ON_THE_HUB.fullmatch(address)) or ".." in address:
        raise ValueError(
            f"Expected hf://owner/repo or hf://owner/repo@revision. Received: hf://{address}"
        )
    folder = hub.download(parts["repository"], [MANIFEST], parts["revision"], refresh=refresh)
    names, waiting = [], [""]
    while waiting:  # The model's folder, and then its members'.
        prefix = waiting.pop()
        hub.download(parts["repository"], [prefix + MANIFEST], folder.name)
        manifest = read_manifest(folder / prefix)
        names += [prefix + name for name in (MANIFEST, *manifest.checksums)]
        waiting += [f"{prefix}{number + 1}/" for number in range(manifest.members)]
        check_size(f"hf://{address}", 0, len(names))
    hub.download(parts["repository"], names, folder.name)
    return StoredModel.open(folder)
