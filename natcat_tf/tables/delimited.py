"""Reading CSV and TSV."""

import csv
import itertools
from collections.abc import Iterator

from natcat_tf.tables import columns
from natcat_tf.tables.source import Source
from natcat_tf.tables.table import MAX_CHARACTERS, Row, Table

ONE_COLUMN = "\x1f"  # Not found in text, so commas in a lone column stay in their cell.


def read_delimited(source: Source, format: str, wanted: columns.Wanted, header: bool) -> Table:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
    delimiters = "\t,;|" if format == "tsv" else ",;\t|"
    delimiter = max(delimiters + ONE_COLUMN, key=lambda d: _fit(_head(source, d), d, wanted))
    # Many programs write tab-separated text with no quoting, so there a quote can be just text.
    quoted = (format != "tsv" and delimiter != "\t") or _quotes_pair_up(source, delimiter)
    quote = '"' if quoted else None
    head = _head(source, delimiter, quote)
    names, skipped, notes = columns.split_header(head, wanted, header)

    def read() -> Iterator[Row]:
        for line, cells in itertools.islice(_records(source, delimiter, quote), skipped, None):
            if len(cells) > len(names) and columns.width(cells) > len(names):
                raise ValueError(
                    f"Expected {len(names)} cells in each row of {source.name}; a cell that holds "
                    f"{delimiter!r} needs quotes around it. Received {len(cells)} on line {line}."
                )
            yield Row(cells[: len(names)])

    return Table(
        source.name,
        format,
        names,
        read,
        notes=notes,
        delimiter=delimiters[0] if delimiter == ONE_COLUMN else delimiter,
        for_excel=source.encoding != "utf-8",
    )


def _fit(rows: list[list[str]], delimiter: str, wanted: columns.Wanted) -> float:
    """How well a delimiter explains the rows. Prose is full of commas, so the header decides."""
    if not rows:
        return 0
    names, *body = rows[columns.find_header(rows, wanted) :]
    if delimiter == ONE_COLUMN:
        named = any(columns.matches(names, role, name or role) for role, name in wanted.items())
        return 1.5 if named else 0.5
    if len(names) < 2:
        return 0
    even = [len(row) == len(names) for row in body if row]
    return 2 * columns.names_a_column(names, wanted) + sum(even) / max(len(even), 1)


def _head(source: Source, delimiter: str, quote: str | None = '"') -> list[list[str]]:
    lines = itertools.islice(source.lines(), 100 * columns.HEAD_ROWS)
    rows = csv.reader(lines, delimiter=delimiter, quotechar=quote)
    try:
        return list(itertools.islice(rows, columns.HEAD_ROWS))
    except csv.Error:
        return []


def _quotes_pair_up(source: Source, delimiter: str) -> bool:
    try:
        for _ in csv.reader(source.lines(), delimiter=delimiter, strict=True):
            pass
    except csv.Error:
        return False
    return True


def _records(source: Source, delimiter: str, quote: str | None) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(source.lines(), delimiter=delimiter, quotechar=quote, strict=True)
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise ValueError(
            f"Expected each quoted cell of {source.name} to be closed, with quotes inside it "
            f"doubled. Received in the row that starts on line {line}: {error}"
        ) from error
