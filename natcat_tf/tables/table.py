"""What every format is read into."""

import dataclasses
import json
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from tqdm import tqdm

MAX_CHARACTERS = 10_000_000  # In one line, cell or text file.
CHUNK_ROWS = 512  # Enough for a model to batch them by length.


class Row(NamedTuple):
    cells: list[Any]
    # The JSON line or Arrow slice, so that the same format can write it back exactly.
    original: Any = None
    # Nothing more had arrived on the pipe, so answer now rather than fill a chunk.
    pause: bool = False

    def text(self, index: int) -> str | None:
        """The cell as text, or None if it is blank."""
        text = as_text(self.cells[index])
        return text if text.strip() else None


Chunk = tuple[list[Row], list[list[Any]]]  # Rows, and the cells to add to each.


@dataclasses.dataclass
class Table:
    name: str
    format: str
    columns: list[str]
    read: Callable[[], Iterator[Row]]  # Starts from the top each time, unless `live`.
    live: bool = False
    notes: list[str] = dataclasses.field(default_factory=list)  # What was passed over.
    delimiter: str = ","
    for_excel: bool = False  # Excel reads a CSV as UTF-8 only after a byte order mark.
    schema: Any = None  # Of a Parquet file.
    # Known after `survey`:
    count: int | None = None
    longest_cell: int = 0
    types: set[tuple[int, type]] = dataclasses.field(default_factory=set)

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
            self.columns.extend([""] * (len(row.cells) - len(self.columns)))
            for index, cell in enumerate(row.cells):
                if cell is not None:
                    is_long_id = isinstance(cell, int) and abs(cell) > 2**53
                    self.types.add((index, str if is_long_id else type(cell)))
                    self.longest_cell = max(self.longest_cell, len(as_text(cell)))


def as_text(cell: Any) -> str:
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
