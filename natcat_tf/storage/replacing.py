"""Putting a saved model in place without ever losing anything."""

import contextlib
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from natcat_tf.storage.manifest import MANIFEST, read_manifest


def check_replaceable(path: Path) -> None:
    """Only nothing, an empty folder, or a saved model with no other files may be replaced."""
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    ours = {MANIFEST, *read_manifest(path).checksums} if (path / MANIFEST).is_file() else set()
    present = {file.relative_to(path).as_posix() for file in path.rglob("*") if not file.is_dir()}
    if not ours or present - ours:
        raise FileExistsError(
            f"Expected a new path, an empty folder or an earlier save. Received: {path}, "
            f"which holds {min(present - ours, default='something else')}."
        )


@contextlib.contextmanager
def replace_folder(path: Path) -> Iterator[Path]:
    path = path.resolve()
    check_replaceable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=f".{path.name}.") as scratch:
        new = Path(scratch) / "new"
        new.mkdir()
        yield new
        if path.exists():
            shutil.move(path, Path(scratch) / "old")
        new.rename(path)
