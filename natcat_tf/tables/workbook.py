"""The parts of an xlsx file, read as streams.

openpyxl holds every distinct string in memory and unescapes some twice, so it is not used to read.
"""

import array
import contextlib
import dataclasses
import datetime
import os
import posixpath
import re
import tempfile
import zipfile
from collections.abc import Iterator
from typing import IO, Any

from lxml import etree
from openpyxl.styles import numbers
from openpyxl.utils import column_index_from_string
from openpyxl.utils import datetime as dates

from natcat_tf.tables.table import UnsavedFormula, check_length

SAFE_XML: dict[str, Any] = {"resolve_entities": False, "no_network": True}
MAX_PART = 256 << 20  # Bytes, unpacked, of a part that is read whole.
LAST_ROW = 1_048_576
# Dates and times in East Asian versions of Excel, which a file gives only by number.
_LOCAL_DATE_FORMATS = {*range(27, 37), *range(50, 59)}


class Workbook:
    def __init__(self, file: IO[bytes], stack: contextlib.ExitStack) -> None:
        self.archive = stack.enter_context(zipfile.ZipFile(file))
        (self.part,) = self.related("", "officeDocument").values()
        book, parts = self.parse(self.part), self.related(self.part, "worksheet")
        self.sheets = [
            Sheet(self, node.get("name"), parts[key], node.get("state", "visible") == "visible")
            for node in book.iterfind("{*}sheets/{*}sheet")
            for name, key in node.items()
            if name.endswith("}id") and key in parts
        ]
        settings = book.find("{*}workbookPr")
        from_1904 = settings is not None and settings.get("date1904") in ("1", "true")
        self._epoch = dates.MAC_EPOCH if from_1904 else dates.WINDOWS_EPOCH
        self._formats = dict(self._number_formats())
        # Shared strings wait on disk, so that memory does not grow with the rows.
        self._strings = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115
        self._string_ends = array.array("Q", [0])
        for part in self.related(self.part, "sharedStrings").values():
            for node in self.stream(part, "si"):
                size = self._strings.write(_text(node).encode())
                self._string_ends.append(self._string_ends[-1] + size)

    def parse(self, part: str) -> Any:
        if (size := self.archive.getinfo(part).file_size) > MAX_PART:
            raise ValueError(f"Expected at most {MAX_PART:,} bytes in {part}. Received: {size:,}")
        with self.archive.open(part) as file:
            return etree.parse(file, etree.XMLParser(**SAFE_XML)).getroot()

    def stream(self, part: str, tag: str) -> Iterator[Any]:
        """Each `tag` element, which is freed when the next is asked for."""
        with self.archive.open(part) as file:
            for _, node in etree.iterparse(file, tag=f"{{*}}{tag}", **SAFE_XML):
                yield node
                node.clear()
                while node.getprevious() is not None:
                    del node.getparent()[0]

    def related(self, part: str, kind: str) -> dict[str, str]:
        """By their ids, the parts of one kind that `part` refers to."""
        folder, name = posixpath.split(part)
        listing = posixpath.join(folder, "_rels", f"{name}.rels")
        if listing not in self.archive.namelist():
            return {}
        return {
            node.get("Id"): posixpath.normpath(posixpath.join("/", folder, node.get("Target")))[1:]
            for node in self.parse(listing)
            if node.get("Type", "").endswith(f"/{kind}")
        }

    def value(self, cell: Any) -> Any:
        kind, saved, formula = cell.get("t", "n"), None, None
        for child in cell:
            match child.tag.rpartition("}")[2]:
                case "is":
                    return _text(child)
                case "v":
                    saved = child.text or ""
                case "f":
                    formula = child.text or ""
        if not saved:
            is_unsaved = formula is not None and (saved is None or kind != "str")
            return UnsavedFormula(f"={formula}") if is_unsaved else None
        match kind:
            case "s":
                start, end = self._string_ends[int(saved) : int(saved) + 2]
                self._strings.seek(start, os.SEEK_SET)
                return self._strings.read(end - start).decode()
            case "n":
                return self._number(saved, self._formats.get(cell.get("s", "0"), ""))
            case "b":
                return saved in ("1", "true")
            case "d":
                return dates.from_ISO8601(saved)
        return _unescape(saved)

    def _number(self, saved: str, format: str) -> Any:
        number = int(saved) if saved.lstrip("-").isdecimal() else float(saved)
        if not format:
            return number
        if not format.strip("0"):  # A postcode or id, shown with zeros.
            return str(number).zfill(len(format)) if isinstance(number, int) else number
        try:
            value = dates.from_excel(number, self._epoch, numbers.is_timedelta_format(format))
        except OverflowError, ValueError:
            return number
        is_midnight = isinstance(value, datetime.datetime) and value.time() == datetime.time()
        return value.date() if is_midnight and "h" not in format.lower() else value

    def _number_formats(self) -> Iterator[tuple[str, str]]:
        """The styles that make a number a date or an id, with their formats."""
        for part in self.related(self.part, "styles").values():
            styles = self.parse(part)
            codes = dict.fromkeys(_LOCAL_DATE_FORMATS, "yyyy-mm-dd") | numbers.BUILTIN_FORMATS
            for node in styles.iterfind("{*}numFmts/{*}numFmt"):
                codes[int(node.get("numFmtId"))] = node.get("formatCode", "")
            for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
                code = codes.get(int(style.get("numFmtId", 0)), "")
                if numbers.is_date_format(code) or re.fullmatch("00+", code):
                    yield str(index), code


@dataclasses.dataclass
class Sheet:
    book: Workbook
    title: str
    part: str
    is_visible: bool

    def rows(self) -> Iterator[list[Any]]:
        """Rows from the first to the last that holds a value; formatting can run on far below."""
        given = 0
        for number, row in numbered_rows(self.book.stream(self.part, "row")):
            values: list[Any] = []
            for column, cell in numbered_cells(row):
                if len(cell) and (value := self.book.value(cell)) not in (None, ""):
                    values += [None] * (column - len(values))
                    values[column - 1] = value
            if values:
                yield from ([] for _ in range(number - given - 1))
                yield values
                given = number


def numbered_rows(rows: Iterator[Any]) -> Iterator[tuple[int, Any]]:
    last = 0
    for row in rows:
        number = int(float(row.get("r") or last + 1))
        if not last < number <= LAST_ROW:
            raise IndexError(f"row {number} follows row {last}")
        yield (last := number), row


def numbered_cells(row: Any) -> Iterator[tuple[int, Any]]:
    number = 0
    for cell in row.iterchildren("{*}c"):
        letters = cell.get("r", "").rstrip("0123456789")
        yield (number := column_index_from_string(letters) if letters else number + 1), cell


def _text(node: Any) -> str:
    """A string's runs, without the pronunciation that Japanese Excel keeps beside them."""
    runs = (t for t in node.iter("{*}t") if not t.getparent().tag.endswith("rPh"))
    text = "".join(_unescape(run.text or "") for run in runs)
    check_length(len(text), "a cell")
    return text


def _unescape(text: str) -> str:
    if "_x" not in text:
        return text
    units = re.sub("_x([0-9A-Fa-f]{4})_", lambda match: chr(int(match[1], 16)), text)
    return units.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
