"""Readers of lines, archives and XML, whose errors name the file and the line."""

import codecs
import contextlib
import gzip
import itertools
import tarfile
import zlib
from collections.abc import Iterator, Mapping
from typing import IO, NamedTuple
from xml.etree import ElementTree

from etils import epath

from tfds_builders.sources import MalformedFileError

MAX_BYTES = 16 << 20  # Of one line, or of one document.


class Line(NamedTuple):
    path: epath.PathLike
    number: int
    text: str

    def error(self, problem: str) -> MalformedFileError:
        return MalformedFileError(self.path, problem, self.number)

    def fields(self, count: int) -> list[str]:
        fields = self.text.split("\t")
        if len(fields) != count:
            raise self.error(f"Expected {count} tab-separated fields. Received: {len(fields)}")
        return fields

    def class_index(self, label: str, classes: Mapping[str, int]) -> int:
        if label not in classes:
            raise self.error(f"Expected a label in {list(classes)}. Received: {label[:80]!r}")
        return classes[label]


def decode_lines(file: IO[bytes], path: epath.PathLike) -> Iterator[Line]:
    """Every line of a UTF-8 file, with its line end."""
    for number in itertools.count(1):
        if not (raw := file.readline(MAX_BYTES + 1)):
            return
        if len(raw) > MAX_BYTES:
            raise MalformedFileError(path, f"Expected a line of at most {MAX_BYTES} bytes.", number)
        try:
            yield Line(path, number, raw.removeprefix(codecs.BOM_UTF8).decode())
        except UnicodeDecodeError as error:
            problem = f"Expected UTF-8 text. Received: the byte {error.object[error.start]:#x}"
            raise MalformedFileError(path, problem, number) from error


def read_lines(path: epath.Path) -> Iterator[Line]:
    """The lines that are not blank, without their ends."""
    with path.open("rb") as file:
        for line in decode_lines(file, path):
            if not line.text.strip():
                continue
            # Nothing else shows that a line's last field is whole.
            if not line.text.endswith("\n"):
                raise line.error(
                    "No LF or CRLF ends it, so the file looks cut off. If it is whole, add one."
                )
            yield line._replace(text=line.text.rstrip("\r\n"))


@contextlib.contextmanager
def open_members(path: epath.Path) -> Iterator[Iterator[tuple[str, IO[bytes]]]]:
    """The name and contents of each file in a gzipped tar. Nothing is unpacked to disk."""
    try:
        with path.open("rb") as packed, gzip.open(packed) as unpacked:
            with tarfile.open(fileobj=unpacked, mode="r|") as archive:
                yield (
                    (member.name, file)
                    for member in archive
                    if member.isfile() and not _is_hidden(member.name)
                    if (file := archive.extractfile(member))
                )
            while unpacked.read(1 << 20):  # gzip's own check comes at the very end.
                pass
    except (EOFError, gzip.BadGzipFile, tarfile.TarError, zlib.error) as error:
        raise MalformedFileError(path, f"Expected a whole gzipped tar: {error}") from error


def read_document(file: IO[bytes], path: epath.PathLike) -> bytes:
    document = file.read(MAX_BYTES + 1)
    if len(document) > MAX_BYTES:
        raise MalformedFileError(path, f"Expected a document of at most {MAX_BYTES} bytes.")
    return document


def parse_xml(file: IO[bytes], path: epath.PathLike) -> ElementTree.Element:
    try:
        return ElementTree.fromstring(read_document(file, path))
    except ElementTree.ParseError as error:
        raise MalformedFileError(path, f"Expected XML: {error}", error.position[0]) from error


def _is_hidden(name: str) -> bool:
    return name.rpartition("/")[2].startswith(".")  # Such as the "._name" files of macOS.
