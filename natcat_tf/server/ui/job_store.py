"""Jobs on the disk: a folder each, with `job.json` and any copy of the file."""

import contextlib
import hashlib
import os
import re
import shutil
from collections.abc import Callable, Mapping
from pathlib import Path, PurePosixPath
from typing import IO

import filelock
import msgspec
import platformdirs

from natcat_tf.server.ui.job import Job
from natcat_tf.system.records import digest
from natcat_tf.system.replacing import replace_file, replace_folder

NO_FILE = "0" * 16  # The id of the labels that are tried before a file is opened.


def default_folder() -> Path:
    return platformdirs.user_data_path("natcat") / "ui"


class JobStore:
    """Several servers may share one, since each change starts from what is on the disk."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder.expanduser().resolve()
        self.folder.mkdir(parents=True, exist_ok=True)

    def read(self, id: str) -> Job:
        path = self._folder(id) / "job.json"
        try:
            return msgspec.json.decode(path.read_bytes(), type=Job)
        except FileNotFoundError:
            return Job()
        except msgspec.DecodeError as error:
            raise ValueError(f"{path} is damaged, and was left as it is: {error}") from error

    def change(self, id: str, edit: Callable[[Job], Job]) -> Job:
        """It is on the disk when this returns. If `edit` raises, nothing changes."""
        folder = self._private_folder(id)
        with filelock.FileLock(folder / "lock"):
            job = edit(self.read(id))
            with replace_file(folder / "job.json") as new:
                new.write_bytes(msgspec.json.encode(job))
        return job

    def recent(self) -> dict[str, Job]:
        """Those that have a file, the last changed first."""
        jobs = {}
        for path in sorted(self.folder.glob("*/job.json"), key=os.path.getmtime, reverse=True):
            with contextlib.suppress(ValueError):  # Opening its file says what is wrong.
                if (job := self.read(path.parent.name)).path:
                    jobs[path.parent.name] = job
        return jobs

    def forget(self, id: str) -> None:
        shutil.rmtree(self._folder(id))

    def keep_copy(self, files: Mapping[str, IO[bytes]]) -> tuple[str, Path]:
        """Of one file, or one folder's files by their relative paths. Gives its id and place."""
        tops = {_parts(name)[0] for name in files}
        if len(tops) != 1:
            raise ValueError(f"Expected one file or one folder. Received {len(tops):,}.")
        id = digest({name: _checksum(file) for name, file in files.items()})[:16]
        copy = self._private_folder(id) / "copy"
        with replace_folder(copy) as folder:
            for name, file in files.items():
                (path := folder.joinpath(*_parts(name))).parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as written:
                    shutil.copyfileobj(file, written)
        return id, copy / tops.pop()

    def _folder(self, id: str) -> Path:
        if not re.fullmatch("[0-9a-f]{16}", id):
            raise ValueError(f"Expected a job's id. Received: {id!r:.60}")
        return self.folder / id

    def _private_folder(self, id: str) -> Path:
        (folder := self._folder(id)).mkdir(mode=0o700, exist_ok=True)
        return folder


def id_of(path: Path) -> str:
    return digest(bytes(path.resolve()))[:16]


def _parts(name: str) -> tuple[str, ...]:
    parts = PurePosixPath(name).parts
    # On Windows, a part may hold a drive or a backslash.
    if not parts or any(part == ".." or Path(part).name != part for part in parts):
        raise ValueError(f"Expected a file's name, or its path in a folder. Received: {name!r:.80}")
    return parts


def _checksum(file: IO[bytes]) -> str:
    checksum = hashlib.file_digest(file, "sha256").hexdigest()  # type: ignore[call-overload]
    file.seek(0)
    return checksum
