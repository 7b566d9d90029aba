"""The file that is being sorted: its columns, and its texts."""

import contextlib
import dataclasses
import itertools
import os
from pathlib import Path
from typing import Any, NamedTuple

from natcat_tf.server.ui.job import Reading
from natcat_tf.tables import columns, formats, open_table
from natcat_tf.tables.table import Table, as_text

MAX_ROWS = 500_000  # Their vectors are all in memory: 1.5 GB for a base-size model.
EXAMPLE_ROWS, EXAMPLE_CHARACTERS = 20, 200


class Column(NamedTuple):
    name: str
    key: str  # As for --column: its name, or its number where that is not enough.
    example: str
    is_chosen: bool


@dataclasses.dataclass(eq=False)
class UserFile:
    """It has `texts`, or else a `problem`, or else `columns` of which none is chosen yet.

    Attributes:
        numbers: each text's row, as a spreadsheet shows it. Blank rows have neither.
    """

    path: Path
    reading: Reading
    format: str = ""
    columns: list[Column] = dataclasses.field(default_factory=list)
    notes: list[str] = dataclasses.field(default_factory=list)
    texts: list[str] = dataclasses.field(default_factory=list)
    numbers: list[int] = dataclasses.field(default_factory=list)
    problem: str | None = None

    @property
    def stem(self) -> str:
        return Path(self.path.name.removesuffix(self._compression)).stem

    @property
    def output_suffixes(self) -> list[str]:
        """The file's own first, or the nearest that can be written."""
        own = formats.suffix(self.path)
        if self.format not in formats.OUTPUT_FORMATS:
            own = ".jsonl" if self.format == "json" else ".csv"
        elif formats.SUFFIXES.get(own) != self.format:
            own = f".{self.format}"
        packed = "" if self.format in ("parquet", "xlsx") else self._compression
        return list(dict.fromkeys([own + packed, *(f".{f}" for f in formats.OUTPUT_FORMATS)]))

    @property
    def _compression(self) -> str:
        return self.path.suffix if self.path.suffix.lower() in formats.COMPRESSIONS else ""

    def opened(self) -> contextlib.AbstractContextManager[Table]:
        layout: dict[str, Any] = dataclasses.asdict(self.reading.layout)
        return open_table(self.path, {"text": self.reading.columns}, **layout)


def read_file(path: Path, reading: Reading) -> UserFile:
    file = UserFile(path, reading)
    try:
        with file.opened() as table:
            file.format, file.notes = table.format, table.notes
            file.columns = _columns(table, reading)
            if reading.columns or any(column.is_chosen for column in file.columns):
                file.numbers, file.texts = _texts(table, reading)
    except (ValueError, OSError) as error:
        file.problem = as_text(str(error).replace(f"{path.parent}{os.sep}", ""))
    return file


def _columns(table: Table, reading: Reading) -> list[Column]:
    def place_of(name: str | None) -> tuple[Any, ...] | None:
        with contextlib.suppress(ValueError):
            return columns.find_column(table, "text", name)
        return None

    rows = list(itertools.islice(table.rows(), EXAMPLE_ROWS))
    chosen = [place_of(name) for name in columns.each_name(reading.columns)]
    places = [(name, (index,)) for index, name in enumerate(table.columns)]
    found = []
    for name, place in [*places, *table.nested.items()]:
        if keys := [key for key in (name, str(place[0] + 1)) if key and place_of(key) == place]:
            example = next(filter(None, (row.text(*place) for row in rows)), "")
            title = as_text(name) if name and table.columns[0] != "1" else f"Column {place[0] + 1}"
            found.append(Column(title, keys[0], example[:EXAMPLE_CHARACTERS], place in chosen))
    return found


def _texts(table: Table, reading: Reading) -> tuple[list[int], list[str]]:
    if (table.count or 0) > MAX_ROWS:
        raise ValueError(
            f"Expected at most {MAX_ROWS:,} rows; open a part of the file, save the classifier, "
            f"and sort the whole with `natcat classify`. Received {table.count:,}."
        )
    text_of = columns.text_getter(table, "text", reading.columns)
    numbered = enumerate(map(text_of, table.rows()), table.header_row + 1)
    if not (texts := {number: text for number, text in numbered if text}):
        raise ValueError(f"Expected texts in {table.name}. Received none that is not blank.")
    return list(texts), list(texts.values())
