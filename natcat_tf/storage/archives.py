"""A folder as one file, and back."""

import gzip
import io
import lzma
import os
import shutil
import tarfile
import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path

from tqdm.auto import tqdm

from natcat_tf.storage.limits import check_size
from natcat_tf.system.replacing import replace_file

_DAMAGE = (
    tarfile.TarError,
    zipfile.BadZipFile,
    gzip.BadGzipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    RuntimeError,  # A zip with a password, or with a method that Python lacks.
)


def unpack(archive: Path, folder: Path, *, source: object) -> None:
    """Extracts a tar or zip. Nothing lands outside `folder`. Errors name the `source`."""
    try:
        if tarfile.is_tarfile(archive):
            _unpack_tar(archive, folder, source)
        else:
            with zipfile.ZipFile(archive) as zipped:
                members = zipped.infolist()
                check_size(source, sum(member.file_size for member in members), len(members))
                zipped.extractall(folder)  # It drops ".." and roots from names, and makes no links.
    except _DAMAGE as error:
        raise ValueError(
            f"Expected a whole tar or zip archive of a model. Received {source}: {error}"
        ) from error


def _unpack_tar(archive: Path, folder: Path, source: object) -> None:
    size = 0
    with tarfile.open(archive) as tar:
        for count, member in enumerate(tar, start=1):
            size += abs(member.size)
            check_size(source, size, count)
            if not (member.isfile() or member.isdir()):
                raise tarfile.TarError(f"{member.name!r} is a link or a device")
            # Not `tar.extract`, whose filter lets an absolute name pass as a relative one.
            target = (folder / member.name).resolve()
            if not target.is_relative_to(folder.resolve()):
                raise tarfile.TarError(f"{member.name!r} leads outside the archive's folder")
            if content := tar.extractfile(member):
                target.parent.mkdir(parents=True, exist_ok=True)
                with target.open("wb") as file:
                    shutil.copyfileobj(content, file)


def check_destination(archive: Path) -> None:
    if not archive.name.endswith((".tar.gz", ".tgz")):
        raise ValueError(f"Expected an archive's name to end in .tar.gz. Received: {archive}")
    if os.path.lexists(archive):
        raise FileExistsError(f"Expected a new file to pack into. Received: {archive}")


def pack(files: Mapping[str, Path | bytes], archive: Path) -> None:
    """Writes a new .tar.gz, whole or not at all. The same files always give the same bytes."""
    check_destination(archive)
    sizes = {n: len(c) if isinstance(c, bytes) else c.stat().st_size for n, c in files.items()}
    total = sum(sizes.values())
    with replace_file(archive) as partial:
        with (
            # Weights hardly compress, so the fastest level loses little.
            gzip.GzipFile(partial, "wb", compresslevel=1, mtime=0) as packed,
            tqdm.wrapattr(packed, "write", total, desc="packing", delay=1, disable=None) as counted,
            tarfile.open(fileobj=counted, mode="w") as tar,
        ):
            # tensorflow_hub makes no folder that the archive does not list.
            folders = {parent.as_posix() for name in files for parent in Path(name).parents[:-1]}
            for name in sorted(folders):
                member = tarfile.TarInfo(name)
                member.type, member.mode = tarfile.DIRTYPE, 0o755
                tar.addfile(member)
            for name, content in sorted(files.items()):
                member = tarfile.TarInfo(name)  # Unlike `tar.add`, it records no user's name.
                member.size = sizes[name]
                with (
                    io.BytesIO(content)
                    if isinstance(content, bytes)
                    else content.open("rb") as file
                ):
                    tar.addfile(member, file)
        check_destination(archive)


def files_under(folder: Path) -> dict[str, Path]:
    paths = (path for path in folder.rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path for path in paths}
