"""Reading plain lines, JSON Lines and folders of text files."""

import itertools
import json
from collections.abc import Iterator
from pathlib import Path

from natcat_tf.tables.source import Source
from natcat_tf.tables.table import Row, Table, check_length

MAX_KEYS = 10_000
TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".rst", ".eml")


def read_lines(source: Source) -> Table:
    def read() -> Iterator[Row]:
        for block in source.line_blocks():
            for number, line in enumerate(block, 1):
                yield Row([line.rstrip("\r\n")], pause=source.live and number == len(block))

    return Table(source.name, "txt", ["text"], read, live=source.live)


def read_json_lines(source: Source) -> Table:
    columns: list[str] = []  # Grows as rows bring new keys.
    known: set[str] = set()

    def read() -> Iterator[Row]:
        number = 0
        for block in source.line_blocks():
            rows = []
            for line in block:
                number += 1
                if line := line.strip().lstrip("\ufeff"):
                    record = _parse(line, number, source.name)
                    columns.extend(key for key in record if key not in known)
                    known.update(record)
                    if len(known) > MAX_KEYS:
                        raise ValueError(
                            f"Expected at most {MAX_KEYS:,} different keys in {source.name}. "
                            f"Received more by line {number}."
                        )
                    rows.append(Row([record.get(key) for key in columns], line))
            if rows and source.live:
                rows[-1] = rows[-1]._replace(pause=True)
            yield from rows

    if not source.live:
        return Table(source.name, "jsonl", columns, read)
    rows = read()
    first = list(itertools.islice(rows, 1))  # Brings the columns.
    return Table(source.name, "jsonl", columns, lambda: itertools.chain(first, rows), live=True)


def read_folder(folder: Path, encoding: str | None) -> Table:
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = [name for name in names if not any(part.startswith(".") for part in name.parts)]
    texts = [n for n in names if n.suffix.lower() in TEXT_SUFFIXES or n.suffix[1:].isdecimal()]
    expected = f"text files ({', '.join(TEXT_SUFFIXES[1:])})"
    if not texts:
        raise ValueError(f"Expected {expected} in the folder {folder}. Received none.")

    def read() -> Iterator[Row]:
        for name in texts:
            path = folder / name
            check_length(path.stat().st_size, str(path))
            with path.open("rb") as file:
                text = "".join(Source(str(path), file, encoding).lines())
            yield Row([name.as_posix(), name.parent.as_posix(), text])

    others = len(names) - len(texts)
    notes = [f"Left out {others:,} files that are not {expected}."] if others else []
    return Table(str(folder), "folder", ["file", "folder", "text"], read, notes=notes)


def _parse(line: str, number: int, name: str) -> dict:
    try:
        record = json.loads(line)
    except ValueError, RecursionError:
        record = None
    if not isinstance(record, dict):
        raise ValueError(
            f"Expected one whole JSON object on each line of {name}. "
            f"Received on line {number}: {line[:60]!r}"
        )
    return record
