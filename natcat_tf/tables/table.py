"""What every format is read into."""

import dataclasses
import errno
import json
import sys
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tqdm import tqdm

MAX_CHARACTERS = 10_000_000  # In one line, cell or text file.
MAX_KEYS = 10_000
CHUNK_ROWS = 512  # Enough for a model to batch them by length.


class UnsavedFormula(str):
    """Stands in for a value that no spreadsheet program has worked out. It is never a text."""


class Row(NamedTuple):
    cells: list[Any]
    # The JSON line, Arrow slice or sheet's row number, so that the same format can write it back.
    original: Any = None
    # Nothing more had arrived on the pipe, so answer now rather than fill a chunk.
    pause: bool = False

    def text(self, index: int, *keys: str) -> str | None:
        """The cell, or what is nested in it under `keys`, as text. None if that is blank."""
        cell = self.cells[index]
        text = "" if isinstance(cell, UnsavedFormula) else _nested_text(cell, keys)
        return text if text.strip() else None


type Chunk = tuple[list[Row], list[list[Any]]]  # Rows, and the cells to add to each.


@dataclasses.dataclass
class Table:
    name: str
    format: str
    columns: list[str]
    read: Callable[[], Iterator[Row]]  # Starts from the top each time, unless `live`.
    live: bool = False
    notes: list[str] = dataclasses.field(default_factory=list)  # What was passed over or assumed.
    delimiter: str = ","
    for_excel: bool = False  # Excel reads a CSV as UTF-8 only after a byte order mark.
    schema: Any = None  # Of a Parquet file.
    sheet: Any = None  # Of a workbook.
    header_row: int = 0  # Counted from 1; 0 if there is none.
    only_text_column: int | None = None  # Of a table with no header.
    # Known after `survey`:
    count: int | None = None
    longest_cell: int = 0
    types: set[tuple[int, type]] = dataclasses.field(default_factory=set)
    # By a name such as "message.body", the column's index and the keys.
    nested: dict[str, tuple[Any, ...]] = dataclasses.field(default_factory=dict)

    def rows(self) -> Iterator[Row]:
        """Every row, with a cell for each column."""
        for row in self.read():
            row.cells.extend([None] * (len(self.columns) - len(row.cells)))
            yield row

    def chunks(self) -> Iterator[list[Row]]:
        chunk, characters = [], 0
        for row in self.rows():
            chunk.append(row)
            characters += sum(len(cell) for cell in row.cells if isinstance(cell, str))
            if row.pause or len(chunk) == CHUNK_ROWS or characters > MAX_CHARACTERS:
                yield chunk
                chunk, characters = [], 0
        if chunk:
            yield chunk

    def survey(self) -> None:
        """Reads to the end, so that a bad row stops a job before its work and not in it."""
        self.count = 0
        for row in tqdm(self.read(), "Checking", unit=" rows", delay=3, mininterval=1, leave=False):
            self.count += 1
            self.measure(row)
        if any(kind is UnsavedFormula for _, kind in self.types):
            self.notes.append(
                "Some formulas have no saved value, so they count as blank. To give them one, "
                "save the workbook from a spreadsheet program."
            )

    def measure(self, row: Row) -> None:
        self.columns.extend([""] * (len(row.cells) - len(self.columns)))
        for index, cell in enumerate(row.cells):
            if cell is not None:
                is_long_id = isinstance(cell, int) and abs(cell) > 2**53
                self.types.add((index, str if is_long_id else type(cell)))
                self.longest_cell = max(self.longest_cell, len(as_text(cell)))
                if isinstance(cell, dict | list) and len(self.nested) < MAX_KEYS:
                    for keys in filter(None, _key_paths(cell)):
                        self.nested[".".join([self.columns[index], *keys])] = (index, *keys)

    def print_notes(self) -> None:
        for note in self.notes:
            print(note, file=sys.stderr)


def as_text(cell: Any) -> str:
    if type(cell) is str and cell.isascii():
        return cell
    if cell is None or (isinstance(cell, float) and cell != cell):
        return ""
    if isinstance(cell, bytes):
        return cell.decode(errors="backslashreplace")
    if isinstance(cell, bool | list | dict):
        cell = json.dumps(cell, ensure_ascii=False, default=as_text)
    # JSON can hold half a surrogate pair, which nothing else can encode.
    return str(cell).encode(errors="backslashreplace").decode()


def check_length(length: int, what: str) -> None:
    if length > MAX_CHARACTERS:
        raise ValueError(f"Expected at most {MAX_CHARACTERS:,} characters. Received more in {what}")


def is_disk_full(error: BaseException) -> bool:
    return getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def _nested_text(cell: Any, keys: tuple[str, ...]) -> str:
    if not keys:
        return as_text(cell)
    if isinstance(cell, list):  # Such as the turns of a chat.
        return "\n".join(filter(None, (_nested_text(item, keys) for item in cell)))
    return _nested_text(cell.get(keys[0]), keys[1:]) if isinstance(cell, dict) else ""


def _key_paths(cell: Any, depth: int = 20) -> Iterator[tuple[str, ...]]:
    """The keys that lead to each value in the cell."""
    if isinstance(cell, dict) and depth:
        for key, value in cell.items():
            yield from ((key, *keys) for keys in _key_paths(value, depth - 1))
    elif isinstance(cell, list) and depth and any(isinstance(item, dict) for item in cell):
        for item in cell:
            yield from _key_paths(item, depth - 1)
    elif cell is not None:
        yield ()
