"""Where results go. A file gets its name only once it is whole."""

import contextlib
import dataclasses
import os
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import IO

import filelock
from xopen import xopen

from natcat_tf.system.replacing import replace_file
from natcat_tf.tables import formats, writing, xlsx
from natcat_tf.tables.table import Chunk, Table

type Write = Callable[[dict[str, type], Iterable[Chunk]], None]


@dataclasses.dataclass
class Destination:
    """A file, or standard output if `path` is None."""

    path: Path | None
    format: str | None = None
    overwrite: bool = False
    values_only: bool = False  # From xlsx to xlsx, write a new workbook rather than the user's.

    def __post_init__(self) -> None:
        if self.path is None:
            return
        extension = formats.suffix(self.path)
        if self.format is None and formats.SUFFIXES.get(extension) in formats.OUTPUT_FORMATS:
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

    @contextlib.contextmanager
    def open(self, table: Table) -> Iterator[Write]:
        """Claims the output for the table's rows, and gives `write(added, chunks)`, to call once.

        `added` has each new column's name and type. A chunk pairs some of the table's rows with
        the new cells of each. To write only some rows, or in another order, set `values_only`.
        """
        if self.values_only:
            table = dataclasses.replace(table, sheet=None)
        self._check_keeps(table)
        format = self.format or (table.format if table.format in ("csv", "jsonl") else "tsv")

        def write(added: dict[str, type], chunks: Iterable[Chunk]) -> None:
            def checked() -> Iterator[Chunk]:
                for chunk in chunks:
                    self.check_holds(table, list(added))  # A pipe's columns can still grow.
                    yield chunk

            self.check_holds(table, list(added))
            writing.write_table(file, format, table, added, checked())

        with self.binary_file() as file:
            yield write

    def check_holds(self, table: Table, added: list[str]) -> None:
        if taken := set(table.columns).intersection(added):
            raise ValueError(
                f"Expected to add columns that {table.name} lacks; name them otherwise with "
                f"--prefix. Received a table that already has: {', '.join(sorted(taken))}"
            )
        if self.format == "xlsx":
            xlsx.check_fits(table, len(added))

    def _check_keeps(self, table: Table) -> None:
        """A workbook that goes to a workbook is given back whole."""
        suffix = formats.suffix(self.path or "")
        if self.format == "xlsx" and table.sheet:
            from natcat_tf.tables.whole_workbook import check_can_keep

            check_can_keep(table, suffix)
        elif suffix == ".xlsm":
            raise ValueError(f"Expected .xlsx, as the output gets no macros. Received: {self.path}")

    @contextlib.contextmanager
    def binary_file(self) -> Iterator[IO[bytes]]:
        if self.path is None:
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
            return
        folder = self.work_folder
        assert folder
        folder.mkdir(mode=0o700, exist_ok=True)
        unfinished = folder / "output.part"  # Beside the journal, so one folder holds a whole job.
        with _only_run(folder, self.path):
            try:
                with (
                    open(unfinished, "wb") as plain,
                    xopen(plain, "wb", threads=0, format=self.compression) as packed,
                ):
                    yield packed
                with replace_file(self.path.resolve()) as new:
                    unfinished.replace(new)
                    self.check_is_free()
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
