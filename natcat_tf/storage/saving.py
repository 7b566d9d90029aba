"""Writing a model's folder without ever losing anything."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from natcat_tf.storage.checksums import sha256
from natcat_tf.storage.manifest import Manifest, read_manifest
from natcat_tf.storage.names import MANIFEST
from natcat_tf.storage.stored_model import StoredModel
from natcat_tf.system.replacing import replace_folder


def write_model(path: Path, manifest: Manifest, files: Mapping[str, Path | bytes]) -> None:
    """A new model. `files` are copied or written under their names."""
    save(StoredModel(path, manifest, {}).with_fields(checksums={}).with_files(files), path)


def save(stored: StoredModel, path: Path) -> None:
    """Writes it whole or not at all, in today's format."""
    contents = stored.contents()
    with replace_folder(path, check_replaceable) as folder:
        for name, content in contents.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                shutil.copyfile(content, folder / name)
            else:
                (folder / name).write_bytes(content)


def check_replaceable(path: Path) -> None:
    """Only nothing, an empty folder, or a saved model as it was written may be replaced."""
    if not path.exists():
        return
    expected = f"Expected a new path, an empty folder or an earlier save. Received: {path}"
    if not path.is_dir():
        raise FileExistsError(f"{expected}, which is a file.")
    try:
        checksums = _listed(path)
    except ValueError as error:
        raise FileExistsError(f"{expected}, where {error}") from error
    folders = {parent.as_posix() for name in checksums for parent in Path(name).parents}
    for entry in path.rglob("*"):
        name = entry.relative_to(path).as_posix()
        if entry.is_symlink() or name not in (checksums if entry.is_file() else folders):
            raise FileExistsError(f"{expected}, which holds {name}.")
        if checksums.get(name) and sha256(entry) != checksums[name]:
            raise FileExistsError(f"{expected}, whose {name} has been changed since.")
    if path.is_mount() or path.samefile(os.curdir):
        raise FileExistsError(
            "A save replaces its whole folder, so expected neither the working directory nor a "
            f"mount point; name a new folder inside it. Received: {path}"
        )


def _listed(folder: Path) -> dict[str, str | None]:
    """The files that a save there wrote, with their checksums. A manifest has none."""
    if not (folder / MANIFEST).is_file():
        return {}
    manifest = read_manifest(folder)
    listed = {MANIFEST: None, **manifest.checksums}
    for number in range(1, manifest.members + 1):
        listed |= {f"{number}/{k}": v for k, v in _listed(folder / str(number)).items()}
    return listed
