"""Reading a folder: of texts and mail, or of the parts of one Parquet table."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from natcat_tf.tables import decoding, mail, parquet
from natcat_tf.tables.source import Source
from natcat_tf.tables.table import Row, Table, check_length

TEXT_SUFFIXES = ("", ".txt", ".text", ".md", ".rst", ".eml", ".mbox")
# Hidden files, and the bookkeeping of Spark and Hadoop.
_NOT_DATA = re.compile(
    r"\..*|_(SUCCESS|temporary|(common_|spark_)?metadata|(committed|started)_.*)"
)
_ABOUT_THE_DATA = re.compile(r"readme|licen[cs]e|notice|_", re.IGNORECASE)
_IN_MAILDIR = re.compile(r"(^|/)(cur|new)/\d+\.[^/]+$")


def read_folder(folder: Path, encoding: str | None) -> Table:
    if (folder / "_delta_log").is_dir():
        raise ValueError(
            "Expected a folder of plain Parquet files; export the table as such. Received a Delta "
            f"table, whose files also hold deleted rows: {folder}"
        )
    texts, parts, count = [], [], 0
    for name in _file_names(folder):
        count += 1
        extension = os.path.splitext(name)[1].lower()
        if extension in (".parquet", ".pq") or (not extension and _is_parquet(folder / name)):
            parts.append(name)
        elif extension in TEXT_SUFFIXES or extension[1:].isdecimal() or _IN_MAILDIR.search(name):
            texts.append(name)
    # A README may lie beside a table's parts, and an earlier output among texts.
    is_in_parts = any(os.path.basename(name).startswith("part-") for name in parts)
    if is_in_parts or (parts and all(_ABOUT_THE_DATA.match(os.path.basename(n)) for n in texts)):
        table, kept, kind = parquet.read_parts(folder, parts), parts, "Parquet files"
    else:
        table, kept = _read_texts(folder, texts, encoding), texts
        kind = f"text or mail ({', '.join(TEXT_SUFFIXES[1:])})"
    if not kept:
        raise ValueError(f"Expected {kind}, or Parquet, in the folder {folder}. Received none.")
    if count > len(kept):
        table.notes.append(f"Left out {count - len(kept):,} files that are not {kind}.")
    return table


def _read_texts(folder: Path, names: list[str], encoding: str | None) -> Table:
    def read() -> Iterator[Row]:
        for name in names:
            path, place = os.path.join(folder, name), [name, os.path.dirname(name) or "."]
            with open(path, "rb") as file:
                extension = os.path.splitext(name)[1].lower()[1:]
                format = mail.mail_format(file.peek(4096)[:4096])
                if format or extension in ("eml", "mbox") or _IN_MAILDIR.search(name):
                    table.columns[3:] = mail.COLUMNS[:-1]
                    source = Source(path, file, encoding)
                    for *about, text in mail.messages(source, format or extension):
                        yield Row([*place, text, *about])
                else:
                    check_length(os.path.getsize(path), path)
                    yield Row([*place, decoding.decode(file.read(), path, encoding)])

    table = Table(str(folder), "folder", ["file", "folder", "text"], read)
    return table


def _file_names(folder: Path, inside: str = "") -> Iterator[str]:
    for name in sorted(os.listdir(folder / inside)):
        path = os.path.join(folder, inside, name)
        if _NOT_DATA.fullmatch(name):
            continue
        if os.path.isfile(path):
            yield inside + name
        elif os.path.isdir(path) and not os.path.islink(path):
            yield from _file_names(folder, f"{inside}{name}/")


def _is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(5) == parquet.MAGIC
