"""Putting a saved model in place without ever losing anything."""

import contextlib
import ctypes
import glob
import os
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

import filelock

from natcat_tf.storage.checksums import sha256
from natcat_tf.storage.manifest import MANIFEST
from natcat_tf.storage.manifest import read_manifest

_AT_FDCWD = -100
_EXCHANGE = 2  # Linux's RENAME_EXCHANGE, and macOS's RENAME_SWAP.


def check_replaceable(path: Path) -> None:
    """Only nothing, an empty folder, or a saved model as it was written may be replaced."""
    if not path.exists():
        return
    expected = f"Expected a new path, an empty folder or an earlier save. Received: {path}"
    if not path.is_dir():
        raise FileExistsError(f"{expected}, which is a file.")
    try:
        checksums = read_manifest(path).checksums if (path / MANIFEST).is_file() else {}
    except ValueError as error:
        raise FileExistsError(f"{expected}, where {error}") from error
    files = {MANIFEST, *checksums}
    folders = {Path(name).parent.as_posix() for name in files}
    for entry in path.rglob("*"):
        name = entry.relative_to(path).as_posix()
        if entry.is_symlink() or name not in (files if entry.is_file() else folders):
            raise FileExistsError(f"{expected}, which holds {name}.")
        if name in checksums and sha256(entry) != checksums[name]:
            raise FileExistsError(f"{expected}, whose {name} has been changed since.")
    if path.is_mount() or path.samefile(os.curdir):
        raise FileExistsError(
            "A save replaces its whole folder, so expected neither the working directory nor a "
            f"mount point; name a new folder inside it. Received: {path}"
        )


@contextlib.contextmanager
def replace_folder(path: Path) -> Iterator[Path]:
    """Gives an empty folder, which takes the place of `path` in one step if the block ends well."""
    path = path.expanduser().resolve()
    recover(path)
    check_replaceable(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=path.parent, prefix=_scratch_prefix(path)))
    new = scratch / "new"
    with filelock.FileLock(scratch / "lock"):
        try:
            new.mkdir()
            yield new
            _flush(new)
            check_replaceable(path)  # Writing may have taken long.
            if path.exists():
                shutil.copymode(path, new)  # A private folder stays private.
                if _exchange(new, path):
                    return
                path.rename(scratch / "old")
            new.rename(path)
        finally:
            _clear(scratch, path)


def recover(path: Path) -> None:
    """Clears up after saves to `path` that were killed.

    A file system that cannot swap two folders (NFS, Windows) needs two renames. If a save died
    between them, this puts the previous model back.
    """
    for scratch in path.parent.glob(glob.escape(_scratch_prefix(path)) + "*"):
        if (scratch / "new").is_dir() or (scratch / "old").is_dir():
            with (
                contextlib.suppress(filelock.Timeout),  # That save is still running.
                filelock.FileLock(scratch / "lock", timeout=0),
            ):
                _clear(scratch, path)


def _scratch_prefix(path: Path) -> str:
    return f".{path.name}.natcat-saving-"


def _clear(scratch: Path, path: Path) -> None:
    if (scratch / "old").is_dir() and not path.exists():
        (scratch / "old").rename(path)
    shutil.rmtree(scratch, ignore_errors=True)


def _flush(folder: Path) -> None:
    """Without this, a power cut could keep the rename and lose the files' content."""
    for path in folder.rglob("*"):
        if path.is_file():
            with path.open("rb+") as file:
                os.fsync(file.fileno())


def _exchange(first: Path, second: Path) -> bool:
    """Swaps two folders atomically, and says whether the system could. `os` has no such call."""
    libc = ctypes.CDLL(None) if os.name == "posix" else None
    if rename := getattr(libc, "renameat2", None):
        return rename(_AT_FDCWD, bytes(first), _AT_FDCWD, bytes(second), _EXCHANGE) == 0
    if rename := getattr(libc, "renamex_np", None):
        return rename(bytes(first), bytes(second), _EXCHANGE) == 0
    return False
