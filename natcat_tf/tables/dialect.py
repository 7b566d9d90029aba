"""One way of splitting delimited text into cells."""

import csv
import dataclasses
import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from natcat_tf.tables.table import MAX_CHARACTERS

ONE_COLUMN = "\x1f"  # Not found in text, so commas in a lone column stay in their cell.


class Record(NamedTuple):
    line: int  # Where it starts.
    cells: list[str]
    lines: list[str]  # As they were written.


@dataclasses.dataclass(frozen=True)
class Dialect:
    delimiter: str
    quoting: str = "double"  # One of `layout.QUOTINGS`, or "spaced" for `1, "a, b"`.

    def records(self, lines: Iterable[str]) -> Iterator[Record]:
        """Reads stray quotes as Excel does. A cell past the limit on length raises `csv.Error`."""
        csv.field_size_limit(max(csv.field_size_limit(), MAX_CHARACTERS))
        if self.quoting == "line":
            for number, line in enumerate(lines, 1):
                dialect = Dialect(self.delimiter)
                if not dialect.is_well_formed(line):
                    dialect = Dialect(self.delimiter, "none")
                yield next(dialect.records([line]))._replace(line=number)
            return
        if self.quoting == "backslash":  # Spark leaves the backslash of C:\temp alone.
            lines = (re.sub(r"(\\[^\w ])|\\", lambda m: m[1] or r"\\", line) for line in lines)
        parsed, written = itertools.tee(lines)
        reader = csv.reader(
            parsed,
            delimiter=self.delimiter,
            quotechar={"none": None, "single": "'"}.get(self.quoting, '"'),
            escapechar="\\" if self.quoting == "backslash" else None,
            skipinitialspace=self.quoting == "spaced",
        )
        done = 0
        for cells in reader:
            yield Record(done + 1, cells, list(itertools.islice(written, reader.line_num - done)))
            done = reader.line_num

    def is_well_formed(self, text: str) -> bool:
        """Whether a program that writes this dialect could have written the record."""
        if self.quoting in ("none", "line") or (self.quoting != "single" and '"' not in text):
            return True
        return bool(self._grammar(bare="[^{q}{d}\r\n]*+").fullmatch(text))

    def closes_its_quotes(self, record: Record) -> bool:
        """Whether the record surely ends where it seems to. Within one line, quotes may stray."""
        text = "".join(record.lines)
        if self.is_well_formed(text):
            return True
        after_quote = "" if len(record.lines) > 1 else "[^{d}\r\n]*+"
        bare = "(?!{space}{q})[^{d}\r\n]*+"
        return bool(self._grammar(bare=bare, after_quote=after_quote).fullmatch(text))

    @functools.cache  # noqa: B019, as there are only a few dialects.
    def _grammar(self, bare: str, after_quote: str = "") -> re.Pattern[str]:
        quoted = "{space}{q}(?:[^{q}]++|{q}{q})*+{q}{space}"
        if self.quoting == "backslash":
            quoted, bare = r'"(?:[^"\\]++|\\.)*+"', r'(?:[^"\\{d}\r\n]++|\\.)*+'
        cell = f"(?>{quoted}{after_quote}|{bare})".format(
            q="'" if self.quoting == "single" else '"',
            d=re.escape(self.delimiter),
            space=" *+" if self.quoting == "spaced" else "",
        )
        return re.compile(f"{cell}(?:{re.escape(self.delimiter)}{cell})*+[\r\n]*", re.DOTALL)
