"""Converted models on disk, each made once."""

import atexit
import contextlib
import functools
import gc
import os
import shutil
import tempfile
import zlib
from collections.abc import Callable
from importlib import metadata
from pathlib import Path

import msgspec
from filelock import FileLock

from natcat_tf.models.network import Network, Traits
from natcat_tf.system.cache import cache_dir
from natcat_tf.system.records import digest
from natcat_tf.system.unchanged import remembered_checksum

MODEL, RECORD = "model.tflite", "record.json"
MAX_BYTES = 4 * 2**30  # Beyond it, those used longest ago are deleted.


class _Record(msgspec.Struct):
    checksum: str
    traits: Traits


def converted(
    fingerprint: str, precision: str, load_network: Callable[[], Network]
) -> tuple[Path, Traits]:
    name = digest(fingerprint, precision, _code_checksums())
    try:
        folder = cache_dir("converted") / name
        traits = _read(folder) or _make(folder, precision, load_network)
    except OSError:  # The cache is read-only, as it often is in a container.
        folder = _scratch() / name
        traits = _read(folder) or _make(folder, precision, load_network)
    return folder / MODEL, traits


def _read(folder: Path) -> Traits | None:
    """None if the conversion is missing or damaged."""
    try:
        record = msgspec.json.decode((folder / RECORD).read_bytes(), type=_Record)
        whole = record.checksum == remembered_checksum(folder / MODEL, _checksum)
    except OSError, msgspec.DecodeError:
        return None
    with contextlib.suppress(OSError):
        (folder / RECORD).touch()
    return record.traits if whole else None


def _make(folder: Path, precision: str, load_network: Callable[[], Network]) -> Traits:
    with FileLock(folder.parent / "lock"):
        if traits := _read(folder):  # Another process was first.
            return traits
        network = load_network()
        from natcat_tf.runtime.lite_converter import convert

        # Unlinked, not overwritten: a running process may have the old file mapped.
        shutil.rmtree(folder, ignore_errors=True)
        _make_room(folder.parent)
        folder.mkdir()
        convert(network, precision, folder / MODEL)
        record = _Record(_checksum(folder / MODEL), network.traits())
        (folder / RECORD).write_bytes(msgspec.json.encode(record))
    del network
    gc.collect()  # Keras's objects refer to each other, and hold all the weights.
    return record.traits


def _make_room(root: Path) -> None:
    files = {f: [file.stat() for file in f.iterdir()] for f in root.iterdir() if f.is_dir()}
    used = {f: max((stat.st_mtime for stat in stats), default=0) for f, stats in files.items()}
    total = 0
    for folder in sorted(files, key=used.__getitem__, reverse=True):
        total += sum(stat.st_size for stat in files[folder])
        if total > MAX_BYTES:
            shutil.rmtree(folder, ignore_errors=True)


def _checksum(path: Path) -> str:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return f"{checksum:08x}"


def _code_checksums() -> list[object]:
    """So that a release with other maths never runs an older one's conversion."""
    package = Path(__file__).parents[1]
    patterns = ("models/*.py", "backbones/*.py", "text/padding.py", "runtime/lite_converter.py")
    sources = [path for pattern in patterns for path in sorted(package.glob(pattern))]
    # TensorFlow and Keras have no part in a conversion once it is made. Its traits hold token ids.
    versions = [metadata.version(name) for name in ("ai-edge-litert", "tokenizers")]
    return [*versions, *map(_checksum, sources)]


@functools.cache
def _scratch() -> Path:
    folder, maker = Path(tempfile.mkdtemp(prefix="natcat-")), os.getpid()

    @atexit.register
    def remove() -> None:
        if os.getpid() == maker:  # A forked worker that ends must leave it for the others.
            shutil.rmtree(folder, ignore_errors=True)

    return folder
