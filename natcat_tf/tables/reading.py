"""The one way in for users' files."""

import contextlib
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from natcat_tf.tables import columns, delimited, formats, lines, parquet, xlsx
from natcat_tf.tables.source import Source
from natcat_tf.tables.table import Row, Table


def read_columns(
    path: str | Path, wanted: columns.Wanted, **options: Any
) -> Iterator[dict[str, str | None]]:
    """Yields `{role: text}` for each row that is not empty; a blank cell gives None.

    `wanted` maps a role, such as "text" or "label", to its column's name or number, or to None for
    the obvious column. A JSON or Parquet list comes as JSON text. `options` are `open_table`'s.
    """
    with open_table(path, wanted, **options) as table:
        found = {
            role: columns.find_column(table.columns, role, name, table.name)
            for role, name in wanted.items()
        }
        for row in table.rows():
            if columns.width(row.cells):
                yield {role: row.text(index) for role, index in found.items()}


@contextlib.contextmanager
def open_table(
    path: str | Path,
    wanted: columns.Wanted,
    *,
    format: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header: bool = True,
    live: bool = False,
) -> Iterator[Table]:
    """Opens a file, a folder, or standard input for "-", and checks all of it.

    With `live`, plain lines and JSON Lines on a pipe are instead handed over as they arrive.
    """
    with contextlib.ExitStack() as stack:
        if str(path) != "-" and Path(path).is_dir():
            table = lines.read_folder(Path(path), encoding)
        else:
            source = _open_source(str(path), encoding, stack)
            if source.live and not (live and _can_stream(source, format, wanted)):
                source = _spool(source, stack)
            if not source.head:
                raise ValueError(f"Expected some text in {source.name}. Received nothing.")
            table = _read(source, format, wanted, header, sheet)
        if not table.live:
            table.survey()
        yield table


def table_of_texts(texts: Sequence[str]) -> Table:
    table = Table("the arguments", "txt", ["text"], lambda: (Row([text]) for text in texts))
    table.survey()
    return table


def _open_source(path: str, encoding: str | None, stack: contextlib.ExitStack) -> Source:
    if path == "-":
        # Without `peek` there is no looking ahead on a pipe.
        source = Source("standard input", sys.stdin.buffer, encoding, live=True)
        can_wait = hasattr(source.file, "peek") and not source.file.seekable()
        return source if can_wait else _spool(source, stack)
    if not Path(path).exists():
        raise FileNotFoundError(f"Expected a file or folder that exists. Received: {path}")
    file = stack.enter_context(open(path, "rb"))  # noqa: SIM115
    return Source(path, file, encoding, live=not file.seekable())


def _can_stream(source: Source, format: str | None, wanted: columns.Wanted) -> bool:
    if source.head.startswith(formats.PACKED):
        return False
    return (format or formats.guess_format(source, wanted)) in ("txt", "jsonl")


def _spool(source: Source, stack: contextlib.ExitStack) -> Source:
    """Copies a pipe to a nameless temporary file, which can be read more than once."""
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(source.file, copy)
    copy.flush()
    return Source(source.name, copy, source.named_encoding)


def _read(
    source: Source, format: str | None, wanted: columns.Wanted, header: bool, sheet: str | None
) -> Table:
    match format or formats.guess_format(source, wanted):
        case "txt":
            return lines.read_lines(source)
        case "jsonl":
            return lines.read_json_lines(source)
        case "xlsx":
            return xlsx.read_xlsx(source, wanted, header, sheet)
        case "parquet":
            return parquet.read_parquet(source)
        case format:
            return delimited.read_delimited(source, format, wanted, header)
