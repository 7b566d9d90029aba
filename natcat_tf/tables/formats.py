"""Telling a file's format from its name or its first bytes."""

import re
from pathlib import Path

from natcat_tf.tables import columns, mail, parquet
from natcat_tf.tables.layout import Layout
from natcat_tf.tables.source import Source

OUTPUT_FORMATS = ("csv", "tsv", "jsonl", "parquet", "xlsx")
FORMATS = (*OUTPUT_FORMATS, "json", "eml", "mbox", "txt")
SUFFIXES = {f".{format}": format for format in FORMATS} | {
    ".tab": "tsv",
    ".ndjson": "jsonl",
    ".pq": "parquet",
    ".xlsm": "xlsx",
}
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
PACKED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
UNREADABLE = (
    *(".xls", ".xlsb", ".ods", ".numbers", ".zip", ".7z", ".tar"),
    *(".pdf", ".doc", ".docx", ".msg", ".pst"),
)
_DELIMITER = re.compile(r"[,;\t|]")
_MOST_TITLE_LINES = 10


def suffix(path: str | Path) -> str:
    """The extension that names the format: `.csv` for `Reviews.CSV.gz`."""
    name = Path(str(path).lower())
    return Path(name.stem).suffix if name.suffix in COMPRESSIONS else name.suffix


def guess_format(source: Source, wanted: columns.Wanted, layout: Layout) -> str:
    if layout.format:
        return layout.format
    extension = suffix(source.name)
    if extension in UNREADABLE or source.head.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise ValueError(
            f"Expected one of {', '.join(FORMATS)}, with no password; unpack the file or save it "
            f"as one of them. Received: {source.name}"
        )
    if source.head.startswith(b"PK\x03\x04"):
        return "xlsx"
    if source.head.startswith(parquet.MAGIC):
        return "parquet"
    start, named = source.start, SUFFIXES.get(extension, "txt")
    if named == "jsonl" and re.match(r"\[|\{\s*\n", start):
        return "json"
    if named != "txt":
        return named
    if re.match(r'\{ *"', start):
        return "jsonl"
    if re.match(r'\[\s*\{\s*"|\[\s*"([^"\\]|\\.)*"\s*(,|\]\s*$)|\{\s*"', start):
        return "json"
    if format := mail.mail_format(source.head):
        return format
    lines = start.splitlines()[:_MOST_TITLE_LINES] or [""]
    has_columns = len(wanted) > 1 or any(wanted.values()) or layout.is_delimited
    # A lone "text" or "Body" heads a table of one column, unless the file is named .txt.
    is_lone_name = not extension and columns.names_a_column([lines[0].strip("\"'")], wanted)
    has_header = any(_is_header(lines, at, wanted) for at in range(len(lines)))
    if has_columns or has_header or (is_lone_name and " " not in lines[0]):
        return "tsv" if "\t" in lines[0] else "csv"
    return "txt"


def _is_header(lines: list[str], at: int, wanted: columns.Wanted) -> bool:
    """Prose has commas too, as in "call, text, or write", so spaced or late names need more."""
    cells = [cell.strip(" \"'") for cell in _DELIMITER.split(lines[at])]
    if len(cells) < 2 or not columns.names_a_column(cells, wanted):
        return False
    is_spaced = not re.search(r"[,;]\S|[\t|]", lines[at])
    is_terse = all(len(cell.split()) <= (1 if is_spaced else 7) for cell in cells)
    below = next(filter(None, lines[at + 1 :]), "")
    return is_terse and (not (at or is_spaced) or bool(_DELIMITER.search(below)))
