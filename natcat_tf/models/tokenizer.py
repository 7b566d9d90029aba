"""Text to token ids."""

from collections.abc import Sequence
from typing import cast

import numpy as np
import tokenizers
from tokenizers import pre_tokenizers

PAD = -1  # Fills a row of ids up to its batch's width.
# BPE cuts a longer unbroken word into pieces, so that a graph can merge it in bounded time.
MAX_PIECE_BYTES = 256


class Tokenizer:
    """A backbone's WordPiece or byte-level BPE vocabulary. It adds no special tokens.

    Args:
        definition: the content of a Hugging Face `tokenizer.json`.
    """

    def __init__(self, definition: str) -> None:
        self.definition = definition
        self._tokenizer = tokenizers.Tokenizer.from_str(definition)
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # A typed "<s>" or "[SEP]" stays text.
        self.is_byte_level = isinstance(self._tokenizer.model, tokenizers.models.BPE)
        if self.is_byte_level:
            cut = pre_tokenizers.Split(tokenizers.Regex(f".{{{MAX_PIECE_BYTES}}}"), "isolated")
            self._tokenizer.pre_tokenizer = pre_tokenizers.Sequence(
                [self._tokenizer.pre_tokenizer, cut]
            )
        marks = ("<s>", "</s>") if self.is_byte_level else ("[CLS]", "[SEP]")
        self.start_id, self.end_id = (cast(int, self._tokenizer.token_to_id(m)) for m in marks)
        self.unknown_id = None if self.is_byte_level else self._tokenizer.token_to_id("[UNK]")

    def __call__(self, texts: Sequence[str]) -> list[list[int]]:
        encodings = self._tokenizer.encode_batch_fast(texts, add_special_tokens=False)
        return [encoding.ids for encoding in encodings]


def pad(rows: Sequence[Sequence[int]], min_width: int = 0) -> np.ndarray:
    padded = np.full((len(rows), max(min_width, *map(len, rows), 0)), PAD, np.int32)
    for target, ids in zip(padded, rows, strict=True):
        target[: len(ids)] = ids
    return padded
