"""Reading CSV and TSV."""

import collections
import csv
import itertools
from collections.abc import Iterator

from natcat_tf.tables import columns, header, sniffing
from natcat_tf.tables.dialect import ONE_COLUMN, Dialect, Record
from natcat_tf.tables.layout import Layout
from natcat_tf.tables.source import Source
from natcat_tf.tables.table import MAX_CHARACTERS, Row, Table


def read_delimited(source: Source, format: str, wanted: columns.Wanted, layout: Layout) -> Table:
    dialect = sniffing.sniff(source, format, wanted, layout)

    def read() -> Iterator[Row]:
        count = len(table.columns)
        for record in itertools.islice(_records(source, dialect), table.header_row, None):
            cells = record.cells
            if len(cells) > count and columns.width(cells) > count:
                cells = with_extra_cells(record)
            yield Row(cells[:count])

    def with_extra_cells(record: Record) -> list[str]:
        cells, count = record.cells, len(table.columns)
        if not layout.join_extra_cells:
            raise ValueError(
                f"Expected {count} cells in each row of {source.name}; a cell that holds "
                f"{dialect.delimiter!r} needs quotes around it, or give --join-extra-cells to put "
                f"the rest back in the text. Received {len(cells)} on line {record.line}."
            )
        start = columns.find_column(table, *next(columns.each_wanted(wanted)))[0]
        end = start + len(cells) - count + 1
        return [*cells[:start], dialect.delimiter.join(cells[start:end]), *cells[end:]]

    table = Table(source.name, format, [], read)
    head = sniffing.first_rows(sniffing.first_lines(source), dialect)
    if not head:  # A cell was too long, so say that.
        collections.deque(_records(source, dialect), 0)
    header.take_header(table, head, wanted, layout)
    own_delimiter = "\t" if format == "tsv" else ","
    table.delimiter = own_delimiter if dialect.delimiter == ONE_COLUMN else dialect.delimiter
    return table


def _records(source: Source, dialect: Dialect) -> Iterator[Record]:
    line = 1
    try:
        for record in dialect.records(source.lines()):
            if not dialect.closes_its_quotes(record):
                raise ValueError(
                    f"Expected each quoted cell of {source.name} to be closed, with quotes inside "
                    "it doubled; give --quoting line if each line is a row. Received one that is "
                    f"not in the row that starts on line {record.line}."
                )
            yield record
            line = record.line + len(record.lines)
    except csv.Error as error:
        raise ValueError(
            f"Expected at most {MAX_CHARACTERS:,} characters in a cell of {source.name}; give "
            "--quoting line if a quote was never closed. Received in the row that starts on line "
            f"{line}: {error}"
        ) from error
