"""Cuts texts beforehand, so that every system gets the same strings and none cuts them again."""

import bisect
import functools
from pathlib import Path

from tokenizers import CompiledTokenizer, Tokenizer

from benchmarks.checkpoints import DEBERTA, E5_BASE, ROBERTA, snapshot
from natcat_tf.text.wording import plain_text


def read_tokenizer(folder: Path) -> CompiledTokenizer:
    spec = Tokenizer.from_file(folder / "tokenizer.json")
    spec.padding = spec.truncation = None
    return spec.compile()


@functools.cache
def vocabularies() -> list[CompiledTokenizer]:
    """BERT's, which e5 shares; RoBERTa's, which BART shares; and DeBERTa's."""
    return [read_tokenizer(snapshot(name)) for name in (E5_BASE, ROBERTA, DEBERTA)]


def cut(
    texts: list[str], limit: int, tokenizers: list[CompiledTokenizer] | None = None
) -> list[str]:
    """The start of each text that is at most `limit` tokens in every vocabulary."""

    def too_long(text: str) -> bool:
        counts = (
            len(t.encode(text, add_special_tokens=False)) for t in tokenizers or vocabularies()
        )
        return max(counts) > limit

    def start(text: str) -> str:
        spaces = [end for end, character in enumerate(text + " ") if character == " "]
        for ends in (spaces, range(len(text) + 1)):  # Within a word only if the first is too long.
            if fitting := bisect.bisect_left(ends, True, key=lambda end: too_long(text[:end])):
                return text[: ends[fitting - 1]]
        return ""

    return [start(plain_text(text[: 40 * limit])) for text in texts]
