"""Giving a workbook back with new columns. Every part that they do not touch is copied as it is."""

import shutil
import zipfile
from collections.abc import Iterable, Iterator
from typing import IO, Any

from lxml import etree
from openpyxl.utils import get_column_letter, range_boundaries

from natcat_tf.tables import xlsx
from natcat_tf.tables.table import Chunk, Table
from natcat_tf.tables.workbook import MAX_PART, Sheet, numbered_cells, numbered_rows

MAX_BYTES = 4 << 30  # Of all parts, unpacked.
_XML_SPACE = "{http://www.w3.org/XML/1998/namespace}space"


def check_can_keep(table: Table, suffix: str) -> None:
    """`suffix` is the output's."""
    book = table.sheet.book
    size = book.archive.getinfo(table.sheet.part).file_size
    total = sum(part.file_size for part in book.archive.infolist())
    has_macros = b"macroEnabled.main" in etree.tostring(book.parse("[Content_Types].xml"))
    if size > MAX_PART or total > MAX_BYTES:
        expected = f"a sheet of at most {MAX_PART >> 20} MiB and {MAX_BYTES >> 30} GiB in all"
        received = f"{size >> 20:,} MiB and {total >> 20:,} MiB, unpacked"
    elif any(name.startswith("_xmlsignatures/") for name in book.archive.namelist()):
        expected, received = "no digital signature, which new columns would break", "one"
    elif suffix in (".xlsx", ".xlsm") and has_macros != (suffix == ".xlsm"):
        expected = f"an output that ends in {'.xlsm, for its macros' if has_macros else '.xlsx'}"
        received = suffix
    else:
        return
    raise ValueError(
        f"Expected {expected}, to give {table.name} back whole; or give --values-only for a new "
        f"workbook with this sheet's values. Received: {received}"
    )


def write_whole(file: IO[bytes], table: Table, added: list[str], chunks: Iterable[Chunk]) -> None:
    sheet: Sheet = table.sheet
    archive, page = sheet.book.archive, sheet.book.parse(sheet.part)
    last = _last_column(page, table)
    xlsx.check_fits(table, last + len(added) - len(table.columns))
    _add_cells(page, last, _new_cells(table, added, chunks), table.header_row)
    changed = {sheet.part: page}
    _widen(page.find("{*}autoFilter"), table.header_row, last, len(added))
    if (dimension := page.find("{*}dimension")) is not None:
        rows = table.header_row + (table.count or 0)
        rows = max(rows, range_boundaries(dimension.get("ref"))[3] or 1)
        dimension.set("ref", f"A1:{get_column_letter(last + len(added))}{rows}")
    for part in sheet.book.related(sheet.part, "table").values():
        if _widen_table(listing := sheet.book.parse(part), table.header_row, last, added):
            changed[part] = listing

    with zipfile.ZipFile(file, "w") as output:
        for info in archive.infolist():
            copy = zipfile.ZipInfo(info.filename, info.date_time)
            copy.compress_type, copy.file_size = zipfile.ZIP_DEFLATED, info.file_size
            with output.open(copy, "w") as target, archive.open(info) as original:
                if (root := changed.get(info.filename)) is None:
                    shutil.copyfileobj(original, target)
                else:
                    root.getroottree().write(target, encoding="UTF-8", standalone=True)


def _new_cells(
    table: Table, added: list[str], chunks: Iterable[Chunk]
) -> Iterator[tuple[int, list[Any]]]:
    if table.header_row:
        yield table.header_row, added
    for rows, results in chunks:
        pairs = zip(rows, results, strict=True)
        yield from (
            (row.original, new) for row, new in pairs if any(c is not None for c in row.cells)
        )


def _last_column(page: Any, table: Table) -> int:
    """Of the table, or of a merged range beside it, in which a new cell would not show."""
    merged = [range_boundaries(n.get("ref")) for n in page.iterfind("{*}mergeCells/{*}mergeCell")]
    beside = [right for _, _, right, bottom in merged if right and bottom >= table.header_row]
    return max([len(table.columns), *beside])


def _add_cells(
    page: Any, last: int, new_cells: Iterator[tuple[int, list[Any]]], header_row: int
) -> None:
    rows = numbered_rows(page.iterfind("{*}sheetData/{*}row"))
    for number, values in new_cells:
        row = next(row for at, row in rows if at == number)
        row.attrib.pop("spans", None)  # A hint of which columns are filled.
        cells = dict(numbered_cells(row))
        previous = cells[max(column for column in cells if column <= last)]
        style = previous.get("s") if number == header_row else None
        for column, cell in cells.items():  # Or a cell's place would follow from its neighbour's.
            cell.set("r", f"{get_column_letter(column)}{number}")
        for column, value in enumerate(values, last + 1):
            cell = _cell(previous.tag.removesuffix("c"), value, row)
            cell.set("r", f"{get_column_letter(column)}{number}")
            if style:
                cell.set("s", style)
            if (blank := cells.get(column)) is not None:  # It only has a format.
                row.remove(blank)
            previous.addnext(cell)
            previous = cell


def _cell(namespace: str, value: Any, row: Any) -> Any:
    cell = etree.SubElement(row, f"{namespace}c")
    if isinstance(value, int | float):
        cell.set("t", "b" if isinstance(value, bool) else "n")
        etree.SubElement(cell, f"{namespace}v").text = str(value + 0)
    elif value is not None:
        cell.set("t", "inlineStr")
        text = etree.SubElement(etree.SubElement(cell, f"{namespace}is"), f"{namespace}t")
        text.text = xlsx.escape(value)
        text.set(_XML_SPACE, "preserve")
    return cell


def _widen(node: Any, header_row: int, last: int, count: int) -> bool:
    """Takes the new columns into a filter or table, or sorting it would leave them behind."""
    if node is None or not node.get("ref"):
        return False
    left, top, right, bottom = range_boundaries(node.get("ref"))
    if (top, right) != (header_row, last):
        return False
    node.set("ref", f"{get_column_letter(left)}{top}:{get_column_letter(last + count)}{bottom}")
    return True


def _widen_table(listing: Any, header_row: int, last: int, added: list[str]) -> bool:
    # A query's table must match its query, and Excel refuses a table with two columns of one name.
    names = listing.find("{*}tableColumns")
    taken = [node.get("name", "").casefold() for node in names] + [n.casefold() for n in added]
    is_plain = listing.get("tableType") is None and listing.get("headerRowCount") != "0"
    if not (is_plain and len(set(taken)) == len(taken)):
        return False
    if not _widen(listing, header_row, last, len(added)):
        return False
    _widen(listing.find("{*}autoFilter"), header_row, last, len(added))
    for number, name in enumerate(added, max(int(node.get("id")) for node in names) + 1):
        etree.SubElement(names, names[0].tag, id=str(number), name=xlsx.escape(name))
    names.set("count", str(len(names)))
    return True
