"""The bytes of a file or pipe, unpacked, and the lines in them."""

import codecs
import contextlib
import dataclasses
import functools
import io
import itertools
import os
import re
from collections.abc import Iterator
from typing import Any

import chardet
from xopen import xopen

from natcat_tf.tables.table import check_length

ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")
# Nearly any bytes decode as Windows-1252, so these are refused rather than garbled: UTF-8's accents
# and quotes, a word in another script, and Mac Roman's é and ’.
NOT_CP1252 = re.compile(rb"\xc3[\xa0-\xbc]|\xe2\x80[\x93-\xa6]|[\xc0-\xff]{5}|[a-z][\x8e\xd5]")


@dataclasses.dataclass
class Source:
    name: str
    file: Any  # An open binary file; if `live`, a pipe that can be read only once.
    named_encoding: str | None = None
    live: bool = False

    @contextlib.contextmanager
    def open(self) -> Iterator[Any]:
        with contextlib.ExitStack() as stack:
            raw = self.file
            if not self.live:
                raw = stack.enter_context(open(raw.fileno(), "rb", closefd=False))
                os.lseek(raw.fileno(), 0, os.SEEK_SET)
            try:
                yield xopen(raw, "rb", threads=0)
            except ValueError, MemoryError:
                raise
            except Exception as error:  # Each unpacker and parser has error classes of its own.
                raise OSError(f"Cannot read {self.name}; it may be damaged: {error}") from error

    @functools.cached_property
    def head(self) -> bytes:
        if self.live:
            return self.file.peek(4096)
        with self.open() as stream:
            return stream.read(4096)

    @functools.cached_property
    def encoding(self) -> str:
        if self.named_encoding:
            try:
                "".encode(self.named_encoding)
            except LookupError:
                raise ValueError(
                    f"Expected an encoding such as cp1251. Received: {self.named_encoding!r}"
                ) from None
            return self.named_encoding
        sample = self.head
        if not self.live:  # An English file may show its first accent a million rows down.
            with self.open() as stream:
                blocks = itertools.islice(iter(lambda: stream.read(4096), b""), 1, None)
                sample += b"".join(itertools.islice((b for b in blocks if not b.isascii()), 32))
        found = chardet.detect(sample, include_encodings=ENCODINGS, no_match_encoding="utf-8")
        encoding = codecs.lookup(found["encoding"] or "utf-8").name
        if encoding == "cp1252" and NOT_CP1252.search(sample):
            raise ValueError(
                f"Expected Unicode or Windows-1252 in {self.name}; save it as UTF-8, or give "
                "--encoding. Received another encoding, or a mix of two."
            )
        return encoding

    def line_blocks(self) -> Iterator[list[str]]:
        """Whole lines with their endings, as many at a time as have arrived."""
        decoder = codecs.getincrementaldecoder(self.encoding)()
        rest, count, data = "", 0, b"."
        with self.open() as stream:
            while data:
                data = stream.read1(1 << 18)
                try:
                    text = rest + decoder.decode(data, final=not data)
                except UnicodeDecodeError as error:
                    line = count + error.object[: error.start].count(b"\n") + 1
                    raise ValueError(
                        f"Expected {self.encoding} text in {self.name}; if it is text in another "
                        f"encoding, name that with --encoding. Received on line {line}: "
                        f"{error.object[error.start : error.end]!r}"
                    ) from error
                lines = io.StringIO(text if count else text.lstrip("\ufeff"), "").readlines()
                check_length(len(lines[0]) if lines else 0, f"line {count + 1} of {self.name}")
                rest = lines.pop() if data and lines and not lines[-1].endswith("\n") else ""
                count += len(lines)
                yield lines

    def lines(self) -> Iterator[str]:
        return itertools.chain.from_iterable(self.line_blocks())
