"""The five tasks in the CSV format of Zhang et al.: a class number from 1, then the text."""

import csv
import dataclasses
import json
import re
from collections.abc import Callable, Iterator
from typing import IO

from etils import epath

from tfds_builders.cateval.line_tasks import HALF_SEEN_FILES, read_yin
from tfds_builders.cateval.task import Row, Task, present
from tfds_builders.file_builder import SplitFiles
from tfds_builders.sources import MalformedFileError
from tfds_builders.text_files import Line, decode_lines, open_members

_CSV_FILES = {"test": ["test.csv"], "train": ["train.csv"]}
_ESCAPES = re.compile(r'(?:\\[n"]|\\u[0-9a-fA-F]{4})+')


def unescape(text: str) -> str:
    """Undoes the escapes of line breaks, quotes and (in Yelp) accents. Other backslashes stay."""
    # A lone surrogate cannot be stored, so it becomes "?".
    return (
        _ESCAPES.sub(lambda run: json.loads(f'"{run[0]}"'), text).encode(errors="replace").decode()
    )


def unescape_news(text: str) -> str:
    r"""AG News writes a line break as a bare backslash: "social\network" has no `\n` in it."""
    return re.sub(r"\\+", " ", text.replace("\\$", "$"))


@dataclasses.dataclass(eq=False, kw_only=True)
class ZhangTask(Task):
    text_columns: int
    archive: str = ""  # Empty where the CSV files are published one by one.
    unescape: Callable[[str], str] = unescape
    half_seen: bool = False

    def official_files(self) -> SplitFiles:
        return {split: [self.archive] for split in _CSV_FILES} if self.archive else _CSV_FILES

    def local_files(self, folder: epath.Path) -> SplitFiles:
        files = _CSV_FILES if (folder / "test.csv").exists() else self.official_files()
        return present(files | (HALF_SEEN_FILES if self.half_seen else {}), folder)

    def read(self, split: str, paths: list[epath.Path]) -> Iterator[Row]:
        (path,) = paths
        if split in HALF_SEEN_FILES:
            codes = [str(index) for index in range(len(self.label_names))]
            for text, labels in read_yin(path, codes, columns=2):
                yield self.unescape(text), labels
        elif self.archive and path.suffix != ".csv":
            with open_members(path) as members:
                for name, file in members:
                    if name.rpartition("/")[2] == f"{split}.csv":
                        yield from self._read_csv(file, f"{path}/{name}")
        else:
            with path.open("rb") as file:
                yield from self._read_csv(file, path)

    def _read_csv(self, file: IO[bytes], path: epath.PathLike) -> Iterator[Row]:
        classes = {str(index + 1): index for index in range(len(self.label_names))}
        rows = csv.reader((line.text for line in decode_lines(file, path)), strict=True)
        try:
            for label, *columns in (row for row in rows if "".join(row).strip()):
                line = Line(path, rows.line_num, "")
                if len(columns) != self.text_columns:
                    raise line.error(
                        f"Expected {self.text_columns + 1} comma-separated fields. "
                        f"Received: {len(columns) + 1}"
                    )
                parts = (self.unescape(column).strip() for column in columns)
                yield " ".join(filter(None, parts)), [line.class_index(label, classes)]
        except csv.Error as error:
            raise MalformedFileError(path, f"Expected CSV: {error}", rows.line_num) from error
