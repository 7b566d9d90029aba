"""Texts with nothing that a model could judge. They are treated as blank, and get no label.

The patterns are for `plain_text` with A to Z in lower case, and mean the same to Python and RE2.
"""

import collections
import functools
import re
import unicodedata

from natcat_tf.text.tokenizer import Tokenizer

# Letters that make no words: in links, e-mail addresses, times, identifiers and numbers.
CODES = "|".join(
    [
        r"\b(?:(?:https?|ftp|file)://|www\.)[!-~]+",
        r"\b[a-z0-9._%+:-]{1,64}@[a-z0-9-]+\.[a-z0-9.-]+",
        r"\b[a-z0-9.-]{1,64}\.(?:[a-z]{2,3}/[!-~]*|(?:com|org|gov|edu|co\.uk)\b)",
        r"\b(?:0x[0-9a-f]+|[0-9a-f]{8}(?:-?[0-9a-f]{4}){2,}|[a-z]{2,4}[-#]?[0-9]{4,})\b",
        r"[0-9](?:t[0-9]{2}:[0-9:.]+z?|e[-+]?[0-9]| ?(?:[ap]\.?m|utc|gmt)\b|(?:st|nd|rd|th)\b)",
    ]
)
# What people and programs put in a cell that they have nothing for.
PLACEHOLDER = (
    r"^[ -/:-@\[-`{-~]*(?:n ?[/\\.-]? ?a|nan|null|none|nil|undefined|tb[ad]|not applicable"
    r"|[(\[<](?:blank|empty|deleted|removed|no text)[)\]>]|#(?:value|ref|div/0|name|num|error)[!?]"
    r")[ -/:-@\[-`{-~]*$"
)
# In UTF-8 bytes, so that a character which is a whole word counts for more than a Latin letter.
MIN_READABLE_BYTES = 2
MIN_READABLE_SHARE = 0.3

# An English vocabulary can spell Russian or Greek letter by letter, but has learnt nothing of it.
# So a script is known by its pieces of several letters, or else by thousands of single ones.
MIN_PIECES = 300
MIN_CHARACTERS = 5_000

_CODES, _PLACEHOLDER = re.compile(CODES.encode()), re.compile(PLACEHOLDER.encode())
_NOT_LETTERS = bytes(byte for byte in range(128) if not chr(byte).isalpha())


class JunkFinder:
    """Without a `tokenizer`, it takes every script to be readable."""

    def __init__(self, tokenizer: Tokenizer | None = None) -> None:
        self.tokenizer = tokenizer

    def __call__(self, plain: str) -> bool:
        lower = plain.encode().lower()
        rest = _CODES.sub(b" ", lower).translate(None, _NOT_LETTERS)
        readable = letters = len(rest)
        if not rest.isascii():
            counts = collections.Counter(rest.decode())
            sizes = {c: count * len(c.encode()) for c, count in counts.items() if c.isalpha()}
            letters = sum(sizes.values())
            readable = sum(size for letter, size in sizes.items() if self.can_read(letter))
        return (
            readable < MIN_READABLE_BYTES
            or readable < MIN_READABLE_SHARE * letters
            or bool(_PLACEHOLDER.match(lower))
        )

    def can_read(self, letter: str) -> bool:
        if self.tokenizer is None or _script(letter) == "LATIN":
            return True
        if _script(letter) in self._scripts:
            return True
        # Some tokenizers fold full-width and ornate letters into the plain ones.
        folded = unicodedata.normalize("NFKC", letter)
        if folded == letter or not self.can_read(folded[0]):
            return False
        own, plain = self.tokenizer([letter, folded])
        return own == plain

    @functools.cached_property
    def _scripts(self) -> set[str]:
        assert self.tokenizer
        pieces, characters = collections.Counter[str](), collections.Counter[str]()
        for piece in self.tokenizer.pieces():
            if letters := [c for c in piece if c.isalpha()]:
                (pieces if len(letters) > 1 else characters)[_script(letters[0])] += 1
        return {script for script, count in pieces.items() if count >= MIN_PIECES} | {
            script for script, count in characters.items() if count >= MIN_CHARACTERS
        }


@functools.lru_cache(maxsize=2**14)
def _script(letter: str) -> str:
    """Unicode starts a letter's name with it, as in "CYRILLIC SMALL LETTER A"."""
    return unicodedata.name(letter, "").replace("-", " ").partition(" ")[0]
