"""Reading dump files as streams, with errors that name the file and the line."""

import bz2
import contextlib
import gzip
import lzma
import tarfile
import zlib
from collections.abc import Callable, Iterator
from compression import zstd
from typing import IO, Any

from etils import epath
from lxml import etree

from tfds_builders.sources import MalformedFileError

# Pushshift's files use a 2 GiB window, which zstd refuses by default.
_LONG_WINDOW: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_DECOMPRESSORS: dict[str, Callable[[Any], Any]] = {
    ".gz": gzip.open,
    ".bz2": bz2.open,
    ".xz": lzma.open,
    ".zst": lambda file: zstd.open(file, options=_LONG_WINDOW),
}
DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError, tarfile.TarError)


def damaged(name: str, problem: object, line: int) -> MalformedFileError:
    return MalformedFileError(name, f"the file is cut off or malformed: {problem}", line)


@contextlib.contextmanager
def open_dump(path: epath.PathLike) -> Iterator[IO[bytes]]:
    path = epath.Path(path)
    decompress = _DECOMPRESSORS.get(path.suffix, contextlib.nullcontext)
    with path.open("rb") as file, decompress(file) as stream:
        yield stream


def numbered_lines(stream: IO[bytes], name: str) -> Iterator[tuple[int, bytes]]:
    number = 0
    try:
        for number, line in enumerate(stream, start=1):
            yield number, line
    except DAMAGE as error:
        raise damaged(name, error, number + 1) from error
    if not number:
        raise damaged(name, "it is empty", 1)


def xml_records(stream: IO[bytes], name: str, tag: str) -> Iterator[Any]:
    """Each `tag` element of a dump, which is freed when the next one is asked for."""
    line = 1
    try:
        for _, element in etree.iterparse(stream, tag=f"{{*}}{tag}", resolve_entities=False):
            line = element.sourceline
            yield element
            element.clear()
            while element.getprevious() is not None:
                del element.getparent()[0]
    except etree.XMLSyntaxError as error:
        raise damaged(name, error.msg, error.lineno or line) from error
    except DAMAGE as error:
        raise damaged(name, error, line) from error
