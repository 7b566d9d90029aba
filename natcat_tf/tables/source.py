"""The bytes of a file or pipe, unpacked, and the text in them."""

import codecs
import contextlib
import dataclasses
import functools
import io
import itertools
import os
from collections.abc import Iterator
from typing import Any

from xopen import xopen

from natcat_tf.tables import decoding
from natcat_tf.tables.table import check_length, is_disk_full

BLOCK = 1 << 18


@dataclasses.dataclass
class Source:
    name: str
    file: Any  # An open binary file; if `live`, a pipe that can be read only once.
    encoding: str | None = None  # If not named, known once more than plain ASCII has been read.
    live: bool = False

    @contextlib.contextmanager
    def open(self) -> Iterator[Any]:
        with contextlib.ExitStack() as stack:
            raw = self.file
            if not self.live:
                raw = stack.enter_context(open(raw.fileno(), "rb", closefd=False))
                os.lseek(raw.fileno(), 0, os.SEEK_SET)
            with reporting_damage(self.name):
                yield xopen(raw, "rb", threads=0)

    @functools.cached_property
    def head(self) -> bytes:
        if self.live:
            return self.file.peek(4096)
        with self.open() as stream:
            return stream.read(4096)

    @functools.cached_property
    def start(self) -> str:
        """Enough of the first characters to tell the format by, in whichever encoding."""
        return self.head.decode("ascii", "ignore").replace("\0", "").lstrip(" \r\n")

    def text_blocks(self) -> Iterator[str]:
        """The text, as much at a time as has arrived."""
        decoder, lines, is_first = None, 0, True
        with self.open() as stream:
            while True:
                data = stream.read1(BLOCK) if self.live else stream.read(BLOCK)
                if not self.encoding and not decoding.is_plain(data):
                    rest = b"" if data.endswith(b"\n") else stream.readline(BLOCK)
                    data, is_cut = data + rest, len(rest) == BLOCK
                    self.encoding = decoding.detect_encoding(data, self.name, is_cut=is_cut)
                if self.encoding and not decoder:
                    decoder = codecs.getincrementaldecoder(self.encoding)()
                try:
                    text = decoder.decode(data, final=not data) if decoder else data.decode()
                except UnicodeDecodeError as error:
                    raise decoding.wrong_encoding(
                        error, self.name, str(self.encoding), lines
                    ) from error
                yield text.lstrip("\ufeff") if is_first else text
                if not data:
                    return
                lines, is_first = lines + text.count("\n"), is_first and not text

    def line_blocks(self) -> Iterator[list[str]]:
        """Whole lines with their endings, as many at a time as have arrived."""
        rest, count = "", 0
        for text in self.text_blocks():
            lines = io.StringIO(rest + text, "").readlines()
            check_length(len(lines[0]) if lines else 0, f"line {count + 1} of {self.name}")
            rest = lines.pop() if lines and not lines[-1].endswith("\n") else ""
            count += len(lines)
            yield lines
        if rest:
            yield [rest]

    def lines(self) -> Iterator[str]:
        return itertools.chain.from_iterable(self.line_blocks())


class Pipe(io.RawIOBase):
    """Its first read waits for a whole line, however that arrives, as the format shows in it."""

    def __init__(self, file: Any) -> None:
        self._file, self._has_begun = file, False

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self._file.read1(len(buffer))
        if data and not self._has_begun and b"\n" not in data:
            data += self._file.readline(len(buffer) - len(data))
        buffer[: len(data)], self._has_begun = data, True
        return len(data)


@contextlib.contextmanager
def reporting_damage(name: str) -> Iterator[None]:
    """Each unpacker and parser has error classes of its own."""
    try:
        yield
    except Exception as error:
        if type(error) in (ValueError, MemoryError) or is_disk_full(error):
            raise
        raise OSError(f"Cannot read {name}; it may be damaged: {error}") from error
