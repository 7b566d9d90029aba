"""Where results go. A file gets its name only once it is whole."""

import contextlib
import dataclasses
import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import IO

import filelock
from xopen import xopen

from natcat_tf.tables import formats, xlsx
from natcat_tf.tables.table import Table


@dataclasses.dataclass
class Destination:
    """A file, or standard output if `path` is None."""

    path: Path | None
    format: str | None = None
    overwrite: bool = False

    def __post_init__(self) -> None:
        if self.path is None:
            return
        extension = formats.suffix(self.path)
        if self.format is None and extension not in (".json", ".txt", ".xlsm"):
            self.format = formats.SUFFIXES.get(extension)
        if self.format is None or (self.is_binary and self.compression):
            raise ValueError(
                "Expected an output that ends in .parquet or .xlsx, or in .csv, .tsv or .jsonl and "
                f"perhaps {', '.join(formats.COMPRESSIONS)}. Received: {self.path}"
            )
        if not self.path.parent.is_dir():
            raise FileNotFoundError(
                f"Expected an output in a folder that exists. Received: {self.path}"
            )

    @property
    def is_binary(self) -> bool:
        return self.format in ("parquet", "xlsx")

    @property
    def compression(self) -> str | None:
        extension = self.path.suffix.lower() if self.path else ""
        return extension[1:] if extension in formats.COMPRESSIONS else None

    @property
    def work_folder(self) -> Path | None:
        """Holds the unfinished file and the progress so far, on the output's own disk."""
        return Path(f"{self.path.resolve()}.natcat-partial") if self.path else None

    def format_for(self, table: Table) -> str:
        return self.format or (table.format if table.format in ("csv", "jsonl") else "tsv")

    def check_is_free(self, input_path: str | None = None) -> None:
        with contextlib.suppress(OSError):  # What does not exist is not the input.
            given = os.stat(sys.stdin.fileno() if input_path == "-" else input_path or "")
            taken = os.stat(self.path or sys.stdout.fileno())
            if os.path.samestat(given, taken) and given.st_size:
                raise ValueError(f"Expected an output other than the input. Received: {input_path}")
        if self.path and self.path.exists() and not (self.overwrite and self.path.is_file()):
            raise FileExistsError(
                "Expected a new output file, or --overwrite to replace one. "
                f"Received one that exists: {self.path}"
            )

    def check_holds(self, table: Table, added: list[str]) -> None:
        if taken := set(table.columns).intersection(added):
            raise ValueError(
                f"Expected to add columns that {table.name} lacks; name them otherwise with "
                f"--prefix. Received a table that already has: {', '.join(sorted(taken))}"
            )
        if self.format == "xlsx":
            xlsx.check_fits(table, len(added))

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        folder = self.work_folder
        if self.path is None or folder is None:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
            return
        folder.mkdir(mode=0o700, exist_ok=True)
        unfinished = folder / "output.part"
        with _only_run(folder, self.path):
            try:
                with open(unfinished, "wb") as file:
                    with (
                        open(file.fileno(), "wb", closefd=False) as plain,
                        xopen(plain, "wb", threads=0, format=self.compression) as packed,
                    ):
                        yield packed
                    os.fsync(file.fileno())
                self.check_is_free()
                if self.path.exists():
                    shutil.copymode(self.path, unfinished)
                unfinished.replace(self.path.resolve())
            except BaseException:
                unfinished.unlink(missing_ok=True)
                if not any(path.stat().st_size for path in folder.glob("*.jsonl")):
                    shutil.rmtree(folder, ignore_errors=True)
                raise
        shutil.rmtree(folder, ignore_errors=True)


def _only_run(folder: Path, output: Path) -> contextlib.AbstractContextManager:
    try:
        return filelock.FileLock(folder / "run.lock").acquire(blocking=False)
    except filelock.Timeout:
        raise OSError(
            f"Expected an output that no other run is writing. Received: {output}"
        ) from None
