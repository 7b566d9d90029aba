"""Writing a table's rows, each followed by the cells that were added to it."""

import csv
import json
import math
import re
import types
from collections.abc import Callable, Iterable, Sequence
from typing import IO, Any

from natcat_tf.tables import columns, parquet, xlsx
from natcat_tf.tables.table import Chunk, Row, Table, as_text

FORMULA = re.compile(r"[\t\r\n]|\s*[-=+@－＝＋＠]")
NUMBER = re.compile(r"[-+]?\d+(\.\d+)?([eE][-+]?\d+)?")


def write_table(
    file: IO[bytes], format: str, table: Table, added: dict[str, type], chunks: Iterable[Chunk]
) -> None:
    if format == "parquet":
        parquet.write_parquet(file, table, added, chunks)
        return
    if format == "xlsx" and table.sheet:
        from natcat_tf.tables.whole_workbook import write_whole

        write_whole(file, table, list(added), chunks)
        return
    if format == "xlsx":
        cells = (row.cells + new for chunk in chunks for row, new in zip(*chunk, strict=True))
        xlsx.write_xlsx(file, [*table.columns, *added], cells)
        return
    if format == "jsonl":
        line = _json_line(table, list(added))
    else:
        line = _delimited_line(table, format)
        mark = "\ufeff" if table.for_excel else ""
        file.write((mark + line(Row(table.columns), list(added))).encode())
    for rows, results in chunks:
        file.write("".join(map(line, rows, results, strict=True)).encode(errors="backslashreplace"))
        file.flush()


def _delimited_line(table: Table, format: str) -> Callable[[Row, Sequence[Any]], str]:
    same_format = table.format == format
    delimiter = table.delimiter if same_format else {"csv": ",", "tsv": "\t"}[format]
    # `writerow` returns what `write` does. It quotes a lone "\r" only if lines end in "\r\n".
    writer = csv.writer(types.SimpleNamespace(write=str), delimiter=delimiter)

    def line(row: Row, new: Sequence[Any]) -> str:
        own = row.cells if same_format else map(_inert, row.cells)
        return writer.writerow([*own, *map(_inert, new)]).removesuffix("\r\n") + "\n"

    return line


def _inert(cell: Any) -> str:
    """The cell as text that no spreadsheet runs as a formula."""
    text = as_text(cell)
    return f"'{text}" if FORMULA.match(text) and not NUMBER.fullmatch(text) else text


def _json_line(table: Table, added: list[str]) -> Callable[[Row, Sequence[Any]], str]:
    names = columns.distinct(table.columns)

    def members(keys: list[str], cells: Sequence[Any]) -> str:
        record = dict(zip(keys, map(_finite, cells), strict=True))
        return json.dumps(record, ensure_ascii=False, default=as_text)[1:-1]

    def line(row: Row, new: Sequence[Any]) -> str:
        own = row.original[1:-1].strip() if table.format == "jsonl" else members(names, row.cells)
        return "{" + ", ".join(filter(None, [own, members(added, new)])) + "}\n"

    return line


def _finite(cell: Any) -> Any:
    """JSON has no NaN or infinity."""
    return as_text(cell) or None if isinstance(cell, float) and not math.isfinite(cell) else cell
