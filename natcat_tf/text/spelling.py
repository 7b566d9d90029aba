"""The words that a tokenizer's first stages make of a text, which the library does not show."""

import itertools
from collections.abc import Sequence

import tokenizers

_VISIBLE = [*range(33, 127), *range(161, 173), *range(174, 256)]
_SPARE = itertools.count(256)
# How a byte-level vocabulary spells each byte: as itself, or else as the next spare symbol.
BYTE_SYMBOLS = [chr(byte if byte in _VISIBLE else next(_SPARE)) for byte in range(256)]


class Speller:
    """A tokenizer with those `stages`, whose tokens are bytes, marked where they end a word."""

    def __init__(self, **stages: object) -> None:
        symbols = BYTE_SYMBOLS + [f"{symbol}</w>" for symbol in BYTE_SYMBOLS]
        vocabulary = {symbol: token for token, symbol in enumerate(symbols)}
        model = tokenizers.models.BPE(vocabulary, [], byte_level=True, end_of_word_suffix="</w>")
        spec = tokenizers.Tokenizer(model)
        for name, stage in stages.items():
            setattr(spec, name, stage)
        self._compiled = spec.compile()

    def words(self, text: str) -> list[bytes]:
        ids = self._compiled.encode(text).ids
        spelt = bytes(token % 256 for token in ids)
        ends = [end for end, token in enumerate(ids, 1) if token >= 256]
        return [spelt[start:end] for start, end in itertools.pairwise([0, *ends])]

    def respell(self, characters: Sequence[str]) -> dict[str, str]:
        """What each character becomes. One call does all: no rule touches the digits between."""
        joined = b"".join(self.words("01".join(characters))).decode()
        return dict(zip(characters, joined.split("01"), strict=True))
