"""The one way in for users' files."""

import contextlib
import io
import json
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from natcat_tf.tables import columns, delimited, folders, formats, json_records, mail, parquet, xlsx
from natcat_tf.tables.layout import Layout
from natcat_tf.tables.source import BLOCK, Pipe, Source
from natcat_tf.tables.table import Row, Table


def read_columns(
    path: str | Path, wanted: columns.Wanted, **options: Any
) -> Iterator[dict[str, str | None]]:
    """Yields `{role: text}` for each row that is not empty; a blank cell gives None.

    `wanted` maps a role, such as "text" or "label", to its column's name or number, to several that
    are read as one text, or to None for the obvious column. A JSON or Parquet list comes as JSON
    text. `options` are `open_table`'s. What was left out or assumed is said on standard error.
    """
    with open_table(path, wanted, **options) as table:
        getters = {role: columns.text_getter(table, role, names) for role, names in wanted.items()}
        table.print_notes()
        for row in table.rows():
            if columns.width(row.cells):
                yield {role: text_of(row) for role, text_of in getters.items()}


@contextlib.contextmanager
def open_table(
    path: str | Path, wanted: columns.Wanted, *, live: bool = False, **options: Any
) -> Iterator[Table]:
    """Opens a file, a folder, or standard input for "-", and checks all of it.

    With `live`, plain lines and JSON Lines on a pipe are instead handed over as they arrive.
    `options` are the fields of `Layout`.
    """
    layout = Layout(**options)
    with contextlib.ExitStack() as stack:
        if str(path) != "-" and Path(path).is_dir():
            table = folders.read_folder(Path(path), layout.encoding)
            _survey(table, stack)
            yield table
            return
        source = _open_source(str(path), layout.encoding, stack)
        if source.live and not (live and _can_stream(source, wanted, layout)):
            source = _spool(source, stack)
        if not source.head:
            raise ValueError(f"Expected some text in {source.name}. Received nothing.")
        table = _read(source, wanted, layout, stack)
        if not table.live:
            _survey(table, stack)
        is_plain_utf8 = source.encoding in (None, "utf-8") and source.head[:3] != b"\xef\xbb\xbf"
        table.for_excel |= table.format in ("csv", "tsv") and not is_plain_utf8
        if not (layout.encoding or (source.encoding or "utf").startswith("utf")):
            table.notes.append(f"Read it as {source.encoding}. If it is not, give --encoding.")
        yield table


def table_of_texts(texts: Sequence[str]) -> Table:
    table = Table("the arguments", "txt", ["text"], lambda: (Row([text]) for text in texts))
    table.survey()
    return table


def _survey(table: Table, stack: contextlib.ExitStack) -> None:
    if table.format not in ("mbox", "folder"):
        table.survey()
        return
    # Mail is slow to parse, so its rows wait in a nameless file for the next reading.
    copy, parse = stack.enter_context(tempfile.TemporaryFile()), table.read  # noqa: SIM115

    def parse_and_keep() -> Iterator[Row]:
        for row in parse():
            copy.write(f"{json.dumps(row.cells)}\n".encode())
            yield row
        copy.flush()

    def read() -> Iterator[Row]:
        with Source(table.name, copy).open() as lines:
            yield from (Row(json.loads(line)) for line in lines)

    table.read = parse_and_keep
    table.survey()
    table.read = read


def _open_source(path: str, encoding: str | None, stack: contextlib.ExitStack) -> Source:
    file: Any
    if path == "-":
        name, file = "standard input", sys.stdin.buffer
    elif Path(path).exists():
        name, file = path, stack.enter_context(open(path, "rb"))  # noqa: SIM115
    else:
        raise FileNotFoundError(f"Expected a file or folder that exists. Received: {path}")
    if not file.seekable():
        return Source(name, io.BufferedReader(Pipe(file), BLOCK), encoding, live=True)
    source = Source(name, file, encoding)
    return _spool(source, stack) if path == "-" else source  # It may have been read in part.


def _can_stream(source: Source, wanted: columns.Wanted, layout: Layout) -> bool:
    is_packed = source.head.startswith(formats.PACKED)
    return not is_packed and formats.guess_format(source, wanted, layout) in ("txt", "jsonl")


def _spool(source: Source, stack: contextlib.ExitStack) -> Source:
    """Copies a pipe to a nameless temporary file, which can be read more than once."""
    copy = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
    shutil.copyfileobj(source.file, copy)
    copy.flush()
    return Source(source.name, copy, source.encoding)


def _read(
    source: Source, wanted: columns.Wanted, layout: Layout, stack: contextlib.ExitStack
) -> Table:
    match format := formats.guess_format(source, wanted, layout):
        case "txt":
            return _read_lines(source)
        case "jsonl" | "json":
            return json_records.read_json(source, format, wanted)
        case "eml" | "mbox":
            return mail.read_mail(source, format)
        case "xlsx":
            return xlsx.read_xlsx(source, wanted, layout, stack)
        case "parquet":
            return parquet.read_parquet(source)
        case _:
            return delimited.read_delimited(source, format, wanted, layout)


def _read_lines(source: Source) -> Table:
    def read() -> Iterator[Row]:
        for block in source.line_blocks():
            for number, line in enumerate(block, 1):
                yield Row([line.rstrip("\r\n")], pause=source.live and number == len(block))

    return Table(source.name, "txt", ["text"], read, live=source.live)
