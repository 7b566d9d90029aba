"""Rows of a table written by mysqldump, by column name."""

import re
from collections.abc import Iterator, Sequence

from tfds_builders.natcat_dumps import streams
from tfds_builders.sources import MalformedFileError

_COLUMN = re.compile(rb"\s+`(\w+)`")
_INSERT = re.compile(rb"INSERT INTO `\w+` VALUES")
_VALUE = rb"'(?:[^'\\]++|\\.)*+'|[^,'()]++"
_ESCAPE = re.compile(rb"\\(.)")
_ESCAPED = {b"0": b"\0", b"n": b"\n", b"r": b"\r", b"Z": b"\x1a"}
_OPENING_COMMENTS = (b"-- MySQL dump", b"-- MariaDB dump")
_CLOSING_COMMENT = b"-- Dump completed"


def column_names(path: str) -> list[str]:
    """The columns of the file's CREATE TABLE. Their order differs between MediaWiki versions."""
    names: list[str] | None = None
    with streams.open_dump(path) as stream:
        for _, line in streams.numbered_lines(stream, path):
            if names is None:
                names = [] if line.startswith(b"CREATE TABLE") else None
            elif column := _COLUMN.match(line):
                names.append(column[1].decode())
            else:
                break
    if not names:
        raise MalformedFileError(path, "expected a table dump, and found no CREATE TABLE")
    return names


def read_rows(path: str, columns: Sequence[str]) -> Iterator[tuple[str, ...]]:
    """The given columns of each row, as text. The others, some of them binary, are not decoded."""
    row_pattern = _row_pattern(path, columns)
    in_statement = awaits_closing_comment = False
    number = 0
    with streams.open_dump(path) as stream:
        for number, raw_line in streams.numbered_lines(stream, path):
            line, position = raw_line.strip(), 0
            if line.startswith((*_OPENING_COMMENTS, _CLOSING_COMMENT)):
                awaits_closing_comment = not line.startswith(_CLOSING_COMMENT)
            elif not in_statement and (insert := _INSERT.match(line)):
                in_statement, position = True, insert.end()
            elif line.startswith(b"INSERT") and not in_statement:
                raise _unexpected(path, "INSERT INTO `table` VALUES", line, number)
            while in_statement and position < len(line):
                row = row_pattern.match(line, position)
                if not row:
                    raise _unexpected(path, "a whole row", line[position:], number)
                yield tuple(_text(row[column]) for column in columns)
                in_statement, position = row["separator"] == b",", row.end()
    if in_statement or awaits_closing_comment:
        raise MalformedFileError(path, "the file is cut off before the end of the dump", number)


def _row_pattern(path: str, columns: Sequence[str]) -> re.Pattern[bytes]:
    names = column_names(path)
    if not set(columns) <= set(names):
        raise MalformedFileError(path, f"expected the columns {list(columns)}. Received: {names}")
    values = b",".join(b"(?P<%s>%s)" % (name.encode(), _VALUE) for name in names)
    return re.compile(rb"\s*\(%s\)(?P<separator>[,;])" % values)


def _text(value: bytes) -> str:
    if value.startswith(b"'"):
        value = _ESCAPE.sub(lambda escape: _ESCAPED.get(escape[1], escape[1]), value[1:-1])
    return value.decode(errors="replace")


def _unexpected(path: str, expected: str, found: bytes, line: int) -> MalformedFileError:
    problem = f"the file is cut off or malformed. Expected {expected}. Received: {found[:60]!r}"
    return MalformedFileError(path, problem, line)
