"""Working out how a delimited file is quoted, or asking where two ways give different rows."""

import csv
import itertools
import re
from collections.abc import Iterator, Sequence

from natcat_tf.tables import header
from natcat_tf.tables.dialect import Dialect, Record
from natcat_tf.tables.source import Source

_RUN = re.compile(r"\\+")


class QuotingTrial:
    """Reads the whole file in each way that it could be quoted, until one gives even rows."""

    def __init__(self, source: Source, delimiter: str, rows: list[list[str]], titles: int) -> None:
        """`rows` are the file's first, and `titles` of them stand above the header."""
        self.source, self.delimiter, self.titles = source, delimiter, titles
        names, *body = [row for row in rows[self.titles :] if row] or [[]]
        self.may_have_single_quotes = any(n[:1] == "'" for row in [names, *body] for n in row)
        self.count = len(names)
        self.id_columns = [
            n
            for n in range(self.count)
            if body and self.count > 1
            if all(n < len(row) and header.VALUE.fullmatch(row[n]) for row in body)
        ]

    def choose(self, is_tsv: bool) -> Dialect:
        # Many programs write tab-separated text with no quoting, so there a quote can be just text.
        quotings = ["double", "backslash", "none"] if is_tsv else ["double", "spaced", "backslash"]
        dialects = [Dialect(self.delimiter, each) for each in quotings]
        dialect = next(filter(self._is_even, dialects), None)
        if self.may_have_single_quotes and self._has_single_quotes(has_rival=bool(dialect)):
            return Dialect(self.delimiter, "single")
        if dialect == dialects[0] and self._may_be_escaped():
            raise ValueError(
                f"Expected to know what a backslash means in {self.source.name}; give --quoting "
                "backslash if two stand for one, or else --quoting double. Received only pairs."
            )
        return self._checked_for_stray_quotes(dialect or self._least_bad(is_tsv), is_tsv)

    def _may_be_escaped(self) -> bool:
        runs = {run for line in self.source.lines() if "\\" in line for run in _RUN.findall(line)}
        is_paired = bool(runs) and not any(len(run) % 2 for run in runs)
        return is_paired and self._is_even(Dialect(self.delimiter, "backslash"))

    def _has_single_quotes(self, *, has_rival: bool) -> bool:
        """A text may be 'in quotes' by itself, so they count only where a program needed them."""
        single = Dialect(self.delimiter, "single")
        if not self._is_even(single):
            return False
        needs_quotes, is_needed, is_all = (
            re.compile(f"['\r\n{re.escape(self.delimiter)}]").search,
            False,
            True,
        )
        for record in self._records(single):
            is_needed |= any(map(needs_quotes, record.cells))
            is_all &= "".join(record.lines).count("'") >= 2 * len(record.cells)
        if is_needed and has_rival and not is_all:
            raise ValueError(
                f"Expected one kind of quote around the cells of {self.source.name}; give "
                "--quoting single or --quoting double. Received rows that read evenly with each."
            )
        return is_needed or is_all

    def _records(self, dialect: Dialect) -> Iterator[Record]:
        return itertools.islice(dialect.records(self.source.lines()), self.titles, None)

    def _is_even(self, dialect: Dialect) -> bool:
        count = None
        try:
            for record in self._records(dialect):
                count = count or len(record.cells)
                if len(record.cells) not in (0, count):
                    return False
                if not dialect.is_well_formed("".join(record.lines)):
                    return False
        except csv.Error:
            return False
        return True

    def _least_bad(self, is_tsv: bool) -> Dialect:
        """For a file with short rows or stray quotes."""
        double = Dialect(self.delimiter)
        try:
            if not is_tsv:
                cells = (cell for record in self._records(double) for cell in record.cells[1:])
                is_spaced = any(re.match(' +"', cell) for cell in cells)
                texts = ("".join(record.lines) for record in self._records(double))
                if is_spaced and not all(map(double.is_well_formed, texts)):
                    return Dialect(self.delimiter, "spaced")
                return double
            if all(map(double.closes_its_quotes, self._records(double))):
                return double
        except csv.Error:
            if not is_tsv:
                return double
        return Dialect(self.delimiter, "none")

    def _checked_for_stray_quotes(self, dialect: Dialect, is_tsv: bool) -> Dialect:
        """A quote that opens one text and an inch mark that ends another make one valid cell."""
        if dialect.quoting not in ("double", "spaced"):
            return dialect
        suspect, is_quoted_by_a_program = None, False
        try:
            for record in self._records(dialect):
                if not dialect.closes_its_quotes(record):
                    return dialect  # Reading will report it.
                if len(record.lines) > 1 and self._reads_as_rows(record.lines):
                    suspect = suspect or record
                    if self.id_columns:
                        break
                elif len(record.lines) > 1 or '"' in record.lines[0]:
                    needs_quotes = re.compile(f'["\r\n{re.escape(self.delimiter)}]').search
                    is_quoted_by_a_program |= any(map(needs_quotes, record.cells)) and (
                        dialect.is_well_formed("".join(record.lines))
                    )
        except csv.Error:
            return dialect  # Reading will report it.
        if not suspect or (is_quoted_by_a_program and not self.id_columns):
            return dialect
        unquoted = Dialect(self.delimiter, "none")
        is_clear = self.id_columns or (len(suspect.lines) > 2 and self.count > 1)
        if is_tsv and is_clear and self._is_even(unquoted):
            return unquoted
        raise ValueError(
            f"Expected each quote in {self.source.name} to be either text or the edge of a cell. "
            "Give --quoting line if each line is a row, or --quoting double if a cell may span "
            f"lines. Received lines {suspect.line} to {suspect.line + len(suspect.lines) - 1}, "
            "which could be one row or several."
        )

    def _reads_as_rows(self, lines: Sequence[str]) -> bool:
        rows = [each.cells for each in Dialect(self.delimiter, "line").records(lines) if each.cells]
        if any(len(row) != self.count for row in rows) or any('""' in line for line in lines):
            return False
        if self.id_columns:
            return all(header.VALUE.fullmatch(row[n]) for row in rows for n in self.id_columns)
        if self.count == 1:
            return bool(re.search(r'\d"\s*$', lines[-1]))
        return self.delimiter == "\t" or not any(c[:1] == " " for row in rows for c in row[1:])
