"""Working out a delimited file's dialect, or asking where two would give different rows."""

import csv
import itertools
import re
import statistics

from natcat_tf.tables import columns, header
from natcat_tf.tables.dialect import ONE_COLUMN, Dialect, Record
from natcat_tf.tables.layout import Layout
from natcat_tf.tables.quoting import QuotingTrial
from natcat_tf.tables.source import Source
from natcat_tf.tables.table import MAX_CHARACTERS

DELIMITERS = ",;\t|"


def sniff(source: Source, format: str, wanted: columns.Wanted, layout: Layout) -> Dialect:
    lines = first_lines(source)
    if layout.delimiter:
        delimiter = ONE_COLUMN if layout.delimiter == "none" else layout.delimiter
    else:
        delimiter = _find_delimiter(source.name, lines, format, wanted, layout)
    if layout.quoting:
        return Dialect(delimiter, layout.quoting)
    is_tsv = delimiter == "\t" or (format == "tsv" and delimiter == ONE_COLUMN)
    rows = first_rows(lines, Dialect(delimiter))
    return QuotingTrial(source, delimiter, rows, _header_index(rows, wanted, layout)).choose(is_tsv)


def first_lines(source: Source) -> list[str]:
    lines, characters = [], 0
    for line in itertools.islice(source.lines(), 100 * header.HEAD_ROWS):
        lines.append(line)
        if (characters := characters + len(line)) > MAX_CHARACTERS:
            break
    return lines


def first_records(lines: list[str], dialect: Dialect) -> list[Record]:
    try:
        return list(itertools.islice(dialect.records(lines), header.HEAD_ROWS))
    except csv.Error:
        return []


def first_rows(lines: list[str], dialect: Dialect) -> list[list[str]]:
    return [record.cells for record in first_records(lines, dialect)]


def _header_index(rows: list[list[str]], wanted: columns.Wanted, layout: Layout) -> int:
    if layout.header is False:
        return 0
    return layout.header_row - 1 if layout.header_row else header.find_header(rows, wanted)


def _find_delimiter(
    name: str, lines: list[str], format: str, wanted: columns.Wanted, layout: Layout
) -> str:
    if lines and (declared := re.fullmatch(r'"?sep=(.)"?\s*', lines[0], re.IGNORECASE)):
        return declared[1]
    used = [each for each in DELIMITERS if any(each in line for line in lines)]
    fits = {each: _fit(lines, each, wanted, layout) for each in [ONE_COLUMN, *used]}
    best = [each for each, fit in fits.items() if fit == max(fits.values())]
    if len(best) > 1 and "\t" in best and format == "tsv":
        return "\t"
    if len(best) > 1 and ONE_COLUMN not in best:
        raise ValueError(
            f"Expected one character to separate the cells of {name}; name it with --delimiter. "
            f"Received rows that split evenly at each of: {', '.join(map(repr, best))}"
        )
    if layout.header is False and wanted and ONE_COLUMN not in best and fits[best[0]][0] < 0.9:
        raise ValueError(
            f"Expected as many cells in each row of {name}. Give --delimiter none if each row is "
            f"one text, or else name the delimiter. Received {best[0]!r} in only some rows."
        )
    return best[0]


def _fit(
    lines: list[str], delimiter: str, wanted: columns.Wanted, layout: Layout
) -> tuple[float, bool, int]:
    """How well a delimiter explains the rows, whether also the quotes, and the count of columns."""
    quotings = ["double"] + ["none"] * (delimiter == "\t")
    quotings += ["single"] * any(f"{delimiter}'" in delimiter + line for line in lines)
    quotings += ["backslash"] * any("\\" in line for line in lines)
    fits = []
    for dialect in (Dialect(delimiter, each) for each in quotings):
        records = first_records(lines, dialect)
        fit, count = _fit_of_rows([each.cells for each in records], delimiter, wanted, layout)
        is_tidy = all(dialect.is_well_formed("".join(each.lines)) for each in records)
        fits.append((fit, is_tidy, count))
    return max(fits)


def _fit_of_rows(
    rows: list[list[str]], delimiter: str, wanted: columns.Wanted, layout: Layout
) -> tuple[float, int]:
    at = _header_index(rows, wanted, layout)
    rows = [row for row in rows[at:] if row]
    if not rows:
        return 0, 0
    has_header = layout.header is not False
    if delimiter == ONE_COLUMN:
        named = has_header and not at and columns.names_a_column(rows[0], wanted, usual=False)
        return 2.9 if named else 0.5, 1
    count = len(rows[0]) if has_header else max(map(len, rows))
    if count < 2:
        return 0, 0
    even = statistics.fmean(len(row) == count for row in rows)
    named = has_header and columns.names_a_column(rows[0], wanted)
    # In prose a space follows each comma. So it does in a table typed by hand, which has ids.
    is_prose = delimiter in ",;" and all(cell[:1] == " " for row in rows for cell in row[1:])
    has_ids = all(header.VALUE.fullmatch(row[0]) for row in rows[1:] or rows)
    if columns.highest_number(wanted) > 1 or len(wanted) > 1 or (named and not (is_prose and at)):
        return 1 + named + even - 0.4 * is_prose, count
    if is_prose and not has_ids and (wanted or even < 1):
        return 0, 0
    return even + 0.45 * (has_header or not wanted), count
