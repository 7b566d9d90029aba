"""Text to token ids."""

import functools
import itertools
import json
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple, cast

import numpy as np
import tokenizers

from natcat_tf.text.spelling import BYTE_SYMBOLS, Speller

PAD = -1  # Fills a row of ids up to its batch's width.
# BPE cuts a longer unbroken word into pieces, so that a graph can merge it in bounded time.
MAX_PIECE_BYTES = 256
# GPT-2's, which RoBERTa shares.
WORD_PATTERN = r"'s|'t|'re|'ve|'m|'ll|'d| ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+"
_MAY_BE_CUT = re.compile(rb"[^ ]{170}")  # Lower case can make a word half as long again.


type Ids = list[int]


class SpecialTokens(NamedTuple):
    start: str = ""
    end: str = ""
    between: tuple[str, ...] = ()  # The two texts of a pair.
    unknown: str = ""


class Tokenizer:
    """A backbone's WordPiece or byte-level BPE vocabulary. It adds no special tokens.

    Args:
        definition: the content of a Hugging Face `tokenizer.json`.
    """

    def __init__(self, definition: str, special: SpecialTokens = SpecialTokens()) -> None:  # noqa: B008
        self.spec = tokenizers.Tokenizer.from_str(definition)
        self.spec.padding = self.spec.truncation = None
        self._compiled = self.spec.compile()
        self.is_byte_level = isinstance(self.spec.model, tokenizers.models.BPE)
        self._find_special_tokens(special, self._compiled.token_to_id)

    def _find_special_tokens(
        self, special: SpecialTokens, find: Callable[[str], int | None]
    ) -> None:
        marks = (special.start, special.end, *special.between)
        self.start_id, self.end_id, *self.between_ids = (cast(int, find(mark)) for mark in marks)
        self.unknown_id = find(special.unknown) if special.unknown else None

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        # A typed "<s>" or "[SEP]" stays text.
        encodings = self._compiled.encode_batch(
            texts, add_special_tokens=False, encode_special_tokens=True
        )
        return [
            self._in_pieces(text)
            if self.is_byte_level and _MAY_BE_CUT.search(text.encode())
            else encoding.ids
            for text, encoding in zip(texts, encodings, strict=True)
        ]

    def pieces(self) -> list[str]:
        """The vocabulary, as text."""
        vocabulary = json.loads(self.spec.to_str())["model"]["vocab"]
        pieces = [entry if isinstance(entry, str) else entry[0] for entry in vocabulary]
        if not self.is_byte_level:
            return pieces
        to_bytes = {ord(symbol): byte for byte, symbol in enumerate(BYTE_SYMBOLS)}
        spelt = (piece.translate(to_bytes).encode("latin-1", "ignore") for piece in pieces)
        return [piece.decode(errors="ignore") for piece in spelt]

    def _in_pieces(self, text: str) -> list[int]:
        speller, merger = self._halves
        pieces = [
            "".join(BYTE_SYMBOLS[byte] for byte in piece)
            for word in speller.words(text)
            for piece in itertools.batched(word, MAX_PIECE_BYTES, strict=False)
        ]
        return [token for encoding in merger.encode_batch(pieces) for token in encoding.ids]

    @functools.cached_property
    def _halves(self) -> tuple[Speller, tokenizers.CompiledTokenizer]:
        """The tokenizer before and after the cut, since its own stages cannot count bytes."""
        stages = ("normalizer", "piece_normalizer", "pre_tokenizer")
        model = json.loads(self.spec.to_str())["model"]
        merges = [(left, right) for left, right in model["merges"]]
        merger = tokenizers.Tokenizer(tokenizers.models.BPE(model["vocab"], merges))
        return Speller(**{name: getattr(self.spec, name) for name in stages}), merger.compile()


def pad(rows: Sequence[Sequence[int]], min_width: int = 0) -> np.ndarray:
    padded = np.full((len(rows), max(min_width, *map(len, rows), 0)), PAD, np.int32)
    for target, ids in zip(padded, rows, strict=True):
        target[: len(ids)] = ids
    return padded
