"""Telling a file's format from its name or its first bytes."""

import re
from pathlib import Path

from natcat_tf.tables import columns
from natcat_tf.tables.source import Source

FORMATS = ("csv", "tsv", "jsonl", "parquet", "xlsx", "txt")
SUFFIXES = {f".{format}": format for format in FORMATS} | {
    ".tab": "tsv",
    ".ndjson": "jsonl",
    ".json": "jsonl",
    ".pq": "parquet",
    ".xlsm": "xlsx",
}
COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
PACKED = (b"\x1f\x8b", b"BZh", b"\xfd7zXZ", b"\x28\xb5\x2f\xfd")
UNREADABLE = (".xls", ".xlsb", ".ods", ".numbers", ".zip", ".7z", ".tar", ".pdf", ".doc", ".docx")


def suffix(path: str | Path) -> str:
    """The extension that names the format: `.csv` for `Reviews.CSV.gz`."""
    name = Path(str(path).lower())
    return Path(name.stem).suffix if name.suffix in COMPRESSIONS else name.suffix


def guess_format(source: Source, wanted: columns.Wanted) -> str:
    extension = suffix(source.name)
    if extension in UNREADABLE or source.head.startswith((b"\xd0\xcf\x11\xe0", b"%PDF")):
        raise ValueError(
            f"Expected one of {', '.join(FORMATS)}, with no password; unpack the file or save it "
            f"as one of them. Received: {source.name}"
        )
    if source.head.startswith(b"PK\x03\x04"):
        return "xlsx"
    if source.head.startswith(b"PAR1\x15"):
        return "parquet"
    if SUFFIXES.get(extension, "txt") != "txt":
        return SUFFIXES[extension]
    start = source.head.decode(source.encoding, "ignore").lstrip("\ufeff \r\n")
    if re.match(r'\{\s*"', start):
        return "jsonl"
    # In prose a space follows each comma, so "call, text, or write" is no header.
    cells = re.split(r'"?[,;\t]"?(?! )', re.split("[\r\n]", start)[0].strip('"'))
    is_header = len(cells) > 1 and all(len(cell.split()) < 4 for cell in cells)
    has_columns = len(wanted) > 1 or any(wanted.values())
    if has_columns or (is_header and columns.names_a_column(cells, wanted)):
        return "tsv" if "\t" in start else "csv"
    return "txt"
