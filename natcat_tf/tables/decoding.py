"""Which encoding some bytes are in."""

import re

import chardet

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
COMMON = (*UNICODE, "cp1252", "cp932", "gb18030", "cp949", "big5hkscs")
ALL = (*COMMON, "cp874", *(f"cp125{n}" for n in "013456"))
# UTF-8's accents and quotes, and a Mac's é and ’, which any other encoding would garble.
_GARBLED = re.compile(
    rb"[A-Za-z]\xc3[\xa0-\xbc][\0-\x7f]|\xe2\x80[\x93-\xa6]|(^| |[a-z])[A-Za-z][\x8e\xd5][a-z ]"
)


def is_plain(data: bytes) -> bool:
    """Whether the bytes read the same in every encoding that they could be in."""
    return data.isascii() and b"\0" not in data


def detect_encoding(data: bytes, name: str, *, is_cut: bool = False) -> str:
    """`is_cut` says that the bytes may end in the middle of a character."""
    if b"\0" not in data:
        data = _telling_words(data if is_cut else data + b" ")
    choices = ALL if _is_enough_for_all(data) else COMMON
    found = chardet.detect(data, include_encodings=choices, compat_names=False)
    encoding = found["encoding"] or "utf-8"
    if encoding not in UNICODE and _GARBLED.search(data):
        raise ValueError(
            f"Expected one encoding throughout {name}; save it as UTF-8, or give --encoding. "
            "Received a rare encoding, or a mix of two."
        )
    return encoding


def _telling_words(data: bytes) -> bytes:
    """One of each word that is not ASCII. English, or a column of prices, would drown them."""
    words = re.findall(rb"[^ ]+ ?", re.sub(rb'[\s,;"]', b" ", data))
    kinds = {word.translate(None, b"0123456789."): word for word in words if not word.isascii()}
    return b"".join(kinds.values())


def _is_enough_for_all(data: bytes) -> bool:
    """With less to go by, "José" would pass for Cyrillic, and "£20" for Polish."""
    has_other_script = re.search(rb"[\xa0-\xff]{4}", data)
    return bool(has_other_script) or sum(byte >= 0xA0 for byte in set(data)) >= 8


def decode(data: bytes, name: str, encoding: str | None = None) -> str:
    """A whole document. A stream is decoded by `Source`."""
    encoding = encoding or ("utf-8" if is_plain(data) else detect_encoding(data, name))
    try:
        return data.decode(encoding).lstrip("\ufeff")
    except UnicodeDecodeError as error:
        raise wrong_encoding(error, name, encoding) from error


def wrong_encoding(
    error: UnicodeDecodeError, name: str, encoding: str, lines_before: int = 0
) -> ValueError:
    line = lines_before + error.object[: error.start].count(b"\n") + 1
    return ValueError(
        f"Expected {encoding} text in {name}; if it is text in another encoding, name that with "
        f"--encoding. Received on line {line}: {error.object[error.start : error.end]!r}"
    )


def is_known(encoding: str) -> bool:
    try:
        "".encode(encoding)
    except LookupError, ValueError:
        return False
    return True
