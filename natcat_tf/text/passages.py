"""How a text is cut into passages: sentences, or pieces of that size where it has none.

The patterns mean the same to Python and to RE2. They work on `plain_text`, so the way that a text
is wrapped or indented changes nothing.
"""

import bisect
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from natcat_tf.text.tokenizer import Tokenizer
from natcat_tf.text.wording import MAX_TEXT_CHARACTERS, WHITE_SPACE, plain_text

MAX_SCORED_CHARACTERS = 40_000  # About as much as a whole text's windows hold.

# `plain_text` leaves no control characters, so this one can stand for a space that ends nothing.
GLUE = "\x01"
ABBREVIATION = r"\b(Mrs?|Ms|Dr|Prof|St|Jr|Gov|Sen|Gen|Inc|Corp|Co|vs|approx|[A-Z]|e\.g|i\.e)\. "
_CLOSERS = "[\"')\\]”’»」』）]{0,2}"
# Scripts with no spaces have stops of their own. After kana or Han, "!" and "?" need no space.
_STOP = "(?:[。！？｡។။།]|[\u3040-\u30ff\u4e00-\u9fff][!?])[。！？!?]{0,3}"
_END = f"(?:[.!?…।؟۔։።]{_CLOSERS} |{_STOP}{_CLOSERS} ?)"
# Accents, and the vowel and tone signs of Thai, Lao, Burmese and Khmer, stay with their letter.
_SIGNS = (
    "[\u0300-\u036f\u0e30-\u0e3a\u0e47-\u0e4e\u0eb0-\u0ebc\u0ec8-\u0ecd\u102b-\u103e\u17b6-\u17d1]"
)
# A few characters, such as "Hi." or "Thanks!", go with their neighbour.
PASSAGE = f".{{9,299}}?{_END}(?:.{{1,9}}$)?|.{{1,300}}$|.{{1,160}}[ ，、；]|.{{160}}{_SIGNS}{{0,4}}"

_ABBREVIATION, _PASSAGE = re.compile(ABBREVIATION, re.ASCII), re.compile(PASSAGE)
_WHITE_SPACE = re.compile(WHITE_SPACE)


class CutText(NamedTuple):
    passages: list[str]  # None, if it is only one.
    is_read_whole: bool
    truncated: bool


def cut_text(text: str, whole_characters: int) -> CutText:
    """What is read of a text that is scored by its passages."""
    plain = plain_text(text[:MAX_TEXT_CHARACTERS])
    truncated = len(text) > MAX_TEXT_CHARACTERS or len(plain) > MAX_SCORED_CHARACTERS
    passages = split_passages(plain := plain[:MAX_SCORED_CHARACTERS])
    if len(passages) < 2:
        return CutText([], True, truncated)
    return CutText(passages, len(plain) <= whole_characters, truncated)


def split_passages(plain: str) -> list[str]:
    return [plain[start:end] for start, end in _plain_spans(plain)]


def passage_spans(text: str, characters: int | None = None) -> list[tuple[int, int]]:
    """Where each passage starts and ends in the text as it was given.

    Args:
        characters: how much of the plain text to cut up.
    """
    text = text[:MAX_TEXT_CHARACTERS]
    gaps = [gap.span() for gap in _WHITE_SPACE.finditer(text)]
    # How many characters `plain_text` has dropped by the end of each gap, and where that now is.
    lost = [0, *itertools.accumulate(end - start - bool(start) for start, end in gaps)]
    ends = [end - dropped for (_, end), dropped in zip(gaps, lost[1:], strict=True)]

    def original(place: int) -> int:
        return place + lost[bisect.bisect_right(ends, place)]

    return [
        (original(a), original(b - 1) + 1) for a, b in _plain_spans(plain_text(text)[:characters])
    ]


def count_within(tokenizer: Tokenizer, passages: Sequence[str], tokens: int) -> int:
    """How many of a text's passages start within its first `tokens`."""
    lengths = map(len, tokenizer([plain_text(passage) for passage in passages]))
    starts = list(itertools.accumulate(lengths, initial=0))[:-1]
    return bisect.bisect_left(starts, tokens)


def _plain_spans(plain: str) -> list[tuple[int, int]]:
    spans = []
    for match in _PASSAGE.finditer(_ABBREVIATION.sub(rf"\1.{GLUE}", plain)):
        piece = plain[match.start() : match.end()]
        if words := piece.strip(" "):
            start = match.start() + piece.startswith(" ")
            spans.append((start, start + len(words)))
    return spans
