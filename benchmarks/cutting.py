"""Cuts texts beforehand, so that every system gets the same strings and none cuts them again."""

import functools

from tokenizers import Tokenizer

from benchmarks.checkpoints import DEBERTA, E5_BASE, ROBERTA, snapshot
from natcat_tf.models.wording import plain_text


@functools.cache
def vocabularies() -> list[Tokenizer]:
    """BERT's, which e5 shares; RoBERTa's, which BART shares; and DeBERTa's."""
    files = [snapshot(name) / "tokenizer.json" for name in (E5_BASE, ROBERTA, DEBERTA)]
    tokenizers = [Tokenizer.from_file(str(file)) for file in files]
    for tokenizer in tokenizers:
        tokenizer.no_truncation()
        tokenizer.no_padding()
    return tokenizers


def cut(texts: list[str], limit: int, tokenizers: list[Tokenizer] | None = None) -> list[str]:
    """The start of each text that is at most `limit` tokens in every vocabulary."""
    texts = [plain_text(text[: 40 * limit]) for text in texts]
    for one in tokenizers or vocabularies():
        encoded = one.encode_batch(texts, add_special_tokens=False)
        texts = [
            _whole_words(text, tokens.offsets[limit][0]) if len(tokens) > limit else text
            for text, tokens in zip(texts, encoded, strict=True)
        ]
    return texts


def _whole_words(text: str, end: int) -> str:
    return text[: end + 1].rpartition(" ")[0] or text[:end]
