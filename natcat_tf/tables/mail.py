"""Reading e-mail: one message, or an mbox of them."""

import contextlib
import email
import email.errors
import email.header
import io
import re
from collections.abc import Iterator
from email.message import Message

from natcat_tf.tables import decoding
from natcat_tf.tables.source import Source
from natcat_tf.tables.table import Row, Table, check_length

COLUMNS = ("from", "date", "subject", "text")
MAX_BYTES = 200_000_000  # Of one message, with its attachments.
_HEADER = re.compile(rb"[A-Za-z][\w-]*:")
_SEPARATOR = re.compile(rb"From \S*+\s*+(.*\d:\d\d.*\s*)?")
_MAIL_ONLY = re.compile(rb"(?im)^(mime-version|message-id|received|return-path|to|newsgroups):")
# Mail programs give these names to the larger sets that they really write.
_SUPERSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "shift_jis": "cp932", "euc-kr": "cp949"}


def mail_format(head: bytes) -> str | None:
    """The format, if the bytes start as an mbox or a message does."""
    first, _, rest = head.partition(b"\n")
    if _SEPARATOR.fullmatch(first) and _HEADER.match(rest):
        return "mbox"
    lines = re.split(rb"\r?\n\r?\n", head)[0].splitlines()[:-1] if b"\n" in head else []
    is_headers = all(_HEADER.match(line) or line[:1] in b" \t" for line in lines)
    if lines and is_headers and _MAIL_ONLY.search(head) and re.search(rb"(?im)^from:.*@", head):
        return "eml"
    return None


def read_mail(source: Source, format: str) -> Table:
    return Table(source.name, format, list(COLUMNS), lambda: map(Row, messages(source, format)))


def messages(source: Source, format: str) -> Iterator[list[str]]:
    """The `COLUMNS` of each message. Its text is its subject and its body."""
    for data in _split(source, format):
        try:
            message = email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf"))
            sender, date, subject = (_header(message, name, source) for name in COLUMNS[:3])
            text = "\n\n".join(filter(None, [subject, _body(message, source)]))
        except RecursionError:
            raise ValueError(
                f"Expected mail whose parts nest a few deep. Received hundreds in {source.name}"
            ) from None
        check_length(len(text), f"a message of {source.name}")
        yield [sender, date, subject, text]


def _split(source: Source, format: str) -> Iterator[bytes]:
    """Unlike `mailbox.mbox`, this reads packed files and pipes, and keeps no index in memory."""
    with source.open() as stream:
        lines = io.TextIOWrapper(stream, "latin-1")  # Evens out line ends, and keeps every byte.
        message, last = bytearray(), b""
        while line := lines.readline(MAX_BYTES).encode("latin-1"):
            if format == "mbox":
                if last.startswith(b"From ") and _SEPARATOR.fullmatch(last) and _HEADER.match(line):
                    if (whole := message[: -len(last)]).strip():
                        yield bytes(whole)
                    message.clear()
                last = line
                line = line[1:] if line[:1] == b">" and re.match(rb">+From ", line) else line
            message += line
            if len(message) > MAX_BYTES:
                raise ValueError(
                    f"Expected at most {MAX_BYTES:,} bytes a mail. Received more in {source.name}"
                )
    yield bytes(message)


def _header(message: Message, name: str, source: Source) -> str:
    raw = next((value for key, value in message.raw_items() if key.lower() == name), "")
    text = " ".join(_decode(raw.encode("ascii", "surrogateescape"), None, source).split())

    def decoded(words: re.Match[str]) -> str:
        try:
            parts = email.header.decode_header(words[0])
        except email.errors.HeaderParseError:
            return words[0]
        return "".join(p if isinstance(p, str) else _decode(p, cs, source) for p, cs in parts)

    word = r"=\?[^?\s]+\?[bBqQ]\?[^?]*\?="
    return re.sub(f"{word}(?: ?{word})*", decoded, text)


def _body(part: Message, source: Source) -> str:
    is_named = part.get_filename() and not part.is_multipart()
    if part.get_content_disposition() == "attachment" or is_named:
        return ""
    if part.is_multipart():
        parts = [each for each in part.get_payload() if isinstance(each, Message)]
        if part.get_content_subtype() == "alternative":
            parts.sort(key=lambda each: each.get_content_type() != "text/plain")
            return next(filter(None, (_body(each, source) for each in parts)), "")
        return "\n\n".join(filter(None, (_body(each, source) for each in parts)))
    data = part.get_payload(decode=True)
    if part.get_content_type() not in ("text/plain", "text/html") or not isinstance(data, bytes):
        return ""
    text = _decode(data, part.get_content_charset(), source).replace("\r\n", "\n")
    if part.get_content_subtype() == "html":
        import html_text  # Slow to import, and other formats do without it.

        text = html_text.extract_text(text)
    return text.strip()


def _decode(data: bytes, charset: str | None, source: Source) -> str:
    """One broken message must not stop a mailbox, so a byte that fits no character becomes �."""
    if charset and charset != "us-ascii" and decoding.is_known(charset):
        return data.decode(_SUPERSETS.get(charset, charset), "replace")
    with contextlib.suppress(ValueError):
        return decoding.decode(data, source.name, source.encoding)
    return data.decode(errors="replace")
