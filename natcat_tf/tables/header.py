"""Telling a table's header from the titles above it and the data below."""

import re
import statistics
from collections.abc import Sequence
from typing import Any

from natcat_tf.tables import columns
from natcat_tf.tables.layout import Layout
from natcat_tf.tables.table import Table, as_text

HEAD_ROWS = 100
# What a column's name tends to end in, and a text does not.
NAME_ENDING = re.compile(
    r"\b(id|index|key|number|name|date|time|type|status|label|class|category|topic|tag|team|title"
    r"|subject|summary|note|detail|text|body|content|description|comment|review|message|feedback"
    r"|complaint|response|answer|question|query|input|prompt|utterance|verbatim|remark|reason"
    r"|sentence|headline|tweet|post|ticket|transcript|document|abstract|author|rating|score)s?:?$"
)
# A number, a date, a code such as T-1042, or an address.
VALUE = re.compile(r"[A-Za-z]{0,3}\W{0,2}\d[\d\W_TZ]*|\S+@\S+\.\w+|https?://\S+")
_CODE = re.compile(r"[A-Za-z]{1,3}\W{0,2}\d+")

type Rows = Sequence[Sequence[Any]]


def take_header(table: Table, head: Rows, wanted: columns.Wanted, layout: Layout) -> None:
    """Sets the table's `columns` and `header_row` from its first rows, or asks which they are."""
    rows = _as_texts(head)
    if layout.header is False:
        table.columns = [str(n + 1) for n in range(max(map(len, rows), default=0))]
        wordy = [n for n in range(len(table.columns)) if _holds_sentences(_column(rows, n))]
        table.only_text_column = wordy[0] if len(wordy) == 1 else None
        return
    if layout.header_row and layout.header_row > len(rows):
        raise ValueError(
            f"Expected a --header-row of at most {len(rows)} for {table.name}. "
            f"Received: {layout.header_row}"
        )
    if not rows:
        return
    at = layout.header_row - 1 if layout.header_row else find_header(rows, wanted)
    if not (layout.header or layout.header_row):
        _check_is_header(table, rows, at, wanted)
    table.columns, table.header_row = [as_text(cell) for cell in head[at]], at + 1
    if any(map(any, rows[:at])):
        table.notes.append(f"Took row {at + 1} as the header; what is above it is not classified.")


def find_header(head: Rows, wanted: columns.Wanted) -> int:
    """The index of the first filled row, unless that is a title and a later one has the names."""
    rows = _as_texts(head)
    filled = [sum(map(bool, row)) for row in rows]
    spans = [columns.width(row) for row in rows]
    first = next((index for index, count in enumerate(filled) if count), 0)
    usual = max(statistics.multimode(filter(None, filled)), default=0)

    def is_set_apart(index: int) -> bool:
        """Whether the rows above are sparser, or end in a blank one."""
        fuller = (filled[index], spans[index]) > max(zip(filled[:index], spans, strict=False))
        return fuller or (not filled[index - 1] and filled[index] > 1)

    later = [n for n in range(first + 1, len(rows)) if filled[n] and is_set_apart(n)]
    # A lone word over fuller rows is a title, even if it is "Feedback".
    full = [n for n in [first, *later][: len(rows)] if spans[n] >= min(usual, 2)]
    for index in full:
        if columns.names_a_column(rows[index], wanted, usual=False):
            return index
    for index in full:
        row, below = rows[index], rows[index + 1 :]
        if columns.names_a_column(row, wanted) and not _has_values(row, below):
            return index
    if rows and (filled[first] < 2 or not _has_contrast(rows[first], rows[first + 1 :])):
        for index in later:
            if filled[index] > filled[first] and _has_names(rows[index], rows[index + 1 :]):
                return index
    return first


def _check_is_header(table: Table, rows: list[list[str]], at: int, wanted: columns.Wanted) -> None:
    """Sure signs pass in silence, likely ones get a note, and anything less is asked about."""
    row, below = rows[at], rows[at + 1 :]
    if any(name and not name.isdecimal() for _, name in columns.each_wanted(wanted)):
        return  # Either the row has that name, or the search for the column will say so.
    has_contrast, has_values = _has_contrast(row, below), _has_values(row, below)
    words = [] if has_values else [cell for cell in row if " " not in cell]
    if (
        columns.names_a_column(row, wanted, usual=False)
        or columns.names_a_column(words, wanted)
        or (has_contrast and _has_usual_name(row))
    ):
        return
    shown = ", ".join(repr(cell[:40]) for cell in row[:5])
    is_terse = all(cell.isidentifier() for cell in row if cell)
    has_sentences = any(_holds_sentences(_column(below, n)) for n in range(len(row)))
    is_likely = columns.names_a_column(row, wanted) or (is_terse and has_sentences)
    if _has_names(row, below) or (is_likely and not has_values):
        table.notes.append(f"Took {shown} as the header. If it is data, give --no-header.")
        return
    raise ValueError(
        f"Expected a header in {table.name}. Give --no-header if row {at + 1} is data, --header if "
        f"it names the columns, or --header-row if a later row does. Received: {shown}"
    )


def _has_names(row: list[str], below: list[list[str]]) -> bool:
    """Whether the row reads as columns' names, though none is a wanted one."""
    return (_has_usual_name(row) and not _has_values(row, below)) or _has_contrast(row, below)


def _has_usual_name(row: list[str]) -> bool:
    return any(NAME_ENDING.search(columns.loose_name(c)) for c in row if _is_like_a_name(c))


def _has_contrast(row: list[str], below: list[list[str]]) -> bool:
    """Whether a word stands over a column of numbers, dates or addresses."""
    return any(
        _is_like_a_name(cell) and (under := _column(below, n)) and all(map(VALUE.fullmatch, under))
        for n, cell in enumerate(row)
    )


def _has_values(row: list[str], below: list[list[str]]) -> bool:
    """A code such as Q1 is a column's name, unless more like it follow."""
    return any(
        not _CODE.fullmatch(cell) or all(map(_CODE.fullmatch, _column(below, n)))
        for n, cell in enumerate(row)
        if VALUE.fullmatch(cell)
    )


def _is_like_a_name(cell: str) -> bool:
    name = columns.loose_name(cell)
    if not name or VALUE.fullmatch(cell) or name in ("n/a", "na", "null", "none", "?"):
        return False
    return " " not in name or (name.count(" ") < 4 and not columns.SENTENCE_WORDS.search(name))


def _holds_sentences(cells: list[str]) -> bool:
    return 2 * sum(" " in cell and not VALUE.fullmatch(cell) for cell in cells) >= len(cells) > 0


def _column(rows: list[list[str]], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row) and row[index]]


def _as_texts(head: Rows) -> list[list[str]]:
    return [[as_text(cell).strip()[:1000] for cell in row] for row in head]
