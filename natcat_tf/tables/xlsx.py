"""Reading and writing Excel workbooks."""

import contextlib
import datetime
import itertools
import math
import re
import warnings
from collections.abc import Iterable, Iterator
from typing import IO, Any

from natcat_tf.tables import columns
from natcat_tf.tables.source import Source
from natcat_tf.tables.table import Row, Table, as_text

MAX_ROWS, MAX_COLUMNS, MAX_CELL = 1_048_575, 16_384, 32_767  # Excel's, less the header.
# What XML cannot hold, and what would be mistaken for the escape that stands in for it.
NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_xlsx(source: Source, wanted: columns.Wanted, header: bool, sheet: str | None) -> Table:
    import openpyxl  # Slow to import, and other formats do without it.

    # It warns about styles and extensions that it would lose on saving; we only read values.
    warnings.filterwarnings("ignore", category=UserWarning, module="openpyxl")
    with source.open():  # Only to have a damaged workbook reported as one.
        book = openpyxl.load_workbook(source.file.raw, read_only=True, data_only=True)
        heads = {
            page.title: list(itertools.islice(_values(page), columns.HEAD_ROWS))
            for page in book.worksheets
            if (
                page.title.casefold() == sheet.casefold()
                if sheet
                else page.sheet_state == "visible"
            )
        }
    titles = [title for title, head in heads.items() if head]
    if len(titles) > 1:
        titles = [t for t in titles if any(columns.names_a_column(r, wanted) for r in heads[t])]
    if len(titles) != 1:
        raise ValueError(
            f"Expected one sheet of {source.name} to hold the texts; name it with --sheet. "
            f"Received sheets: {book.sheetnames}"
        )
    names, skipped, notes = columns.split_header(heads[titles[0]], wanted, header)
    if len(book.sheetnames) > 1:
        notes.insert(0, f"Read only the sheet {titles[0]!r}.")

    def read() -> Iterator[Row]:
        with source.open():
            yield from map(Row, itertools.islice(_values(book[titles[0]]), skipped, None))

    return Table(source.name, "xlsx", names, read, notes=notes, for_excel=True)


def write_xlsx(file: IO[bytes], names: list[str], rows: Iterable[list[Any]]) -> None:
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    page = book.create_sheet()

    def cell(value: Any) -> Any:
        if value is None or value == "" or _excel_keeps(value):
            return None if value == "" else value
        escaped = NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(value))
        text = openpyxl.cell.WriteOnlyCell(page)
        # Set directly: the setter makes "=1+1" a formula and cuts by the escaped length.
        text._value, text.data_type = escaped, "s"
        return text

    with contextlib.closing(page):
        for cells in itertools.chain([names], rows):
            page.append([cell(value) for value in cells])
    book.save(file)


def check_fits(table: Table, added: int) -> None:
    for what, limit, size in [
        ("rows", MAX_ROWS, table.count or 0),
        ("columns", MAX_COLUMNS, len(table.columns) + added),
        ("characters in a cell", MAX_CELL, table.longest_cell),
    ]:
        if size > limit:
            raise ValueError(
                f"Expected at most {limit:,} {what}, as Excel holds no more; write CSV or Parquet "
                f"instead. Received: {size:,}"
            )


def _excel_keeps(value: Any) -> bool:
    """Whether Excel holds the value exactly. What it would round or shift goes as text."""
    if isinstance(value, datetime.date | datetime.time):
        return not getattr(value, "tzinfo", None) and getattr(value, "year", 1900) >= 1900
    if isinstance(value, float):
        return math.isfinite(value) and float(f"{value:.16g}") == value
    return isinstance(value, datetime.timedelta) or (isinstance(value, int) and abs(value) < 1e15)


def _values(page: Any) -> Iterator[list[Any]]:
    """Rows up to the last that holds a value; formatting can run on for a million more."""
    page.reset_dimensions()  # Some programs record a wrong size.
    empty = 0
    for cells in page.iter_rows():
        values = [_value(cell) for cell in cells]
        if width := columns.width(values):
            yield from ([] for _ in range(empty))
            yield values[:width]
        empty = 0 if width else empty + 1


def _value(cell: Any) -> Any:
    value = cell.value
    if isinstance(value, str):
        return re.sub("_x([0-9A-Fa-f]{4})_", lambda match: chr(int(match[1], 16)), value)
    if type(value) is int and re.fullmatch("00+", cell.number_format):
        return str(value).zfill(len(cell.number_format))  # A postcode or id, shown with zeros.
    is_midnight = isinstance(value, datetime.datetime) and value.time() == datetime.time()
    return value.date() if is_midnight and "h" not in cell.number_format.lower() else value
