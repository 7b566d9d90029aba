"""Reading JSON Lines, and JSON that is an array of records."""

import itertools
import json
import re
from collections.abc import Iterator
from typing import Any

from natcat_tf.tables import columns
from natcat_tf.tables.source import Source
from natcat_tf.tables.table import MAX_CHARACTERS, MAX_KEYS, Row, Table

_BETWEEN_RECORDS = re.compile(r"[\s,\ufeff]*")

type Record = tuple[dict[str, Any], str, bool]  # With its JSON text, and whether to pause after it.


def read_json(source: Source, format: str, wanted: columns.Wanted) -> Table:
    names: dict[str, None] = {}

    def read() -> Iterator[Row]:
        records = _lines(source) if format == "jsonl" else _values(source)
        if format == "json":
            records = _unwrapped(records, table, wanted)
        for record, text, pause in records:
            if not record.keys() <= names.keys():
                names.update(dict.fromkeys(record))
                table.columns[:] = names
                if len(names) > MAX_KEYS:
                    raise ValueError(
                        f"Expected at most {MAX_KEYS:,} different keys in {source.name}. "
                        "Received more."
                    )
            yield Row([record.get(key) for key in names], text, pause)

    table = Table(source.name, "jsonl", [], read, live=source.live)
    if source.live:
        rows = read()
        first = list(itertools.islice(rows, 1))
        for row in first:  # Brings the columns.
            table.measure(row)
        table.read = lambda: itertools.chain(first, rows)
    return table


def _lines(source: Source) -> Iterator[Record]:
    number = 0
    for block in source.line_blocks():
        records = []
        for line in block:
            number += 1
            if line := line.strip().lstrip("\ufeff"):
                try:
                    record = json.loads(line)
                except ValueError, RecursionError:
                    record = None
                if not isinstance(record, dict):
                    raise ValueError(
                        f"Expected one whole JSON object on each line of {source.name}, or else "
                        f"--format json. Received on line {number}: {line[:60]!r}"
                    )
                records.append((record, line))
        for count, (record, line) in enumerate(records, 1):
            yield record, line, source.live and count == len(records)


def _values(source: Source) -> Iterator[Record]:
    """The items of an array, or objects one after another, with only a block in memory."""
    decoder, blocks = json.JSONDecoder(), source.text_blocks()
    text, at, line, in_array = "", 0, 1, False
    while True:
        at = _BETWEEN_RECORDS.match(text, at).end()  # type: ignore[union-attr]
        if text.startswith("]" if in_array else "[", at):
            at, in_array = at + 1, not in_array
            continue
        try:
            value, end = decoder.raw_decode(text, at)
        except (ValueError, RecursionError) as error:
            # It may only be cut by the block's end.
            if len(text) - at <= MAX_CHARACTERS and (more := next(blocks, None)) is not None:
                text, at, line = text[at:] + more, 0, line + text.count("\n", 0, at)
                continue
            if at == len(text) and not in_array:
                return
            value, problem = None, getattr(error, "msg", "too deeply nested")
            at = getattr(error, "pos", at)
        else:
            problem = "neither an object nor a text"
        if isinstance(value, dict):
            yield value, re.sub(r"[\r\n]\s*", "", text[at:end]), False
        elif isinstance(value, str) and in_array:
            yield _record({"text": value})
        else:
            raise ValueError(
                f"Expected a whole JSON array of objects or texts in {source.name}, each of at "
                f"most {MAX_CHARACTERS:,} characters. Received on line "
                f"{line + text.count('\n', 0, at)}: {text[at : at + 60]!r} ({problem})"
            )
        at = end


def _unwrapped(records: Iterator[Record], table: Table, wanted: columns.Wanted) -> Iterator[Record]:
    """A file that is one object may hold a whole table: as an API answers, or as pandas saves."""
    first = list(itertools.islice(records, 2))
    whole = first[0][0] if len(first) == 1 else {}
    lists = [key for key, value in whole.items() if isinstance(value, list) and value]
    lists = [key for key in lists if all(isinstance(item, dict) for item in whole[key])]
    if whole and all(_is_pandas_column(value) for value in whole.values()):
        numbers = dict.fromkeys(number for column in whole.values() for number in column)
        return (_record({key: whole[key].get(n) for key in whole}) for n in numbers)
    is_named = any(
        columns.matches(list(whole), role, name and name.partition(".")[0])
        for role, name in columns.each_wanted(wanted)
    )
    if len(lists) == 1 and not is_named:
        table.notes[:] = [f"Read the list under {lists[0]!r}, and left out what is beside it."]
        return map(_record, whole[lists[0]])
    return itertools.chain(first, records)


def _is_pandas_column(value: Any) -> bool:
    return isinstance(value, dict) and bool(value) and all(map(str.isdecimal, value))


def _record(record: dict[str, Any]) -> Record:
    return record, json.dumps(record, ensure_ascii=False), False
