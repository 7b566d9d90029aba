"""Putting a file or a folder in place, whole or not at all."""

import contextlib
import ctypes
import glob
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import filelock

_AT_FDCWD = -100
_EXCHANGE = 2  # Linux's RENAME_EXCHANGE, and macOS's RENAME_SWAP.


@contextlib.contextmanager
def replace_file(path: Path) -> Iterator[Path]:
    """Gives a path to write, which takes the place of `path` in one step if the block ends well."""
    with _scratch(path) as scratch:
        yield (new := scratch / "new")
        _flush(new)
        if path.exists():
            shutil.copymode(path, new)  # A private file stays private.
        new.replace(path)


@contextlib.contextmanager
def replace_folder(path: Path, check: Callable[[Path], None] = lambda _: None) -> Iterator[Path]:
    """Gives an empty folder, which takes the place of `path` in one step if the block ends well.

    `check` raises if what is at `path` must not be lost.
    """
    path = path.expanduser().resolve()
    recover(path)
    check(path)
    with _scratch(path) as scratch:
        (new := scratch / "new").mkdir()
        yield new
        _flush(new)
        check(path)  # Writing may have taken long.
        if path.exists():
            shutil.copymode(path, new)  # A private folder stays private.
            if _exchange(new, path):
                return
            path.rename(scratch / "old")
        new.rename(path)


@contextlib.contextmanager
def _scratch(path: Path) -> Iterator[Path]:
    """A folder beside `path`, on the same disk, which is locked while it is in use."""
    recover(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = Path(tempfile.mkdtemp(dir=path.parent, prefix=_scratch_prefix(path)))
    with filelock.FileLock(scratch / "lock"):
        try:
            yield scratch
        finally:
            _clear(scratch, path)


def recover(path: Path) -> None:
    """Clears up after saves to `path` that were killed.

    A file system that cannot swap two folders (NFS, Windows) needs two renames. If a save died
    between them, this puts the previous folder back.
    """
    for scratch in path.parent.glob(glob.escape(_scratch_prefix(path)) + "*"):
        if (scratch / "new").exists() or (scratch / "old").is_dir():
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


def _flush(new: Path) -> None:
    """Without this, a power cut could keep the rename and lose the files' content."""
    for path in (new, *new.rglob("*")):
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
