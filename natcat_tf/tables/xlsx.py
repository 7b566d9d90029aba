"""Reading a workbook's table, and writing a table as a new workbook."""

import contextlib
import datetime
import errno
import itertools
import math
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import IO, Any, NamedTuple

from natcat_tf.tables import columns, header
from natcat_tf.tables.layout import Layout
from natcat_tf.tables.source import Source, reporting_damage
from natcat_tf.tables.table import Row, Table, as_text

MAX_ROWS, MAX_COLUMNS, MAX_CELL = 1_048_575, 16_384, 32_767  # Excel's, less the header.
# What XML cannot hold, and what would be mistaken for the escape that stands in for it.
NEEDS_ESCAPE = re.compile("[\0-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def read_xlsx(
    source: Source, wanted: columns.Wanted, layout: Layout, stack: contextlib.ExitStack
) -> Table:
    from natcat_tf.tables.workbook import Workbook  # Slow to import; other formats do without it.

    with reporting_damage(source.name):
        sheets = Workbook(source.file.raw, stack).sheets
        asked = (layout.sheet or "").casefold()
        heads = [
            (sheet, head)
            for sheet in sheets
            if (sheet.title.casefold() == asked if asked else sheet.is_visible)
            if (head := list(itertools.islice(sheet.rows(), header.HEAD_ROWS)))
        ]
    if len(heads) > 1:
        heads = [each for each in heads if any(columns.names_a_column(r, wanted) for r in each[1])]
    if len(heads) != 1:
        raise ValueError(
            f"Expected one sheet of {source.name} to hold the texts; name it with --sheet. "
            f"Received sheets: {[sheet.title for sheet in sheets]}"
        )
    ((sheet, head),) = heads

    def read() -> Iterator[Row]:
        with reporting_damage(source.name):
            for number, cells in enumerate(sheet.rows(), 1):
                if number > table.header_row:
                    yield Row(cells, number)

    table = Table(source.name, "xlsx", [], read, for_excel=True, sheet=sheet)
    if len(sheets) > 1:
        table.notes.append(f"Read only the sheet {sheet.title!r}.")
    header.take_header(table, head, wanted, layout)
    return table


class Form(NamedTuple):
    """Makes a sheet fit for typing in."""

    widths: Mapping[str, int]  # In characters, by a column's name.
    column: str  # It offers the `choices`, and takes anything else too.
    choices: Sequence[str]


def write_xlsx(
    file: IO[bytes], names: list[str], rows: Iterable[list[Any]], form: Form | None = None
) -> None:
    import openpyxl
    from lxml import etree

    book = openpyxl.Workbook(write_only=True)
    page, wrapped = book.create_sheet(), openpyxl.styles.Alignment(wrap_text=True, vertical="top")

    def cell(value: Any) -> Any:
        if value is None or value == "" or _excel_keeps(value):
            return None if value == "" else value
        text = openpyxl.cell.WriteOnlyCell(page)
        # Set directly: the setter makes "=1+1" a formula and cuts by the escaped length.
        text._value, text.data_type = escape(value), "s"
        if form:
            text.alignment = wrapped
        return text

    try:
        if form:
            _lay_out(page, names, form)
            (choices := book.create_sheet("choices")).sheet_state = "hidden"
            with contextlib.closing(choices):
                for choice in form.choices:
                    choices.append([cell(choice)])
        with contextlib.closing(page):
            for cells in itertools.chain([names], rows):
                page.append([cell(value) for value in cells])
    except etree.SerialisationError as error:  # Such as IO_ENOSPC, for a full disk.
        number = getattr(errno, str(error).removeprefix("IO_"), errno.EIO)
        raise OSError(number, os.strerror(number)) from error
    book.save(file)


def _lay_out(page: Any, names: list[str], form: Form) -> None:
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    letters = {name: get_column_letter(number) for number, name in enumerate(names, 1)}
    page.freeze_panes = "A2"
    for name in form.widths.keys() & letters.keys():
        page.column_dimensions[letters[name]].width = form.widths[name]
    # From a sheet, as a list within the rule may have no commas and only 255 characters.
    rule = DataValidation("list", f"choices!$A$1:$A${len(form.choices)}", allow_blank=True)
    rule.add(f"{letters[form.column]}2:{letters[form.column]}{MAX_ROWS + 1}")
    page.data_validations.append(rule)


def escape(value: Any) -> str:
    return NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(value))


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
